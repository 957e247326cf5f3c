"""Newton's method inside a box, for a few parameters and many rows at once."""

from collections.abc import Callable, Sequence

import numpy as np

from lrdbench.core.arrays import Batch, Mask, Vector
from lrdbench.estimators.kernels.products import matvec, vecmat

# (parameters, the indices of their rows) -> values, gradients and Hessians
Derivatives = Callable[[Batch, np.ndarray], tuple[Vector, Batch, np.ndarray]]

_MAX_EVALUATIONS = 200
# The method squares the error, so a step this short lands within rounding of the minimum.
_LAST_STEP = 1e-8
_ROUNDING = 1e-13
_LEAST_CURVATURE = 1e-10


def newton(
    derivatives: Derivatives, starts: Sequence[Batch], low: Vector, high: Vector, longest: Vector
) -> tuple[Batch, Vector, Mask]:
    """For each row: the best minimum from any start, its value, and whether the search settled.

    ``longest`` limits one step in each parameter. Values should be of order 1.
    """
    at, count = np.concatenate(starts), len(starts[0])
    rows = np.arange(len(at))
    value, gradient, hessian = derivatives(at, rows % count)
    step = np.zeros_like(at)
    rows = moved = rows[np.isfinite(value)]
    for _ in range(_MAX_EVALUATIONS):
        step[moved] = _step(at[moved], gradient[moved], hessian[moved], low, high)
        step[moved] /= np.maximum(1, abs(step[moved] / longest).max(axis=1, keepdims=True))
        trial = np.clip(at[rows] + step[rows], low, high)
        done = abs(step[rows]).max(axis=1) < _LAST_STEP
        at[rows[done]] = trial[done]
        rows, trial = rows[~done], trial[~done]
        if not rows.size:
            break
        found = derivatives(trial, rows % count)
        better = found[0] <= value[rows] + _ROUNDING
        moved = rows[better]
        for kept, new in zip((at, value, gradient, hessian), (trial, *found), strict=True):
            kept[moved] = new[better]
        step[rows[~better]] /= 4
    at[~np.isfinite(value)] = np.nan
    # Searches that end at one minimum tie, whatever their rounding, and the first of them wins.
    values = np.fmin(value, np.inf).reshape(len(starts), count)
    best = (values <= values.min(axis=0) + 100 * _ROUNDING).argmax(axis=0) * count + np.arange(
        count
    )
    return at[best], value[best], ~np.isin(best, rows)


def _step(at: Batch, gradient: Batch, hessian: np.ndarray, low: Vector, high: Vector) -> Batch:
    """Parameters that press against a bound stay there; the others take the step without them."""
    held = ((at <= low) & (gradient > 0)) | ((at >= high) & (gradient < 0))
    step = _free_step(gradient, hessian, held)
    leaving = ((at <= low) & (step < 0)) | ((at >= high) & (step > 0))
    again = np.flatnonzero((leaving & ~held).any(axis=1))
    if again.size:
        step[again] = _free_step(gradient[again], hessian[again], (held | leaving)[again])
    return step


def _free_step(gradient: Batch, hessian: np.ndarray, held: Mask) -> Batch:
    reduced = np.where(held[:, :, None] | held[:, None, :], np.eye(held.shape[1]), hessian)
    curvatures, axes = np.linalg.eigh(reduced)
    # Where the function curves downwards, the plain step would climb to a saddle.
    along = vecmat(gradient * ~held, axes) / np.maximum(abs(curvatures), _LEAST_CURVATURE)
    return -matvec(axes, along) * ~held
