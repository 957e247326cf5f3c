"""ARFIMA(p,d,q) with p, q at most 1, by the approximate likelihood of Haslett and Raftery (1989).

For each d the series is reduced to the innovations of fractional noise, and the ARMA part is
fitted to those by conditional least squares. It is the method of R's fracdiff.
"""

import math

import numpy as np

from lrdbench.core.arrays import Batch, Vector
from lrdbench.numerics.compiled import compiled

# Further back than this, the past enters a prediction only through its mean.
_LAGS = 100
# The values of d that the search starts from. fracdiff has only the first.
PERSISTENT = np.array([1e-5, 0.1, 0.2, 0.3, 0.4, 0.47, 0.499])
EITHER_SIGN = np.append([-0.499, -0.4, -0.3, -0.2, -0.1], PERSISTENT)
_MAX_PARABOLAS = 6
_MAX_STEPS = 50
_LAST_STEP = 2e-4
# In deviance. Where φ and θ nearly cancel, the search would creep along a ridge.
_LAST_GAIN = 1e-3


@compiled
def arma_part_by_aic(x: Batch, grid: Vector) -> Batch:
    """(φ, θ) of each row's (1 - φB)(1 - B)^d x = (1 - θB)ε, with 0 for a term that AIC drops."""
    chosen = np.zeros((len(x), 2))
    for row in range(len(x)):
        # A model's number is p + 2 q.
        deviances, found = np.empty((4, grid.size)), np.zeros((4, grid.size, 2))
        for at in range(grid.size):
            y, log_determinant = _innovations(x[row], grid[at])
            for model in range(4):
                found[model, at] = found[model, max(at - 1, 0)]
                variance = _fit_arma(y, model % 2, model // 2, found[model, at])
                deviances[model, at] = y.size * np.log(variance) + log_determinant
        least = np.inf
        for model in range(4):
            p, q, coefficients = model % 2, model // 2, found[model, np.argmin(deviances[model])]
            aic = _refine(x[row], p, q, grid, deviances[model], coefficients) + 2 * (p + q)
            if aic < least:
                least, chosen[row] = aic, coefficients
    return chosen


@compiled
def _refine(
    x: Vector, p: int, q: int, grid: Vector, on_grid: Vector, coefficients: Vector
) -> float:
    """The least deviance over d, by parabolas through the best point and its neighbours.

    ``coefficients`` are those at the best point of the grid, and become those at the optimum.
    """
    d, deviance = list(grid), list(on_grid)
    best = int(np.argmin(on_grid))
    for _ in range(_MAX_PARABOLAS):
        at = min(max(best, 1), len(d) - 2)
        left = (deviance[at] - deviance[at - 1]) / (d[at] - d[at - 1])
        right = (deviance[at + 1] - deviance[at]) / (d[at + 1] - d[at])
        vertex = (d[at - 1] + d[at] - left * (d[at + 1] - d[at - 1]) / (right - left)) / 2
        if not (right > left and d[0] < vertex < d[-1] and abs(vertex - d[best]) > _LAST_STEP):
            break
        y, log_determinant = _innovations(x, vertex)
        trial = coefficients.copy()
        value = y.size * np.log(_fit_arma(y, p, q, trial)) + log_determinant
        place = at + (vertex > d[at])
        if value < deviance[best]:
            best, coefficients[:] = place, trial
        elif place <= best:
            best += 1
        d.insert(place, vertex)
        deviance.insert(place, value)
    return deviance[best]


@compiled
def _innovations(x: Vector, d: float) -> tuple[Vector, float]:
    """Standardised prediction errors about the estimated mean, and the log of their variances."""
    n, head = x.size, min(x.size, _LAGS)
    # The prediction errors of the series, and of a series of ones.
    errors, of_ones = x.copy(), np.ones(n)
    variance = math.exp(math.lgamma(1 - 2 * d) - 2 * math.lgamma(1 - d))
    log_determinant, weights = 0.0, np.zeros(_LAGS)
    for t in range(head):
        if t:  # Durbin and Levinson's recursion
            partial = d / (t - d)
            weights[: t - 1] -= partial * weights[: t - 1][::-1]
            weights[t - 1] = partial
            variance *= 1 - partial * partial
        errors[t] = (x[t] - (weights[:t] * x[:t][::-1]).sum()) / math.sqrt(variance)
        of_ones[t] = (1 - weights[:t].sum()) / math.sqrt(variance)
        log_determinant += math.log(variance)

    weight = d
    for lag in range(1, _LAGS + 1 if n > _LAGS else 0):
        weight *= (lag - 1 - d) / lag if lag > 1 else 1.0
        weights[lag - 1] = weight
        later, earlier = errors[_LAGS:], x[_LAGS - lag : n - lag]
        for t in range(later.size):
            later[t] -= weight * earlier[t]
    of_ones[head:] -= weights.sum()
    remote_sum = 0.0
    for t in range(_LAGS + 1, n):
        remote_sum += x[t - _LAGS - 1]
        remote_weight = _LAGS * weight * (1 - (_LAGS / (t + 1)) ** d) / d
        errors[t] -= remote_weight * remote_sum / (t - _LAGS)
        of_ones[t] -= remote_weight
    errors -= (errors * of_ones).sum() / (of_ones * of_ones).sum() * of_ones
    return errors - errors.mean(), log_determinant


@compiled
def _fit_arma(y: Vector, p: int, q: int, coefficients: Vector) -> float:
    """Improve (φ, θ) in place by Gauss-Newton steps, and return the variance of the residuals."""
    squares, step_ar, step_ma = _gauss_newton(y, p, q, coefficients[0], coefficients[1])
    for _ in range(_MAX_STEPS):
        if not max(abs(step_ar), abs(step_ma)) > _LAST_STEP:
            break
        ar, ma = coefficients[0] + step_ar, coefficients[1] + step_ma
        trial = _gauss_newton(y, p, q, ar, ma)
        if abs(ma) < 1 and trial[0] < squares:
            gain = y.size * (1 - trial[0] / squares)
            coefficients[0], coefficients[1] = ar, ma
            squares, step_ar, step_ma = trial
            if gain < _LAST_GAIN:
                break
        else:
            step_ar, step_ma = step_ar / 4, step_ma / 4
    return squares / (y.size - 1)


@compiled
def _gauss_newton(y: Vector, p: int, q: int, ar: float, ma: float) -> tuple[float, float, float]:
    """The sum of squared residuals, and the step in φ and in θ."""
    residual = by_ar = by_ma = squares = aa = am = mm = ra = rm = 0.0
    for t in range(1, y.size):
        by_ar, by_ma = ma * by_ar - p * y[t - 1], ma * by_ma + q * residual
        residual = y[t] - ar * y[t - 1] + ma * residual
        squares += residual * residual
        aa, am, mm = aa + by_ar * by_ar, am + by_ar * by_ma, mm + by_ma * by_ma
        ra, rm = ra + residual * by_ar, rm + residual * by_ma
    # Where φ = θ the two cancel, and without a ridge the step would be unbounded.
    aa, mm = aa + 1e-4 * squares, mm + 1e-4 * squares
    determinant = aa * mm - am * am
    return squares, (am * rm - mm * ra) / determinant, (am * ra - aa * rm) / determinant
