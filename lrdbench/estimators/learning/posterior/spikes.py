"""Find isolated outliers, and replace them by what their neighbours predict."""

import numpy as np

from lrdbench.core.arrays import Batch, Vector
from lrdbench.numerics.compiled import compiled

_ORDER = 6
# In robust standard deviations of the interpolation error.
_THRESHOLD = 4.5
_PASSES = 3


@compiled
def without_spikes(x: Batch) -> tuple[Batch, Batch]:
    """The repaired series, and the one-step prediction errors of the original."""
    rows, n = x.shape
    repaired, shocks = x.copy(), np.zeros((rows, n))
    for row in range(rows):
        for _ in range(2):  # the spikes distort the first autoregression
            whitener = _whitening_filter(repaired[row])
            repaired[row] = x[row]
            if not _repair(repaired[row], whitener):
                break
        out = shocks[row, _ORDER:]
        for lag in range(_ORDER + 1):
            weight, past = whitener[lag], x[row, _ORDER - lag :]
            for t in range(out.size):
                out[t] += weight * past[t]
    return repaired, shocks


@compiled
def _whitening_filter(x: Vector) -> Vector:
    """1, -phi_1, ..., -phi_p of the Yule-Walker autoregression, by Levinson's recursion."""
    centred = x - x.mean()
    covariance = np.zeros(_ORDER + 1)
    for lag in range(_ORDER + 1):
        later, total = centred[lag:], 0.0
        for t in range(later.size):
            total += later[t] * centred[t]
        covariance[lag] = total
    weights, error = np.zeros(_ORDER + 1), covariance[0] * (1 + 1e-6) + 1e-12
    weights[0] = 1.0
    for order in range(1, _ORDER + 1):
        reflection = 0.0
        for lag in range(order):
            reflection -= weights[lag] * covariance[order - lag] / error
        before = weights.copy()
        for lag in range(1, order + 1):
            weights[lag] += reflection * before[order - lag]
        error *= 1 - reflection**2
    return weights


@compiled
def _repair(x: Vector, whitener: Vector) -> bool:
    """Replace the spikes of x in place, and return whether there were any."""
    n = x.size
    # The error of interpolating a value from both sides is the series filtered both ways.
    kernel = np.zeros(2 * _ORDER + 1)
    for i in range(_ORDER + 1):
        for j in range(_ORDER + 1):
            kernel[_ORDER + i - j] += whitener[i] * whitener[j]
    kernel /= kernel[_ORDER]
    mirrored, mean = np.empty(n + 2 * _ORDER), x.mean()
    for t in range(n):
        mirrored[_ORDER + t] = x[t] - mean
    for lag in range(1, _ORDER + 1):
        mirrored[_ORDER - lag] = x[lag] - mean
        mirrored[_ORDER + n - 1 + lag] = x[n - 1 - lag] - mean
    errors = np.zeros(n)
    for lag in range(kernel.size):
        weight, shifted = kernel[lag], mirrored[lag:]
        for t in range(n):
            errors[t] += weight * shifted[t]

    limit, changed = _THRESHOLD * _robust_spread(errors), False
    for _ in range(_PASSES):
        found = False
        for t in range(n):
            if abs(errors[t]) <= limit:
                continue
            low, high, size = max(t - _ORDER, 0), min(t + _ORDER + 1, n), errors[t]
            if abs(size) >= np.abs(errors[low:high]).max():
                x[t] -= size
                for near in range(low, high):
                    errors[near] -= size * kernel[_ORDER + near - t]
                found = changed = True
        if not found:
            break
    return changed


@compiled
def _robust_spread(errors: Vector) -> float:
    """The root mean square, with each value clipped at 2.5 times the result."""
    total = 0.0
    for t in range(errors.size):
        total += abs(errors[t])
    variance = (1.25 * total / errors.size) ** 2
    for _ in range(3):
        cap, total = 6.25 * variance, 0.0
        for t in range(errors.size):
            square = errors[t] * errors[t]
            total += square if square < cap else cap
        variance = total / errors.size / 0.978  # clipping keeps 97.8% of a normal variance
    return np.sqrt(variance)
