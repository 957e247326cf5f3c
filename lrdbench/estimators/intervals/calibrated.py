"""Intervals that hold every H under which the estimate would be unsurprising (Neyman's belt)."""

from typing import NamedTuple

import numpy as np

from lrdbench.core.arrays import Batch, Mask, Vector
from lrdbench.core.estimands import Estimand, Kind, convert
from lrdbench.estimators.configured import Estimator
from lrdbench.estimators.intervals.calibration_table import GRID, make_table, memoised_table
from lrdbench.estimators.intervals.registry import Bounds, Fitted, interval_method
from lrdbench.estimators.registry import Method

__all__ = ["UNEXPLAINED", "calibrated", "make_table"]

UNEXPLAINED = "calibration_no_h_explains_estimate"

# Estimates this close are one value: a search stops near its bound, not on it.
_TIE = 1e-6
# Solutions nearer than this in H are one solution, split by simulation noise.
_LEAST_GAP = 0.02
# Outside the belt of this level there is no corrected point, whatever levels are asked for.
_PLAUSIBLE = 0.95


class _Solutions(NamedTuple):
    """The least and greatest H that fit each estimate (NaN if none does), and if there are gaps."""

    low: Vector
    high: Vector
    split: Mask


def _objection(method: Method) -> str | None:
    if method.estimand.is_memory:
        return None
    return "calibrated intervals are for estimators of H, d or beta"


@interval_method(
    "calibrated", cites="andrews1993", objection=_objection, columns=("point_corrected",)
)
def _calibrated(fitted: Fitted) -> Bounds:
    """Every H under which simulated series give such an estimate."""
    return calibrated(fitted.estimator, fitted.point, fitted.x.shape[1], fitted.kind, fitted.table)


def calibrated(
    estimator: Estimator, points: Vector, n: int, kind: Kind, table: Batch | None
) -> Bounds:
    """``points`` are on the method's own scale; ``table`` is from `make_table`, or None."""
    if table is None:
        table = memoised_table(estimator, n, kind)
    belts = [_belt(table, level) for level in estimator.shared.ci_levels]
    found = [_solve(*belt, points) for belt in belts]
    low, high, split = (np.stack(part, axis=1) for part in zip(*found, strict=True))
    # The ends of the grid stand for the ends of the range of H.
    low[low <= GRID[0]], high[high >= GRID[-1]] = 0.0, 1.0
    tabulated = np.array([np.isfinite(np.diff(lower)).any() for lower, _ in belts])
    corrected, ambiguous, at_end = _median_unbiased(table, points)
    unexplained = np.isnan(low[:, tabulated]).any(axis=1) | (np.isnan(corrected) & ~ambiguous)
    warnings = {
        UNEXPLAINED: unexplained & tabulated.any(),
        "calibration_separate_ranges_of_h_explain_estimate": split.any(axis=1) | ambiguous,
        "point_corrected_at_end_of_range": at_end,
        "calibration_draws_discarded": np.full(points.size, np.isnan(table).mean(0).max() > 0.01),
        "calibration_too_few_draws_for_level": np.full(points.size, not tabulated.all()),
    }
    low, high, corrected = (
        convert(H, Estimand.H, estimator.method.estimand) for H in (low, high, corrected)
    )
    return Bounds(low, high, {"point_corrected": convert(corrected, *estimator.scales)}, warnings)


def _median_unbiased(table: Batch, points: Vector) -> tuple[Vector, Mask, Mask]:
    """The H whose median estimate is the point (Andrews 1993); if it is ambiguous; if it is cut.

    A plausible point beyond every median gets the H of the nearest one. Leaving it out would
    move the median of the rest.
    """
    median = _quantiles(table, 0.5)
    reachable = np.clip(points, np.fmin.reduce(median), np.fmax.reduce(median))
    low, high, split = _solve(median - _TIE, median + _TIE, reachable)
    plausible = np.isfinite(_solve(*_belt(table, _PLAUSIBLE), points).low)
    kept = plausible & ~split
    return np.where(kept, (low + high) / 2, np.nan), plausible & split, kept & (reachable != points)


def _quantiles(table: Batch, probability: float) -> Vector:
    """Among the fits that succeeded at each H; NaN where they are too few to reach this tail."""
    counts = np.isfinite(table).sum(axis=0)
    # A new draw falls below the k-th of N with probability k / (N + 1).
    rank = probability * (counts + 1) - 1
    below = np.clip(rank.astype(int), 0, len(table) - 2)
    lower, upper = np.take_along_axis(table, np.stack([below, below + 1]), axis=0)
    reached = (rank >= 0) & (rank < counts - 1)
    return np.where(reached, lower + (rank - below) * (upper - lower), np.nan)


def _belt(table: Batch, level: float) -> tuple[Vector, Vector]:
    """The limits of the central estimates at each H."""
    lower, upper = _quantiles(table, (1 - level) / 2), _quantiles(table, (1 + level) / 2)
    least, most = np.fmin.reduce(table, axis=None), np.fmax.reduce(table, axis=None)
    return -_through_pile(-lower, -least) - _TIE, _through_pile(upper, most) + _TIE


def _through_pile(curve: Vector, ceiling: float) -> Vector:
    """Carry a quantile on past the bound at which estimates pile up.

    It meets the bound between two grid points. A chord would cut that corner, and so reject the
    whole pile at values of H where it is common.
    """
    piled = curve >= ceiling - _TIE
    carried = curve.copy()
    for here in np.flatnonzero(piled).tolist():
        for near, far in ((here - 1, here - 2), (here + 1, here + 2)):
            if 0 <= far < curve.size and not piled[near]:
                slope = (curve[near] - curve[far]) / (GRID[near] - GRID[far])
                carried[here] = np.fmax(
                    carried[here], curve[near] + slope * (GRID[here] - GRID[near])
                )
    return carried


def _solve(lower: Vector, upper: Vector, points: Vector) -> _Solutions:
    """Where lower(H) <= point <= upper(H), for curves that are straight between grid points."""
    start, stop = np.zeros((points.size, GRID.size - 1)), np.ones((points.size, GRID.size - 1))
    with np.errstate(all="ignore"):
        for margin in (points[:, None] - lower, upper - points[:, None]):
            left, right = margin[:, :-1], margin[:, 1:]
            crossing = left / (left - right)
            start = np.maximum(start, np.where(left >= 0, 0.0, crossing))
            stop = np.minimum(stop, np.where(right >= 0, 1.0, crossing))
            start[(left < 0) & (right < 0)] = np.nan
    start, stop = (
        np.where(start <= stop, GRID[:-1] + share * np.diff(GRID), np.nan)
        for share in (start, stop)
    )
    low, high = np.fmin.reduce(start, axis=1), np.fmax.reduce(stop, axis=1)
    return _Solutions(low, high, high - low - np.nansum(stop - start, axis=1) > _LEAST_GAP)
