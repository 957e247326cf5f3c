"""The sample autocorrelation."""

import numpy as np
import scipy

from lrdbench.core.arrays import Batch
from lrdbench.numerics.compiled import compiled
from lrdbench.numerics.rows import centred

# Up to about this many lags, a product for each is quicker than two Fourier transforms.
_DIRECT_LAGS = 128


def autocorrelation(x: Batch, max_lag: int, *, floor: float = -np.inf) -> Batch:
    """Lag-k sum over lag-0 sum of each centred row, for k = 0 to ``max_lag``, which is under n.

    A row is 0 from where it first falls below ``floor``, and the columns may then stop early.
    """
    x = centred(x)
    direct = lagged_products(x, min(max_lag, _DIRECT_LAGS), float(floor))
    unfinished = np.flatnonzero(direct[:, -1])
    if max_lag <= _DIRECT_LAGS or (floor > -np.inf and not unfinished.size):
        return direct
    size = scipy.fft.next_fast_len(x.shape[1] + max_lag, real=True)
    rows = unfinished if floor > -np.inf else np.arange(len(x))
    transform = scipy.fft.rfft(x[rows], size, axis=1)
    sums = scipy.fft.irfft(transform.real**2 + transform.imag**2, size, axis=1)[:, : max_lag + 1]
    found = sums / sums[:, :1]
    rho = np.pad(direct, ((0, 0), (0, max_lag - _DIRECT_LAGS)))
    rho[rows] = found * np.logical_and.accumulate(found >= floor, axis=1)
    return rho


@compiled
def lagged_products(x: Batch, max_lag: int, floor: float) -> Batch:
    """`autocorrelation` of rows that are already centred, by a pass over them for every 4 lags."""
    n = x.shape[1]
    rho, padded = np.zeros((len(x), max_lag + 1)), np.zeros(n + max_lag + 4)
    for row in range(len(x)):
        for t in range(n):
            padded[t] = x[row, t]
        squares, sums = 0.0, (0.0, 0.0, 0.0, 0.0)
        for lag in range(max_lag + 1):
            if lag % 4 == 0:
                later, a, b, c, d = padded[lag:], 0.0, 0.0, 0.0, 0.0
                for t in range(n - lag):
                    value = padded[t]
                    a, b = a + value * later[t], b + value * later[t + 1]
                    c, d = c + value * later[t + 2], d + value * later[t + 3]
                sums = a, b, c, d
            total = sums[lag % 4]
            squares = squares if lag else total
            if total < floor * squares:
                break
            rho[row, lag] = total / squares
    return rho
