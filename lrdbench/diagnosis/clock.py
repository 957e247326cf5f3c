"""A series on an even grid of times, with NaN at its gaps, and those times in words."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from lrdbench.core.arrays import Lengths, Vector
from lrdbench.core.durations import DAY, YEAR
from lrdbench.core.times import Times, checked_rate, rate_of_times

# Times are evenly spaced if this share of their spacings is within this much of a whole number of
# steps. Months, which differ from their mean by up to 8%, pass; heartbeats and trades do not.
_JITTER, _SHARE_ON_GRID = 0.1, 0.95
_LONGEST_HOLIDAY = 7 * DAY
# Each unit's name, its seconds, and the shortest duration that is printed in it.
_UNITS = (
    ("years", YEAR, 1.9 * YEAR),
    ("days", DAY, 1.9 * DAY),
    ("hours", 3600.0, 7000.0),
    ("minutes", 60.0, 300.0),
    ("s", 1.0, 0.0),
)
_KNOTS, _GAPS_DRAWN = 20, 60


@dataclass(frozen=True)
class Clock:
    # "date" (times are seconds from 1970), "s", "time" (the index's own numbers) or "sample".
    unit: str
    # For each value that is present: its row in the input, its place on the grid, and its time.
    rows: Lengths
    slots: Lengths
    times: Vector
    # Whether there were more gaps than values, so that the values were taken in order.
    closed_up: bool = False

    @property
    def size(self) -> int:
        return int(self.slots[-1]) + 1

    @property
    def step(self) -> float:
        return float(self.times[-1] - self.times[0]) / (self.size - 1)

    @property
    def rate(self) -> float | None:
        return 1 / self.step if self.unit in ("date", "s") else None

    def spread(self, values: Vector) -> Vector:
        on_grid = np.full(self.size, np.nan)
        on_grid[self.slots] = values[self.rows]
        return on_grid

    def row(self, slot: float) -> int:
        return int(self.rows[self._next_present(slot)])

    def _next_present(self, slot: float) -> int:
        return min(int(np.searchsorted(self.slots, slot)), self.slots.size - 1)

    def moment(self, slot: float) -> str:
        time = self.times[self._next_present(slot)]
        if self.unit == "date":
            precision = "M" if self.step > 27 * DAY else "D" if self.step > 0.9 * DAY else "s"
            day = str(np.datetime64(round(time), "s").astype(f"datetime64[{precision}]"))
            return f"{'in' if precision == 'M' else 'on'} {day.replace('T', ' at ')}"
        if self.unit == "sample":
            return f"after {self.row(slot):,} points"
        return f"at {time:.7g}{' s' * (self.unit == 's')}"

    def length(self, samples: float) -> str:
        if self.rate is None:
            return f"{_figures(samples)} points"
        seconds = samples * self.step
        name, size, _ = next(unit for unit in _UNITS if seconds >= unit[2])
        return f"{_figures(seconds / size)} {name}"

    def outline(self) -> dict[str, Any]:
        """Enough rows and times to draw the series against time, and its longest gaps."""
        jumps = np.diff(self.slots)
        gaps = np.sort(np.argsort(-jumps, kind="stable")[: min(np.sum(jumps > 1), _GAPS_DRAWN)])
        even = np.linspace(0, jumps.size, _KNOTS).astype(int)
        knots = np.unique(np.concatenate([even, gaps, gaps + 1]))
        return {
            "unit": self.unit,
            "step": self.step,
            "rows": self.rows[knots].tolist(),
            "times": self.times[knots].tolist(),
            "gaps_after": self.rows[gaps].tolist(),
        }


def clock_of(x: Any, values: Vector, sampling_rate: float | None) -> Clock:
    """Place the values on a grid by the index of x. At least two of them must be present."""
    rows = np.flatnonzero(~np.isnan(values))
    times, unit = _times(x, values.size)
    rate = checked_rate(sampling_rate)
    times = times[rows]
    steps = _steps(times, unit) if unit != "sample" else np.diff(times)
    if steps is None:
        steps = np.diff(rows)
    if closed_up := bool(steps.sum() >= 2 * rows.size):
        steps = np.ones(steps.size)
    slots = np.append(0, np.cumsum(steps)).astype(np.int64)
    if rate and unit != "date":
        times, unit = (rows[0] + slots) / rate, "s"
    return Clock(unit, rows, slots, times, closed_up)


def _times(x: Any, n: int) -> tuple[Vector, str]:
    """The index as times, with their unit; or row numbers, if it is not of increasing times."""
    plain = np.arange(float(n)), "sample"
    given = Times.of(x, n)
    times, unit = given.stamps, given.unit
    if times is None:
        return plain
    if unit == "time" and x.index.inferred_type == "integer" and times[0] == 0:
        unit = "sample" if np.median(np.diff(times)) == 1 else unit
    return (times, unit) if np.isfinite(times).all() and np.all(np.diff(times) > 0) else plain


def _steps(times: Vector, unit: str) -> Vector | None:
    """How many steps of the grid lie between neighbours; None if the times are irregular."""
    elapsed = np.diff(times)
    rate = rate_of_times(times) if unit == "date" else None
    exact = elapsed * rate if rate else elapsed / np.median(elapsed)
    steps = np.maximum(np.rint(exact), 1)
    if np.mean(abs(exact - steps) < _JITTER) < _SHARE_ON_GRID:
        return None
    if rate and rate * DAY > 0.9 and times[-1] - times[0] > 28 * DAY:
        weekdays = np.bincount((times // DAY % 7).astype(int), minlength=7)
        if weekdays.min() < 0.5 * weekdays.max():
            # A calendar of working days, in which weekends and holidays are not gaps.
            open_share = weekdays.mean() / weekdays.max()
            return np.where(elapsed <= _LONGEST_HOLIDAY, 1, np.rint(steps * open_share))
    return steps


def _figures(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
