"""Intervals from an estimator's errors on simulated series: of H, and of a slope."""

from collections.abc import Callable
from functools import cache, partial

import numpy as np

from lrdbench.core.arrays import Batch, Vector
from lrdbench.core.estimands import Estimand, convert
from lrdbench.estimators.interval_registry import Bounds, interval_method
from lrdbench.estimators.intervals.asymptotic import asymptotic
from lrdbench.estimators.intervals.calibration_table import (
    GRID,
    STATIONARY,
    CalibrationTable,
    memoised_table,
    on_scale_of_h,
)
from lrdbench.estimators.intervals.points import PointEstimates
from lrdbench.estimators.registry import Method

# Estimates this close are one value: a search stops near its bound, not on it.
_TIE = 1e-6
# Once a series holds this many of its longest scale, a slope's error falls as 1 / sqrt(n).
_ENOUGH_BLOCKS = 16

# Sorted errors at one H -> one number.
Statistic = Callable[[Vector], float]


def _objection(method: Method) -> str | None:
    if method.estimand.is_memory or method.estimand.order is not None:
        return None
    return "intervals from simulation are for estimators of H, d, beta or h(q)"


@interval_method(
    "calibrated",
    cites="andrews1993",
    basis="calibrated by simulation, assuming {model}",
    objection=_objection,
    columns=("point_corrected",),
)
def calibrated(points: PointEstimates) -> Bounds:
    """Every H under which simulated series often give such an estimate (Neyman's belt)."""
    estimator = points.estimator
    table = _table(points, estimator.span(points.x.shape[1], points.kind))
    hurst, unit = on_scale_of_h(estimator, points.point, points.stderr)
    low, high = (
        np.column_stack(
            [
                _solve(table, partial(_limit, level=level, side=side), hurst, unit, side)
                for level in estimator.shared.ci_levels
            ]
        )
        for side in (1, -1)
    )
    corrected = np.clip(_solve(table, _median, hurst, unit), low.min(axis=1), high.max(axis=1))
    low, high, corrected = (_on_own_scale(points, H) for H in (low, high, corrected))
    if estimator.method.stderr_widens:
        normal = asymptotic(points)
        least, most = _on_own_scale(points, np.array([0, GRID[-1]]))
        low, high = np.fmin(low, normal.low.clip(least)), np.fmax(high, normal.high.clip(max=most))
    nodes, rows = np.unique(
        np.searchsorted(GRID, hurst).clip(max=_last(table)), return_inverse=True
    )
    failed = np.isnan([table.errors(index) for index in nodes]).mean(axis=1)[rows]
    return Bounds(
        np.minimum(low, points.point[:, None]),
        np.maximum(high, points.point[:, None]),
        {"point_corrected": convert(corrected, *estimator.scales)},
        {"calibration_draws_discarded": failed > 0.01},
    )


@interval_method(
    "sampling",
    basis="the sampling error of the slope over these scales, assuming {model} of that slope",
    objection=_objection,
)
def sampling(points: PointEstimates) -> Bounds:
    """The spread of a slope over fixed scales, on simulated series that have that slope."""
    estimator = points.estimator
    n = estimator.span(points.x.shape[1], points.kind)
    longest = n if estimator.gaps else estimator.longest_scale or n
    table = _table(points, min(n, max(_ENOUGH_BLOCKS * longest, 1024)))
    slope, unit = on_scale_of_h(estimator, points.point, points.stderr)
    top = GRID[_last(table)]
    places = np.interp(_solve(table, _median, slope, unit).clip(max=top), GRID, range(GRID.size))
    levels = np.array(estimator.shared.ci_levels)
    tails = np.concatenate([(1 + levels) / 2, (1 - levels) / 2])

    @cache
    def deviations(index: int) -> Vector:
        errors = table.errors(index)
        return np.array([_quantile(errors, p) for p in tails]) - _median(errors)

    spread = np.array(
        [
            (1 - place % 1) * deviations(int(place)) + place % 1 * deviations(int(np.ceil(place)))
            for place in np.nan_to_num(places)
        ]
    )
    # A standard error falls with the length by itself.
    shrink = unit[:, None] if estimator.is_studentised else np.sqrt(table.n / n)
    low, high = np.hsplit(_on_own_scale(points, slope[:, None] - shrink * spread), 2)
    return Bounds(low, high)


def _table(points: PointEstimates, n: int) -> CalibrationTable:
    if points.table is None:
        return memoised_table(points.estimator, n, points.kind)
    return CalibrationTable(points.estimator, n, points.kind, dict(enumerate(points.table.T)))


def _on_own_scale(points: PointEstimates, hurst: Batch) -> Batch:
    own = points.estimator.method.estimand
    return convert(hurst, Estimand.H, own) if own.is_memory else hurst


def _last(table: CalibrationTable) -> int:
    return (GRID.size if table.exceeds_one else STATIONARY) - 1


def _quantile(errors: Vector, probability: float) -> float:
    """Among the fits that succeeded. A new draw is below the k-th of N with chance k / (N + 1)."""
    count = int(np.count_nonzero(~np.isnan(errors)))
    if count < 2:
        return np.nan
    return float(np.interp(probability * (count + 1) - 1, np.arange(count), errors[:count]))


def _median(errors: Vector) -> float:
    return _quantile(errors, 0.5)


def _limit(errors: Vector, level: float, side: int) -> float:
    """The greatest error (side 1) or the least (-1) that a belt of this level accepts.

    A belt always accepts an error of 0, so that an estimate lies in its own interval. What one
    tail cannot reject, for that reason or because estimates pile up at a bound, the other does.
    """
    errors = np.sort(side * errors)
    opposite = min(_quantile(errors, (1 - level) / 2), 0.0)
    rejected = np.count_nonzero(errors < opposite - _TIE) / (np.isfinite(errors).sum() + 1)
    return side * float(np.maximum(_quantile(errors, level + min(rejected, (1 - level) / 2)), 0))


def _solve(
    table: CalibrationTable, statistic: Statistic, hurst: Vector, unit: Vector, side: int = 0
) -> Vector:
    """The H at which ``H + unit * statistic`` is the estimate, found by walking from the estimate.

    Where estimates pile up at a bound, the least such H (side 1) or the greatest (-1).
    """
    last = _last(table)
    known = np.full(GRID.size, np.nan)

    def excess(index: np.ndarray) -> Vector:
        for new in np.unique(index[np.isnan(known[index])]).tolist():
            known[new] = statistic(table.errors(new))
        return GRID[index] + unit * known[index] - hurst + side * _TIE

    upper = np.searchsorted(GRID, hurst).clip(1, last)
    while (down := (excess(upper - 1) > 0) & (upper > 1)).any():
        upper -= down
    while (up := (excess(upper) < 0) & (upper < last)).any():
        upper += up
    below, above = excess(upper - 1), excess(upper)
    with np.errstate(all="ignore"):
        share = below / (below - above)
    # A quantile meets a pile somewhere between two nodes, so the whole step is accepted.
    share = np.where(abs(above if side > 0 else below) < 2 * _TIE * abs(side), side < 0, share)
    inside = GRID[upper - 1] + share * (GRID[upper] - GRID[upper - 1])
    # Past the grid, errors are taken to be those of its end. No fGn has an H outside 0 to 1.
    least = np.maximum(GRID[0] - below, np.where(hurst > 0, 0, -np.inf))
    most = np.minimum(GRID[last] - above, np.inf if table.exceeds_one else 1)
    return np.select([below > 0, above < 0], [least, most], inside)
