"""When each value of a series was observed. One type goes from the file to the estimator."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from numbers import Real
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from lrdbench.core.arrays import Lengths, Vector
from lrdbench.core.durations import DAY, SECONDS
from lrdbench.core.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

# Times are even if this share of their spacings is within this much of a whole number of steps.
# Rounded stamps pass; heartbeats and trades do not.
_SHARE_ON_GRID, _JITTER = 0.95, 0.1
# A market closes for up to this many working days in a row, and for this share of them in all.
_LONGEST_HOLIDAY, _HOLIDAY_SHARE = 4, 0.08


@dataclass(frozen=True, eq=False)
class Times:
    """Which of its source's rows each value stands at. The other fields describe those rows.

    A step that keeps some samples only narrows ``rows``, so even times never become an array.
    """

    rows: range | np.ndarray
    # Rows a second.
    rate: float | None = None
    # Numbers of any unit or, if ``dated``, seconds from 1970. None stands for even steps.
    stamps: Vector | None = None
    dated: bool = False
    # Where each row is in its file, and what such a place is called.
    lines: np.ndarray | None = None
    line_name: str = "sample"
    # Other columns of the file, for steps that name one.
    columns: Mapping[str, np.ndarray] = field(default_factory=dict)

    @classmethod
    def of(cls, x: Any, n: int, sampling_rate: Any = None) -> Times:
        """Of n values given in Python. A pandas index of dates, durations or numbers is time."""
        rate = checked_rate(sampling_rate)
        if not hasattr(x, "iloc") or len(x) != n:
            return cls(range(n), rate)
        stamps, unit = _stamps_of(x.index)
        if rate is None and stamps is not None and unit != "time":
            rate = rate_of_times(stamps)
        return cls(range(n), rate, stamps, dated=unit == "date")

    @property
    def size(self) -> int:
        return len(self.rows)

    def take(self, index: Any) -> Times:
        rows = self.rows if isinstance(index, slice) else self.positions
        return replace(self, rows=rows[index])

    @property
    def positions(self) -> np.ndarray:
        rows = self.rows
        return np.arange(rows.start, rows.stop, rows.step) if isinstance(rows, range) else rows

    def place(self, index: int) -> str:
        row = self.rows[index]
        return f"{self.line_name} {row + 1 if self.lines is None else self.lines[row]}"

    @property
    def unit(self) -> Literal["date", "s", "time", "sample"]:
        """Of `values`. ``time`` stands for the user's own numbers, such as ages."""
        if self.dated:
            return "date"
        return "s" if self.rate else "sample" if self.stamps is None else "time"

    @property
    def values(self) -> Vector:
        """The time of each sample."""
        rows = self.positions
        if self.stamps is not None and self.unit != "s":
            return self.stamps[rows]
        if self.stamps is not None and self.rate and self.stamps.size > 1:
            # The stamps show the gaps, and the rate says what a usual step is.
            step = usual_step(self.stamps)
            return (self.stamps[rows] - np.nanmin(self.stamps)) / step / self.rate
        return rows / (self.rate or 1)

    @cached_property
    def slots(self) -> Lengths | None:
        """Each sample's place on an even grid from 0; None if the times are uneven.

        The places that are skipped are gaps. Months, years and a market's working days are even
        steps, although their lengths differ. The times must be known, and must rise.
        """
        if self.stamps is None and isinstance(self.rows, range):
            return np.arange(self.size)
        if self.stamps is None or self.size < 3:
            return self.positions - self.positions[:1]
        ticks = calendar_ticks(self.values) if self.dated else self.values
        return _on_even_grid(ticks)

    def index(self) -> pd.Index:
        import pandas as pd

        if self.dated:
            return pd.DatetimeIndex(np.round(self.values * 1e6).astype("datetime64[us]"))
        if self.unit == "s":
            return pd.to_timedelta(self.values, unit="s")
        return pd.Index(self.positions if self.stamps is None else self.values)


def checked_rate(stated: Any) -> float | None:
    """The ``sampling_rate`` that a public function is given."""
    if stated is None:
        return None
    if isinstance(stated, bool) or not (
        isinstance(stated, Real) and not stated <= 0 and stated < 1e300
    ):
        raise InputError("sampling_rate must be a number of samples a second, above 0")
    return float(stated)


