"""Find isolated outliers, and replace them by what their neighbours predict."""

import numpy as np

from lrdbench.core.arrays import Batch, Mask, Vector
from lrdbench.numerics.compiled import compiled

_ORDER = 6
# In robust standard deviations of the interpolation error.
_THRESHOLD = 4.5
_PASSES = 3


def without_spikes(x: Batch) -> tuple[Batch, Batch]:
    """The repaired series, and the one-step prediction errors of the original."""
    repaired, whiteners = x.copy(), np.zeros((len(x), _ORDER + 1))
    rows = np.arange(len(x))
    for _ in range(2):  # the spikes distort the first autoregression
        whiteners[rows] = _whitening_filters(repaired[rows])
        attempt, changed = x[rows], np.zeros(rows.size, dtype=bool)
        _repair(attempt, whiteners[rows], changed)
        repaired[rows], rows = attempt, rows[changed]
    return repaired, _prediction_errors(x, whiteners)


def _whitening_filters(x: Batch) -> Batch:
    """1, -phi_1, ..., -phi_p of the Yule-Walker autoregression, by Levinson's recursion."""
    centred, n = x - x.mean(axis=1, keepdims=True), x.shape[1]
    covariance = np.column_stack(
        [np.vecdot(centred[:, lag:], centred[:, : n - lag]) for lag in range(_ORDER + 1)]
    )
    weights, error = np.zeros_like(covariance), covariance[:, 0] * (1 + 1e-6) + 1e-12
    weights[:, 0] = 1.0
    for order in range(1, _ORDER + 1):
        reflection = -np.vecdot(weights[:, :order], covariance[:, order:0:-1]) / error
        weights[:, 1 : order + 1] += reflection[:, None] * weights[:, order - 1 :: -1]
        error *= 1 - reflection**2
    return weights


def _prediction_errors(x: Batch, whiteners: Batch) -> Batch:
    errors = np.zeros_like(x)
    for row, whitener in enumerate(whiteners):
        errors[row, _ORDER:] = np.convolve(x[row], whitener, "valid")
    return errors


@compiled
def _repair(series: Batch, whiteners: Batch, changed: Mask) -> None:
    """Replace the spikes of each row in place, and note whether there were any."""
    n, order = series.shape[1], whiteners.shape[1] - 1
    kernel, mirrored, errors = np.empty(2 * order + 1), np.empty(n + 2 * order), np.empty(n)
    for row in range(len(series)):
        x, mean = series[row], 0.0
        # The error of interpolating a value from both sides is the series filtered both ways.
        for lag in range(order + 1):
            product = 0.0
            for j in range(order + 1 - lag):
                product += whiteners[row, j] * whiteners[row, j + lag]
            kernel[order + lag] = kernel[order - lag] = product
        for t in range(n):
            mean += x[t]
        mean /= n
        for t in range(n):
            mirrored[order + t], errors[t] = x[t] - mean, 0.0
        for lag in range(1, order + 1):
            mirrored[order - lag] = x[lag] - mean
            mirrored[order + n - 1 + lag] = x[n - 1 - lag] - mean
        middle = kernel[order]
        for lag in range(kernel.size):
            kernel[lag] /= middle
            weight, shifted = kernel[lag], mirrored[lag:]
            for t in range(n):
                errors[t] += weight * shifted[t]

        limit, found, passes = _THRESHOLD * _robust_spread(errors), True, 0
        while found and passes < _PASSES:
            found, passes = False, passes + 1
            for t in range(n):
                size = errors[t]
                if abs(size) <= limit:
                    continue
                near, high = max(t - order, 0), min(t + order + 1, n)
                while near < high and abs(errors[near]) <= abs(size):
                    near += 1
                if near == high:  # no neighbour is larger
                    x[t] -= size
                    for near in range(max(t - order, 0), high):
                        errors[near] -= size * kernel[order + near - t]
                    found = changed[row] = True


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
