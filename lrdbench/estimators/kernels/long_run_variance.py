"""The Bartlett estimate of the long-run variance, and rules for its number of lags."""

import numpy as np
from numpy.typing import NDArray

from lrdbench.core.arrays import Batch, Vector
from lrdbench.estimators.kernels.autocorrelation import autocorrelation
from lrdbench.numerics.compiled import compiled

Lags = NDArray[np.int64]


def andrews_lags(x: Batch) -> Lags:
    """Andrews's (1991) rule, which takes each row for an AR(1); at most n / 2."""
    n, r = x.shape[1], autocorrelation(x, 1)[:, 1]
    return _whole((1.5 * n) ** (1 / 3) * abs(2 * r / (1 - r * r)) ** (2 / 3), n // 2)


def hobijn_lags(x: Batch) -> Lags:
    """Newey and West's rule as Hobijn, Franses and Ooms (2004) apply it; at most n - 1."""
    n = x.shape[1]
    rho = autocorrelation(x, int(n ** (2 / 9)))[:, 1:]
    ratio = 2 * rho @ np.arange(1, rho.shape[1] + 1) / (1 + 2 * rho.sum(axis=1))
    return _whole(1.1447 * (n * ratio**2) ** (1 / 3), n - 1)


def _whole(lags: Vector, most: int) -> Lags:
    return np.fmin(lags, most).astype(np.int64)


@compiled
def bartlett_variance(path: Batch, lags: Lags) -> Vector:
    """g₀ + 2 Σ (1 - j / (q + 1)) gⱼ, from each row's n + 1 partial sums and its own q.

    That is the mean square of the sums over all windows of q + 1 points, those that overhang an
    end included, so its cost does not grow with q.
    """
    n, variance = path.shape[1] - 1, np.empty(len(path))
    for row in range(len(path)):
        sums, width, total = path[row], lags[row] + 1, 0.0
        for end in range(1, n + width):
            total += (sums[min(end, n)] - sums[max(end - width, 0)]) ** 2
        variance[row] = total / (n * width)
    return variance
