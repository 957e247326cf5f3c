"""A series on an even grid of its true times, and places and lengths on that grid in words."""

import datetime
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import scipy

from lrdbench.core.arguments import shown
from lrdbench.core.arrays import Lengths, Vector
from lrdbench.core.durations import DAY, YEAR, has_unit, in_seconds
from lrdbench.core.errors import InputError
from lrdbench.core.times import Times, rate_of_times
from lrdbench.diagnosis.prior import Thinning
from lrdbench.numerics.fills import find_fills

# A longer series is averaged in blocks, which keeps its memory and bounds the work.
MAX_POINTS = 2**18
_MOST_POINTS_A_VALUE = 20
# A spacing is a hole, and no sign of sparse sampling, if it is this many times those around it.
_HOLE, _AROUND = 10, 21
# Uneven times are averaged over the spacings that cover this share of the record.
_COVERED = 0.5
# This quantile of the spacings is taken for the step of the samples that were thinned.
_CLOSEST = 0.1
# Each unit's name, its seconds, and the shortest duration that is printed in it.
_UNITS = (
    ("years", YEAR, 1.9 * YEAR),
    ("days", DAY, 1.9 * DAY),
    ("hours", 3600.0, 7000.0),
    ("minutes", 60.0, 300.0),
    ("s", 1.0, 0.0),
)
_NUMBER, _HUGE = int | float | np.integer | np.floating, 1e300
_KNOTS, _GAPS_DRAWN = 60, 60


class MostlyGaps(InputError):
    def __init__(self) -> None:
        super().__init__(
            "the series is nearly all gaps; check its times, or analyse its stretches one at a time"
        )


