"""The profiled Whittle likelihood of a power law, and its minimiser."""

import numpy as np

from lrdbench.core.arrays import Batch, Vector

_MAX_STEPS = 100
# Halley's method cubes the error, so a step this short lands within rounding of the minimum.
_LAST_STEP = 1e-5


def local_whittle(
    power: Batch, log_regressor: Vector, low: float, high: float, weights: Vector | None = None
) -> Vector:
    """For each row, the d in [low, high] that minimises ln mean(I e^(2dz)) - 2d mean(z).

    I is ``power`` and z is ``log_regressor``, usually the log frequency; both means take the
    ``weights``, if given. The function is convex. A minimum at a bound is returned as exactly that
    bound; a row without power gives NaN.
    """
    z = 2 * (log_regressor - np.average(log_regressor, weights=weights))
    weights = np.ones(z.size) if weights is None else weights
    moments = np.stack([weights, weights * z, weights * z * z, weights * z * z * z])
    with np.errstate(invalid="ignore", divide="ignore"):
        at_low, at_high = (
            _derivatives(power @ (moments * np.exp(bound * z)).T)[0] for bound in (low, high)
        )
        d = np.where(at_low >= 0, low, np.where(at_high <= 0, high, np.nan))
        rows = np.flatnonzero((at_low < 0) & (at_high > 0))
        d[rows] = low + (high - low) * (at_low / (at_low - at_high))[rows]
        left, right = np.full(rows.size, float(low)), np.full(rows.size, float(high))
        for _ in range(_MAX_STEPS):
            if not rows.size:
                break
            now = d[rows]
            tilted = np.einsum("i,j", now, z)  # quicker than broadcasting
            np.exp(tilted, out=tilted)
            tilted *= power if rows.size == len(power) else power[rows]
            gradient, curvature, third = _derivatives(tilted @ moments.T)
            left, right = np.where(gradient < 0, now, left), np.where(gradient < 0, right, now)
            newton = gradient / curvature
            done = abs(newton) < _LAST_STEP
            halley = now - newton / np.maximum(1 - newton * third / (2 * curvature), 0.5)
            d[rows] = np.where(
                done | ((left < halley) & (halley < right)), halley, (left + right) / 2
            )
            rows, left, right = rows[~done], left[~done], right[~done]
    return np.clip(d, low, high)


def local_whittle_stderr(log_regressor: Vector) -> float:
    """From the Fisher information at this bandwidth; it tends to 1 / (2 sqrt m)."""
    return float(0.5 / np.sqrt(log_regressor.size * log_regressor.var()))


def _derivatives(sums: Batch) -> tuple[Vector, Vector, Vector]:
    """They are the cumulants of z under the weights I e^(dz)."""
    mean, square, cube = sums.T[1:] / sums[:, 0]
    variance = square - mean * mean
    return mean, variance, cube - mean * (3 * variance + mean * mean)