def usual_step(times: np.ndarray) -> float:
    """The mean of the steps near the median, since 1/256 s may be written as 0.004 or 0.003."""
    steps = np.abs(np.diff(times[np.isfinite(times)]))
    median = float(np.median(steps)) if steps.size else 0.0
    near = steps[np.abs(steps - median) < 0.45 * median]
    return float(f"{near.mean():.10g}") if near.size else median


def rate_of_times(seconds: np.ndarray) -> float | None:
    """Samples a second, from the usual step. Months and years have their mean length."""
    step = usual_step(seconds)
    # Days have 23 and 25 hours when the clocks change. A climate model's are all a little longer.
    if abs(step / DAY - 1) < 0.01 and np.nanmax(abs(np.abs(np.diff(seconds)) - step)) > 1:
        step = DAY
    if step >= 27 * DAY and abs((months := step / SECONDS["mo"]) - round(months)) < 0.1:
        step = round(months) * SECONDS["mo"]
    return 1 / step if step else None


def calendar_ticks(seconds: Vector) -> Vector:
    """Dates counted in months, or in working days, if that is how they advance."""
    shortest = np.diff(seconds).min()
    if shortest < 23 * 3600:
        return seconds
    # A date near midnight is that of a zone east or west of Greenwich; rounding brings it back.
    days = np.floor((seconds - seconds[0] % DAY) / DAY + 0.5).astype(np.int64)
    if shortest >= 26 * DAY:
        for shift in (0, 1):
            months = (days + shift).astype("datetime64[D]").astype("datetime64[M]")
            if np.diff(months.astype(np.int64)).min() > 0:
                return months.astype(np.float64)
    working = np.bincount(days % 7, minlength=7) > 0
    if working.sum() not in (5, 6) or np.median(np.diff(days)) > 1:
        return seconds
    ticks = days // 7 * working.sum() + np.cumsum(working)[days % 7]
    closed = np.diff(ticks) - 1
    holidays = np.where(closed <= _LONGEST_HOLIDAY, closed, 0)
    if holidays.sum() <= _HOLIDAY_SHARE * ticks.size + _LONGEST_HOLIDAY:
        ticks[1:] -= np.cumsum(holidays)
    return ticks.astype(np.float64)


def _on_even_grid(ticks: Vector) -> Lengths | None:
    spacings = np.diff(ticks)
    line = np.linspace(ticks[0], ticks[-1], ticks.size)
    # Times that are only rounded stay near a straight line, and skip no step.
    drift, longest = np.array([np.abs(ticks - line).max(), spacings.max()]) / (line[1] - line[0])
    is_near = drift < 1 and longest < 1.6
    if drift < 0.5 or (is_near and np.unique(np.round(spacings / spacings[0], 3)).size <= 2):
        return np.arange(ticks.size)
    # Where most values are missing, the usual spacing is several steps, and the least is one.
    for step in (usual_step(ticks), spacings.min()):
        exact = spacings / step
        steps = np.maximum(np.rint(exact), 1)
        if np.mean(abs(exact - steps) < _JITTER) >= _SHARE_ON_GRID:
            return np.append(0, np.cumsum(steps)).astype(np.int64)
    return None


def _stamps_of(index: Any) -> tuple[Vector | None, str]:
    """An index as numbers, and their unit. Labels, and a count of the rows, are no times."""
    import pandas as pd

    if isinstance(index, pd.PeriodIndex):
        index = index.to_timestamp()
    elif index.inferred_type in ("date", "datetime"):
        index = pd.to_datetime(index, utc=True)
    if isinstance(index, pd.DatetimeIndex):
        index = index.tz_convert(None) if index.tz else index
        return (index.to_numpy() - np.datetime64(0, "s")) / np.timedelta64(1, "s"), "date"
    if isinstance(index, pd.TimedeltaIndex):
        return index.to_numpy() / np.timedelta64(1, "s"), "s"
    counts_rows = index.equals(pd.RangeIndex(len(index)))
    if pd.api.types.is_any_real_numeric_dtype(index) and not counts_rows:
        return index.to_numpy(dtype=float, na_value=np.nan), "time"
    return None, "sample"