@dataclass(frozen=True, eq=False)
class Grid:
    """For each value that is used, in order of time: its row, its point of the grid, its time."""

    rows: Lengths
    points: Lengths
    times: Vector
    # As `Times.unit`, and the time from one point to the next in it.
    unit: str
    step: float
    # The samples that a point stands for; None if the times are uneven.
    samples: float | None
    # How many values were straight or flat fills.
    fills: int
    # Set if the values lie too far apart for each to have a point of its own.
    thinning: Thinning | None

    @classmethod
    def of(cls, values: Vector, times: Times, *, fills: bool = True) -> "Grid":
        """The times are known and distinct. NaN is a gap, and so are ``fills``."""
        rows = np.argsort(times.values, kind="stable")
        times = times.take(rows)
        used = np.flatnonzero(~np.isnan(values[rows]))
        filled = find_fills(values[rows[used]]) if fills else np.zeros(used.size, bool)
        # A series that is mostly straight is so by nature, or was oversampled.
        filled &= filled.mean() < 0.5
        used = used[~filled]
        slots, moments = times.slots, times.values[used].astype(float)
        ticks = moments - moments[0] if slots is None else slots[used] - slots[used[0]]
        spacings = np.diff(ticks)
        usual = spacings[spacings <= _HOLE * scipy.ndimage.median_filter(spacings, _AROUND)]
        width = 1.0
        if sparse := slots is None or usual.mean() >= 2:
            width = np.quantile(usual, _COVERED, weights=usual, method="inverted_cdf")
        if ticks[-1] / width > _MOST_POINTS_A_VALUE * used.size:
            raise MostlyGaps
        points = (ticks / width + 0.499).astype(np.int64)
        block = int(points[-1]) // MAX_POINTS + 1
        step = (moments[-1] - moments[0]) / ticks[-1]
        # Months and years differ in length, so their mean is more exact than the record's.
        if slots is not None and times.dated and (rate := rate_of_times(moments)):
            step = 1 / rate if abs(step * rate - 1) < 0.01 else step
        samples = None if slots is None else float(width * block)
        step = float(step * width * block)
        points //= block
        thinning = _thinning(usual, points, width * block) if sparse else None
        return cls(rows[used], points, moments, times.unit, step, samples, filled.sum(), thinning)

    @property
    def size(self) -> int:
        return int(self.points[-1]) + 1

    @cached_property
    def counts(self) -> Lengths:
        return np.bincount(self.points)

    def place(self, values: Vector) -> Vector:
        """The mean at each point of values that are given by row; NaN at the gaps."""
        means = np.bincount(self.points, values[self.rows] / self.counts[self.points])
        return np.where(self.counts > 0, means, np.nan)

    @property
    def in_seconds(self) -> bool:
        return self.unit in ("date", "s")

    @property
    def calendar(self) -> list[float]:
        """The year, the week and the day, in points."""
        return [span / self.step for span in (YEAR, 7 * DAY, DAY) if self.unit == "date"]

    @property
    def scale_unit(self) -> float:
        """A point as a scale: samples or, where they are uneven, the unit of the times."""
        return self.samples or self.step

    def scale(self, name: str, value: Any, unit: float) -> float:
        """A duration such as ``30d`` in points. A point is ``unit`` of a plain number."""
        if has_unit(value) and isinstance(value, str):
            if not self.in_seconds:
                raise InputError(
                    f"{name}: {value!r} needs the time between samples: give a sampling_rate (per "
                    "second) or dates, or write a number"
                )
            return in_seconds(value) / self.step
        if isinstance(value, bool) or not isinstance(value, _NUMBER) or not 0 < value < _HUGE:
            raise InputError(
                f"{name} must be a number above 0 or a time such as 30d, not {shown(value)}"
            )
        return float(value) / unit

    def periods(self, periods: Any) -> list[float]:
        """In points. Those that the grid's means average out are left out."""
        unit = self.step if self.unit == "time" else self.scale_unit
        found = {self.scale("a period", each, unit) for each in _listed(periods)}
        if self.samples == 1 and min(found, default=2) < 1.999:
            raise InputError(
                f"a period must be at least {self.length(2)}; with dates, write it as 1y or 7d"
            )
        if max(found, default=0) > 2 * self.size:
            raise InputError(
                f"a period must be under twice the record, of {self.length(self.size)}"
            )
        return sorted(period for period in found if period > 1.999)

    def offsets(self, offsets: Any) -> tuple[list[int], list[str]]:
        """The first point from each of some times on; and those that are outside the record."""
        after = {
            str(each): np.searchsorted(self.times, self._time(each)) for each in _listed(offsets)
        }
        inside = {name: int(self.points[at]) for name, at in after.items() if at < self.times.size}
        inside = {name: point for name, point in inside.items() if point}
        return sorted(set(inside.values())), [name for name in after if name not in inside]

    def _time(self, value: Any) -> float:
        if self.unit != "date" and isinstance(value, _NUMBER) and abs(value) < _HUGE:
            return float(value)
        if self.unit == "s" and isinstance(value, str) and has_unit(value):
            return in_seconds(value)
        if self.unit == "date" and isinstance(value, str | datetime.date | np.datetime64):
            import pandas as pd

            moment = pd.to_datetime(value, format="ISO8601", utc=True, errors="coerce")
            if not pd.isna(moment):
                return float(moment.timestamp())
        wanted = (
            "a date such as 2010-03-30" if self.unit == "date" else "a number, as its times are"
        )
        raise InputError(f"an offset of this series must be {wanted}; got {shown(value)}")

    def row(self, point: float) -> int:
        return int(self.rows[self._next_present(point)])

    def _next_present(self, point: float) -> int:
        return min(int(np.searchsorted(self.points, point)), self.points.size - 1)

    def moment(self, point: float) -> str:
        time = self.times[self._next_present(point)]
        if self.unit == "date":
            precision = "M" if self.step > 27 * DAY else "D" if self.step > 0.9 * DAY else "s"
            day = str(np.datetime64(round(time), "s").astype(f"datetime64[{precision}]"))
            return f"{'in' if precision == 'M' else 'on'} {day.replace('T', ' at ')}"
        if self.unit == "sample":
            return f"after {time:,.0f} points"
        return f"at {time:.7g}{' s' if self.unit == 's' else ''}"

    def length(self, points: float) -> str:
        time = points * self.step
        if not self.in_seconds:
            return f"{_figures(time)} {'points' if self.unit == 'sample' else 'units of time'}"
        name, size, _ = next(unit for unit in _UNITS if time >= unit[2])
        return f"{_figures(time / size)} {name}"

    def span(self, shortest: float, longest: float) -> str:
        first, last = self.length(shortest), self.length(longest)
        number, _, unit = first.partition(" ")
        return f"{number if last.endswith(' ' + unit) else first} to {last}"

    def outline(self) -> dict[str, Any]:
        """Enough rows and times to draw the series against time, and its longest gaps."""
        jumps = np.diff(self.points)
        gaps = np.sort(np.argsort(-jumps, kind="stable")[: min(np.sum(jumps > 1), _GAPS_DRAWN)])
        even = np.linspace(0, jumps.size, _KNOTS).astype(int)
        knots = np.unique(np.concatenate([even, gaps, gaps + 1]))
        knots = knots[np.argsort(self.rows[knots])]
        return {
            "unit": self.unit,
            "step": self.step,
            "rows": self.rows[knots].tolist(),
            "times": self.times[knots].tolist(),
            "gaps_after": np.sort(np.minimum(self.rows[gaps], self.rows[gaps + 1])).tolist(),
        }


def _thinning(spacings: Vector, points: Lengths, width: float) -> Thinning | None:
    """As if the values were picked at random from even samples, as far apart as the closest are."""
    step = np.quantile(spacings, _CLOSEST)
    seen = 1 / np.mean(1 / np.unique_counts(points).counts)
    return Thinning(float(width / step), float(seen)) if seen * step < width else None


def _listed(values: Any) -> list[Any]:
    if isinstance(values, Iterable) and not isinstance(values, str):
        return list(values)
    return [] if values is None else [values]


def _figures(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
