"""The Cramér-Rao bound on the variance of an unbiased estimate of H."""

from functools import lru_cache

import numpy as np

from lrdbench.core.arrays import Batch
from lrdbench.numerics.gaussian import MemoryModel, memory_autocovariance
from lrdbench.numerics.toeplitz import durbin_levinson

_LONGEST_EXACT = 2048


@lru_cache(maxsize=4096)
def cramer_rao_variance(model: MemoryModel, H: float, n: int) -> float:
    """For n samples of fGn, or of ARFIMA(0,d,0) with d = H - 1/2, whose variance is unknown.

    It is the same whether or not the mean is known, and does not apply to ARFIMA with AR or MA
    terms. The Fisher information is exact up to n = 2048. Beyond, it follows the Fisher-Hartwig
    form a n + b log(n)^2 + c log(n) + e through four exact values, which holds to 1 part in
    10,000 for H from 0.1 to 0.99.
    """
    traces = _traces(model, H, min(n, _LONGEST_EXACT))
    if n <= _LONGEST_EXACT:
        first, second = traces[-1]
    else:
        lengths = _LONGEST_EXACT // np.array([8, 4, 2, 1])
        growth = np.linalg.solve(_growth_terms(lengths), traces[lengths - 1])
        first, second = _growth_terms(np.array(n)) @ growth
    return float(2 / (second - first**2 / n))


def _growth_terms(n: np.ndarray) -> np.ndarray:
    return np.stack([n, np.log(n) ** 2, np.log(n), np.ones_like(n)], axis=-1)


def _traces(model: MemoryModel, H: float, n: int) -> Batch:
    """tr(M) and tr(M^2) at each length up to n, where M = inverse(S) dS/dH for the covariance S.

    They are the derivatives of log det(S + t dS/dH) in t, which need no matrix.
    """
    step = min(5e-4 * min(H + 0.05, 1 - H), H / 2)
    below, at, above = (memory_autocovariance(model, H + t, n) for t in (-step, 0.0, step))
    change = (above - below) / 2
    variances = durbin_levinson(at)[1]
    up, down = (np.log(durbin_levinson(at + t * change)[1] / variances) for t in (1, -1))
    return np.cumsum([(up - down) / (2 * step), -(up + down) / step**2], axis=1).T
