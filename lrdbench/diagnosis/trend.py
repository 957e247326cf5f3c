"""The public functions `trend_test` and `mean_interval`."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from lrdbench.core.arguments import shown
from lrdbench.core.arrays import Batch, Vector, as_series
from lrdbench.core.durations import YEAR
from lrdbench.core.errors import InputError
from lrdbench.core.missing_codes import mask_missing_codes
from lrdbench.core.phrases import count, listing
from lrdbench.core.times import Times
from lrdbench.diagnosis import wording
from lrdbench.diagnosis.features import cycle_periods
from lrdbench.diagnosis.fitting import NoNoise, fit_series
from lrdbench.diagnosis.gaps import bridged
from lrdbench.diagnosis.grid import Grid, MostlyGaps
from lrdbench.diagnosis.level import Level
from lrdbench.diagnosis.structure import Known

_LEAST_VALUES = 20
# If d > 1/2 is more probable than the first, the mean gets a warning; than the second, no bounds.
_DOUBT, _NO_MEAN = 0.2, 0.8
# Coverage was measured from this many values up.
_MEASURED_FROM = 500


@dataclass(frozen=True)
class TrendTest:
    """What `trend_test` returns. The slope and its bounds are per ``unit``."""

    slope: float
    ci_low: float
    ci_high: float
    pvalue: float
    unit: str
    # The periods of the cycles that were fitted with the trend, in ``unit``.
    periods: tuple[float, ...]
    # Each is ``code: a plain sentence``.
    warnings: tuple[str, ...]


@dataclass(frozen=True)
class MeanInterval:
    """What `mean_interval` returns."""

    mean: float
    ci_low: float
    ci_high: float
    effective_n: float
    periods: tuple[float, ...]
    warnings: tuple[str, ...]


def trend_test(
    x: Any,
    *,
    level: float = 0.95,
    offsets: Any = (),
    periods: Any = (),
    covariates: Any = None,
    na_values: Any = None,
) -> TrendTest:
    """Test for a linear trend, allowing for short or long memory of unknown strength.

    Parameters
    ----------
    x
        One series of at least 20 values. NaN marks a gap. The index of a pandas Series gives the
        times: dates, durations or numbers.
    level
        The coverage of the interval.
    offsets, periods, na_values
        As for `diagnose`: known steps and cycles, and the codes for a missing value.
    covariates
        Other series that x depends on linearly: a column each, with a row for each value of x.

    Returns
    -------
    TrendTest
        The ``slope``, its interval ``ci_low`` to ``ci_high``, and the two-sided ``pvalue`` of no
        trend. The slope is per ``unit``: a year for dates, a second for durations, one unit of a
        numeric index, and otherwise a sample. Shifts and cycles that the series shows are fitted
        beside the trend; the cycles are listed in ``periods``.

    Examples
    --------
    >>> import lrdbench
    >>> x = lrdbench.simulate("fGn", n=2000, H=0.8, seed=1)
    >>> lrdbench.trend_test(x).pvalue > 0.05
    True
    """
    fitted, grid, said = _fit(x, level, offsets, periods, covariates, na_values)
    names = {"date": "year", "s": "second", "sample": "sample"}
    unit = names.get(grid.unit) or str(x.index.name or "unit of the index")
    return trend_of(fitted, grid, level, unit, said)


def mean_interval(
    x: Any,
    *,
    level: float = 0.95,
    offsets: Any = (),
    periods: Any = (),
    covariates: Any = None,
    na_values: Any = None,
) -> MeanInterval:
    """Estimate the long-run mean, allowing for short or long memory of unknown strength.

    Parameters
    ----------
    x, level, offsets, periods, covariates, na_values
        As for `trend_test`.

    Returns
    -------
    MeanInterval
        The ``mean``, its interval ``ci_low`` to ``ci_high``, and ``effective_n``: the number of
        independent values that would give the mean as precisely. Where the level shifts or trends,
        the mean is its average over the record. A series that is plainly not stationary has no
        long-run mean: the bounds are then infinite, and ``warnings`` says why.

    Examples
    --------
    >>> import lrdbench
    >>> x = lrdbench.simulate("fGn", n=2000, H=0.8, seed=1)
    >>> lrdbench.mean_interval(x).effective_n < 100
    True
    """
    fitted, grid, said = _fit(x, level, offsets, periods, covariates, na_values)
    # Integers too large for a float were measured from their minimum.
    taken_off = as_series(x, level_matters=True)[grid.rows].min() - as_series(x)[grid.rows].min()
    return mean_of(fitted, grid, level, said, float(taken_off))


def trend_of(
    fitted: Level, grid: Grid, level: float, unit: str = "", said: tuple[str, ...] = ()
) -> TrendTest:
    slope, low, high = (fitted.slope.summary(level) * fitted.unit / _step(grid)).tolist()
    best = fitted.fit.best
    if fitted.step_or_trend:
        said += (
            "step_or_trend: a step and a trend cannot be told apart here, so the interval allows "
            "for both; name the step in offsets if you know of it",
        )
    elif found := [grid.moment(term.place) for term in best.terms_of("shift") if not term.known]:
        said += (f"shifts_fitted: this is the slope apart from the steps {listing(found, 10)}",)
    if len(best.terms_of("trend")) > 1:
        said += ("curved_trend: the trend is curved, and this is its average slope",)
    return TrendTest(slope, low, high, fitted.slope.pvalue, unit, _periods(fitted, grid), said)


def mean_of(
    fitted: Level, grid: Grid, level: float, said: tuple[str, ...] = (), taken_off: float = 0.0
) -> MeanInterval:
    mean, low, high = (
        fitted.mean.summary(level) * fitted.unit + fitted.origin + taken_off
    ).tolist()
    # Rounded outwards, which shows only where the level dwarfs the noise.
    low, high = math.nextafter(low, -math.inf), math.nextafter(high, math.inf)
    effective_n, best = fitted.effective_n, fitted.fit.best
    if fitted.nonstationary > _NO_MEAN:
        low, high, effective_n = -math.inf, math.inf, 1.0
        said += (
            "no_stationary_mean: the series wanders, so it has no long-run mean to give an "
            "interval for",
        )
    elif fitted.nonstationary > _DOUBT:
        said += (
            "mean_assumes_stationarity: the series may wander; the interval holds only if it "
            "does not",
        )
    if best.terms_of("shift") or len(best.terms_of("trend")) > 1 or fitted.slope.pvalue < 0.01:
        said += (
            "level_changes: the level shifts or trends, and this is its average in the record",
        )
    return MeanInterval(mean, low, high, effective_n, _periods(fitted, grid), said)


def _step(grid: Grid) -> float:
    return grid.step / (YEAR if grid.unit == "date" else 1)


def _periods(fitted: Level, grid: Grid) -> tuple[float, ...]:
    return tuple(period * _step(grid) for period in cycle_periods(fitted.fit.best))


def _fit(
    x: Any, level: float, offsets: Any, periods: Any, covariates: Any, na_values: Any
) -> tuple[Level, Grid, tuple[str, ...]]:
    if not isinstance(level, float | np.floating) or not 0.01 <= level <= 0.9999:
        raise InputError(f"level must be from 0.01 to 0.9999, such as 0.95; got {shown(level)}")
    values, coded = mask_missing_codes(as_series(x), na_values)
    others = None if covariates is None else _covariates(covariates, x, values.size)
    if others is not None:
        values = np.where(np.isnan(others).any(axis=0), np.nan, values)
    if np.isinf(values).any():
        raise InputError("the series has infinite values; mark a missing value with NaN")
    if (present := np.count_nonzero(~np.isnan(values))) < _LEAST_VALUES:
        raise InputError(f"the series needs at least {_LEAST_VALUES} values, got {present}")
    if np.nanmin(values) == np.nanmax(values):
        raise InputError("the series is constant; it needs to vary")
    grid = Grid.of(values, _times(x, values))
    if np.count_nonzero(grid.counts) < _LEAST_VALUES // 2:
        raise MostlyGaps
    places, outside = grid.offsets(offsets)
    known = Known(places, grid.periods(periods), None if others is None else _placed(others, grid))
    _check_distinct(known, grid)
    try:
        fit = fit_series(grid.place(values), grid, known)
    except NoNoise:
        raise InputError(
            "the series is an exact line, step or cycle, so there is no noise to judge by"
        ) from None
    spikes = fit.prepared.spike_positions.size
    said = {
        "missing_code": coded,
        "offsets_outside": outside and wording.offsets_outside(outside),
        "fills_left_out": grid.fills and wording.fills(grid),
        "outliers_replaced": spikes and f"the running median replaced {count(spikes, 'outlier')}",
        "short_series": present < _MEASURED_FROM
        and f"{present} values say little about memory, so the interval may be too narrow",
    }
    return Level(fit.as_measured()), grid, tuple(f"{k}: {text}" for k, text in said.items() if text)


def _times(x: Any, values: Vector) -> Times:
    times = Times.of(x, values.size)
    if times.stamps is None and hasattr(x, "iloc") and x.index.dtype.kind not in "iuf":
        raise InputError(
            "the index of the series is neither dates nor numbers; convert it with pd.to_datetime, "
            "or pass x.to_numpy() to take the values as evenly spaced"
        )
    if not np.isfinite(times.values).all():
        raise InputError("the index of the series has missing times")
    if not np.diff(np.sort(times.values)).all():
        raise InputError(
            "the index of the series repeats a time; average the repeats, or pass "
            "x.to_numpy() to take the values as evenly spaced"
        )
    return times


def _covariates(given: Any, x: Any, n: int) -> Batch:
    """A row each. pandas objects are matched by their index."""
    if hasattr(given, "iloc") and hasattr(x, "iloc") and not given.index.equals(x.index):
        if not given.index.is_unique or not x.index.isin(given.index).any():
            raise InputError("the index of the covariates does not match that of the series")
        given = given.reindex(x.index)
    try:
        table = np.array(given, dtype=float)
    except (TypeError, ValueError, OverflowError):
        raise InputError("covariates must be numbers: a series, or a table of them") from None
    if table.ndim not in (1, 2) or len(table) != n or not table.size or np.isinf(table).any():
        raise InputError(f"covariates must be finite, with a row for each of the {n:,} values")
    return np.array([mask_missing_codes(column)[0] for column in table.reshape(n, -1).T])


def _placed(covariates: Batch, grid: Grid) -> Batch:
    table = np.array([bridged(grid.place(row)) for row in covariates])
    table -= table.mean(axis=1, keepdims=True)
    return table / np.maximum(table.std(axis=1, keepdims=True), np.finfo(float).tiny)


def _check_distinct(known: Known, grid: Grid) -> None:
    line, *others = (columns[:, grid.counts > 0] for _, _, columns, _ in known.terms(grid.size))
    rest = np.vstack([np.ones_like(line), *others]).T
    if 2 * rest.shape[1] > line.size:
        raise InputError("there are too many offsets, periods and covariates for so few values")
    if np.std(line[0] - rest @ np.linalg.lstsq(rest, line[0])[0]) < 1e-6:
        raise InputError("the covariates contain time itself, so no trend can be told from them")
