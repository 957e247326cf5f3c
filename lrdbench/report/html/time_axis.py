"""The series against its own time: dates, seconds or samples."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from lrdbench.core.arrays import Vector
from lrdbench.core.durations import DAY, YEAR
from lrdbench.report.html.svg import Plot, PlotAxis

_TRACE_BINS = 400
_MAX_TICKS = 5
# A NumPy unit of time, and the round numbers of it that ticks may be apart.
_TICK_STEPS = (
    ("s", (1, 5, 15, 30)),
    ("m", (1, 5, 15, 30)),
    ("h", (1, 3, 6, 12)),
    ("D", (1, 2, 7, 14)),
    ("M", (1, 2, 3, 6)),
    ("Y", (1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 5000, 20000)),
)
_UNITS = (("years", YEAR), ("days", DAY), ("hours", 3600.0), ("s", 1.0))

Clock = Mapping[str, Any]


class DateAxis(PlotAxis):
    """An axis of dates, given as seconds from 1970."""

    @property
    def ticks(self) -> list[tuple[float, str]]:
        ends = np.array([self.low, self.high]).astype("datetime64[s]")
        for unit, steps in _TICK_STEPS:
            # Ticks fall on round calendar years, such as 2000, not on round offsets from 1970.
            origin = 1970 * (unit == "Y")
            first, last = ends.astype(f"datetime64[{unit}]").astype(int) + origin
            for step in steps:
                if last - first < step * (_MAX_TICKS if unit == "Y" else _MAX_TICKS - 1):
                    counts = np.arange(first - first % step, last + 1, step) - origin
                    return self._labelled(counts.astype(f"datetime64[{unit}]"), unit)
        return []

    def _labelled(self, moments: np.ndarray, unit: str) -> list[tuple[float, str]]:
        texts = np.datetime_as_string(moments, "m" if unit == "h" else unit)  # type: ignore[call-overload]
        shares = self.share(moments.astype("datetime64[s]").astype(float))
        return [
            (round(100 * float(at), 1), text.rpartition("T")[2])
            for at, text in zip(shares, texts, strict=True)
            if 0 <= at <= 1
        ]


def times_of(rows: Any, clock: Clock | None) -> Vector:
    return np.interp(rows, clock["rows"], clock["times"]) if clock else np.asarray(rows, float)


def period_unit(clock: Clock | None, longest: float) -> tuple[str, float]:
    """The unit for periods of up to ``longest`` samples, and the length of a sample in it."""
    if not clock or clock["unit"] not in ("date", "s"):
        return "points", 1.0
    fitting = (unit for unit in _UNITS if longest * clock["step"] >= 200 * unit[1])
    name, seconds = next(fitting, _UNITS[-1])
    return name, clock["step"] / seconds


def trace(values: Vector, clock: Clock | None = None) -> Plot:
    """A long series is drawn as the least and greatest value of each stretch: no spike is lost."""
    rows, y = np.arange(values.size), values
    breaks = np.array(clock["gaps_after"] if clock else [], dtype=int) + 1
    if values.size > 2 * _TRACE_BINS:
        starts = np.linspace(0, values.size, _TRACE_BINS, endpoint=False).astype(int)
        starts = np.union1d(starts, breaks)
        ends = np.fmin.reduceat(values, starts), np.fmax.reduceat(values, starts)
        rows, y = np.repeat(starts, 2), np.column_stack(ends).ravel()
    unit = clock["unit"] if clock else "sample"
    label = {"date": "Date", "s": "Time (s)", "time": "Time", "sample": "Sample"}[unit]
    across = (DateAxis if unit == "date" else PlotAxis)(
        label, times_of([0, values.size - 1], clock), pad=0
    )
    plot = Plot("The series", across, PlotAxis("Value", y), wide=True)
    cuts = np.searchsorted(rows, breaks)
    for part, heights in zip(np.split(rows, cuts), np.split(y, cuts), strict=True):
        plot.line(times_of(part, clock), heights, "trace")
    return plot


def ends_in_words(clock: Clock) -> list[str]:
    ends = clock["times"][0], clock["times"][-1]
    if clock["unit"] != "date":
        return [f"{time:.7g}{' s' * (clock['unit'] == 's')}" for time in ends]
    length = len("0000-00-00") if clock["step"] > 0.9 * DAY else None
    return [str(np.datetime64(round(time), "s"))[:length].replace("T", " ") for time in ends]
