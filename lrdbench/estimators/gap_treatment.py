"""Choose how an estimator meets a series' gaps: by its form for gaps, closed up, or not at all.

fGn with the series' own H is simulated, and fitted with and without such gaps.
"""

from dataclasses import replace

import numpy as np

from lrdbench.core.arrays import Vector
from lrdbench.core.estimands import Kind
from lrdbench.core.times import Times
from lrdbench.estimators.configured import Estimator
from lrdbench.estimators.gaps import Gaps, closed_up, in_order, on_grid
from lrdbench.estimators.intervals.calibration_table import memoised_table
from lrdbench.estimators.methods.likelihood_whittle import fgn_with_gaps
from lrdbench.estimators.methods.local_whittle import robinson
from lrdbench.estimators.registry import Unfittable

_MOST_SHIFT = 0.03
# A form for gaps gives way to closing up if its mean squared error is this many times as large.
_MOST_EXTRA_ERROR = 2.0
# A quantity other than H has no model to simulate, so gaps may part only this share of neighbours.
_MOST_PARTED = 0.1
_SHORTEST = 16
_STEP_TOLERANCE = 0.1


def treated(
    estimator: Estimator, series: Vector, times: Times | None, kind: Kind
) -> tuple[Estimator, Vector, bool]:
    """The estimator for these gaps, the series without them, and whether times were rounded.

    Raises `Unfittable` if the gaps would move its answer.
    """
    present, times = in_order(series, times)
    if present.size < 3 or not 0 < np.ptp(present) < np.inf:
        return estimator, present, False  # the fit fails, and says why
    values, observed, rounded, step = on_grid(present, times)
    rate = estimator.duration_rate if times.unit in ("date", "s") else None
    if rate and abs(step * rate - 1) > _STEP_TOLERANCE:
        raise Unfittable(
            f"gaps: these times are fitted on a grid of {step:.4g} s, and durations were counted "
            f"in steps of {1 / rate:.4g} s; give the scales as numbers of the grid's steps"
        )
    if estimator.takes_times:
        gaps = Gaps(observed[kind is Kind.PATH :], times=times.values.astype(float))
        return replace(estimator, gaps=gaps), present, False
    values, observed = closed_up(values, observed, kind)
    if observed.all():
        return estimator, values, rounded
    return replace(estimator, gaps=_best(estimator, values, Gaps(observed), kind)), values, rounded


def _best(estimator: Estimator, values: Vector, gaps: Gaps, kind: Kind) -> Gaps:
    method, closed = estimator.method, replace(gaps, closed=True)
    has_form = method.has_gap_form(estimator.params, values.size)
    if has_form and method.models_gaps:
        return gaps
    if not (method.estimand.is_memory or method.estimand.order is not None):
        if gaps.count > _MOST_PARTED * values.size:
            raise Unfittable(
                f"gaps: gaps part over {_MOST_PARTED:.0%} of the neighbouring values, and "
                f"{method.name} cannot allow for that"
            )
        return closed
    hurst = _pilot(np.diff(values) if kind is Kind.PATH else values, gaps)
    n = gaps.observed.size + (kind is Kind.PATH)
    whole = memoised_table(estimator, n, kind).few_estimates(hurst)
    shifts, errors = [], {}
    for each, allowance in ((gaps, _MOST_EXTRA_ERROR), (closed, 1))[not has_form :]:
        found = memoised_table(replace(estimator, gaps=each), n, kind).few_estimates(hurst)
        if (both := np.isfinite(found - whole)).any():
            shifts.append(float(np.mean((found - whole)[both])))
            if abs(shifts[-1]) <= _MOST_SHIFT:
                errors[each] = (shifts[-1] ** 2 + found[both].var()) / allowance
    if shifts and not errors:
        raise Unfittable(
            f"gaps: gaps like these move the H of {method.name} by "
            f"{min(shifts, key=abs):+.3f}, and the limit is {_MOST_SHIFT}; WhittleFGN fits the "
            "values at their true times"
        )
    # With no simulated estimate at all the series is too short, and its own fit will say so.
    return min(errors, key=errors.__getitem__, default=closed)


@np.errstate(all="ignore")
def _pilot(noise: Vector, gaps: Gaps) -> float:
    """The series' H, roughly, so that similar series share a simulation."""
    if noise.size < _SHORTEST:
        return 0.5
    if robinson(noise[None]).point[0] > 0.8 and noise.size > 8 * _SHORTEST:
        return 1.5
    hurst = np.nan_to_num(fgn_with_gaps(gaps.opened(noise[None])).point[0], nan=0.5)
    return float(np.clip(round(20 * hurst) / 20, 0.1, 0.95))
