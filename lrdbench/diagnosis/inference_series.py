"""A series at its true times, and its regression on a level, a trend and any clear cycles."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import scipy

from lrdbench.core.arrays import Batch, Lengths, Vector, as_series
from lrdbench.core.errors import InputError
from lrdbench.core.limits import MAX_SERIES_LENGTH
from lrdbench.numerics.rows import chunks

LEAST_VALUES = 20
_MOST_SLOTS_A_VALUE = 50
_DAYS_A_YEAR = 365.2425
# In cycles per year: the year, the week and the day, each with two harmonics.
_CALENDAR = np.outer([1, _DAYS_A_YEAR / 7, _DAYS_A_YEAR], [1, 2, 3]).ravel()
_MAX_CYCLES = 12
# A peak is a cycle if it is this many times the median of its neighbours. Noise reaches the first
# about once in 20 million ordinates. The second, lower, is for the few calendar frequencies.
_PEAK, _CALENDAR_PEAK = 43, 15
_NEIGHBOURS = 15
# A unit sinusoid's mean over two or more cycles exceeds this only if gaps hide part of the cycle.
_UNEVEN = 0.15


@dataclass(frozen=True)
class TimedSeries:
    """The values that are present. Times start at 0, in ``unit``."""

    values: Vector
    times: Vector
    unit: str
    # The usual time between values, and each value's place on the grid of that step.
    step: float
    slots: Lengths


def timed_series(x: Any) -> TimedSeries:
    values = as_series(x, level_matters=True)
    times, unit = _times(x, values.size)
    if np.isinf(values).any():
        raise InputError("the series has infinite values; mark a missing value with NaN")
    present = ~np.isnan(values)
    if present.sum() < LEAST_VALUES:
        raise InputError(f"the series needs at least {LEAST_VALUES} values, got {present.sum()}")
    if not np.isfinite(times[present]).all():
        raise InputError("the index of the series has missing times")
    order = np.argsort(times[present], kind="stable")
    values, times = values[present][order], times[present][order]
    times, spacings = times - times[0], np.diff(times)
    if not spacings.all():
        raise InputError(
            "the index of the series repeats a time; average the repeats, or pass "
            "x.to_numpy() to take the values as evenly spaced"
        )
    # The mean of the usual spacings, since months and years differ in length.
    usual = np.quantile(spacings, 0.5, method="lower")
    step = float(spacings[np.abs(spacings / usual - 1) < 0.25].mean())
    if times[-1] / step > min(_MOST_SLOTS_A_VALUE * values.size, 2 * MAX_SERIES_LENGTH):
        raise InputError(
            "the series is nearly all gaps; check its index, or average it over longer periods"
        )
    return TimedSeries(values, times, unit, step, np.rint(times / step).astype(np.int64))


def _times(x: Any, n: int) -> tuple[Vector, str]:
    if not hasattr(x, "iloc") or len(x) != n or not n:
        return np.arange(float(n)), "sample"
    import pandas as pd

    index = x.index.to_timestamp() if isinstance(x.index, pd.PeriodIndex) else x.index
    if index.inferred_type in ("date", "datetime"):
        index = pd.to_datetime(index, utc=True)
    if isinstance(index, pd.DatetimeIndex):
        days = (index.as_unit("us") - index.min().as_unit("us")) / pd.Timedelta(days=1)
        return days.to_numpy() / _DAYS_A_YEAR, "year"
    if isinstance(index, pd.TimedeltaIndex):
        return index.total_seconds().to_numpy(), "second"
    if pd.api.types.is_any_real_numeric_dtype(index):
        counts_rows = isinstance(index, pd.RangeIndex) and index.start == 0 and index.step == 1
        unit = "sample" if counts_rows else str(index.name or "unit of the index")
        return index.to_numpy(dtype=float, na_value=np.nan), unit
    raise InputError(
        "the index of the series is neither dates nor numbers; convert it with pd.to_datetime, "
        "or pass x.to_numpy() to take the values as evenly spaced"
    )


@dataclass(frozen=True)
class Regression:
    series: TimedSeries
    trend: bool
    # The cycles' frequencies, per unit of time.
    frequencies: tuple[float, ...] = ()

    @cached_property
    def _cycle_means(self) -> np.ndarray:
        """What to subtract from each cycle that is only partly observed, as with summers only.

        The constant is then the mean of the observed parts, and not an extrapolation.
        """
        means = np.array(
            [np.exp(2j * np.pi * f * self.series.times).mean() for f in self.frequencies]
        )
        return np.where(np.abs(means) > _UNEVEN, means, 0)[:, None]

    def design(self, times: Vector) -> Batch:
        """The constant; then the trend, which rises by 1 over the series; then the cycles."""
        line = [times / self.series.times[-1] - 0.5] if self.trend else []
        waves = np.exp(2j * np.pi * np.outer(self.frequencies, times)) - self._cycle_means
        return np.vstack([np.ones(times.size), *line, waves.real, waves.imag]).T

    def solve(self) -> tuple[Vector, Vector]:
        """The coefficients and the residuals. The design is built in pieces of bounded size."""
        times, level = self.series.times, self.series.values.mean()
        values, pieces = self.series.values - level, chunks(times.size, 1)
        tables = (np.column_stack([self.design(times[p]), values[p]]) for p in pieces)
        products = np.sum([table.T @ table for table in tables], axis=0)
        coefficients = np.linalg.lstsq(products[:-1, :-1], products[:-1, -1], rcond=1e-6)[0]
        for piece in pieces:
            values[piece] -= self.design(times[piece]) @ coefficients
        coefficients[0] += level
        return coefficients, values


def regress(series: TimedSeries, *, trend: bool) -> tuple[Regression, Vector, Vector]:
    """The regression, with each cycle that stands out; its coefficients; and its residuals."""
    found: tuple[float, ...] = ()
    while True:
        regression = Regression(series, trend, found)
        coefficients, residuals = regression.solve()
        cycle = _next_cycle(series, residuals, found) if len(found) < _MAX_CYCLES else None
        if cycle is None:
            return regression, coefficients, residuals
        found += (cycle,)


def _next_cycle(series: TimedSeries, residuals: Vector, found: tuple[float, ...]) -> float | None:
    # Interpolate, because zeros in regular gaps, such as weekends, would make a false cycle.
    on_grid = np.interp(np.arange(series.slots[-1] + 1), series.slots, residuals)
    size = scipy.fft.next_fast_len(on_grid.size, real=True)
    spacing = 1 / (size * series.step)
    power = np.abs(scipy.fft.rfft(on_grid, size)) ** 2
    background = scipy.ndimage.median_filter(power, 2 * _NEIGHBOURS + 1, mode="mirror")
    height = power / np.maximum(background, np.finfo(float).tiny + 1e-20 * power.max())
    if series.unit == "year":
        for frequency in _CALENDAR:
            place = round(frequency / spacing)
            if (
                frequency not in found
                and 2 <= place < power.size
                and height[place] > _CALENDAR_PEAK
            ):
                return float(frequency)
    # Among the lowest frequencies a peak cannot be told from memory.
    height[: _NEIGHBOURS + 1] = 0
    if height.max() <= _PEAK:
        return None
    place = np.where(height > _PEAK, power, 0).argmax()
    best = scipy.optimize.minimize_scalar(
        lambda offset: (
            -abs(residuals @ np.exp(2j * np.pi * (place + offset) * spacing * series.times))
        ),
        bounds=(-0.6, 0.6),
        method="bounded",
        options={"xatol": 1e-3},
    )
    return float((place + best.x) * spacing)
