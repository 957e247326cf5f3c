"""The series against its own time: dates, seconds or samples."""

from collections.abc import Mapping
from datetime import UTC
from functools import cached_property
from typing import Any

import numpy as np

from lrdbench.core.arrays import Vector
from lrdbench.core.durations import DAY, YEAR
from lrdbench.report.html.svg import Plot, PlotAxis

_TRACE_BINS = 400
# The years 1000 and 9000. Matplotlib's calendar has only four digits, and its ticks overshoot.
_FIRST_DATE, _LAST_DATE = -970 * YEAR, 7030 * YEAR
_UNITS = (("years", YEAR), ("days", DAY), ("hours", 3600.0), ("s", 1.0))

Clock = Mapping[str, Any]


class DateAxis(PlotAxis):
    """An axis of dates, given as seconds from 1970."""

    @cached_property
    def ticks(self) -> list[tuple[float, str]]:
        from matplotlib import dates  # a page without plots needs none

        if not _FIRST_DATE <= self.low < self.high <= _LAST_DATE:
            return PlotAxis("", 1970 + np.array([self.low, self.high]) / YEAR, pad=0).ticks
        locator = dates.AutoDateLocator(UTC, minticks=2, maxticks=6)
        days = locator.tick_values(*dates.num2date([self.low / DAY, self.high / DAY], UTC))
        formatter = dates.AutoDateFormatter(locator, UTC, usetex=False)
        formatter.scaled |= {1 / 24: "%H:%M", 1 / 1440: "%H:%M"}
        return self._placed(DAY * np.asarray(days), map(formatter, days))


def times_of(rows: Any, clock: Clock | None) -> Vector:
    return np.interp(rows, clock["rows"], clock["times"]) if clock else np.asarray(rows, float)


def period_unit(clock: Clock | None, longest: float) -> tuple[str, float]:
    """The unit for periods of up to ``longest`` samples, and the length of a sample in it."""
    if not clock:
        return "points", 1.0
    if clock["unit"] not in ("date", "s"):
        return "points" if clock["unit"] == "sample" else "units of time", clock["step"]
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
        return [f"{time:.7g} s" if clock["unit"] == "s" else f"{time:.7g}" for time in ends]
    length = len("0000-00-00") if clock["step"] > 0.9 * DAY else None
    return [str(np.datetime64(round(time), "s"))[:length].replace("T", " ") for time in ends]
