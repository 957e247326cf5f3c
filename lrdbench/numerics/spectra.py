"""The periodogram."""

import numpy as np
import scipy

from lrdbench.core.arrays import Batch, Vector
from lrdbench.numerics.compiled import compiled
from lrdbench.numerics.rounding import zero_if_rounding
from lrdbench.numerics.rows import centred_with_spread


def fourier_frequencies(n: int, m: int) -> Vector:
    """2 pi j / n for j = 1 to m."""
    return 2 * np.pi / n * np.arange(1, m + 1, dtype=np.float64)


def difference_gain(frequencies: Vector) -> Vector:
    """|1 - exp(i lambda)|: ARFIMA(0,d,0) has a spectrum proportional to its power -2d."""
    return 2 * np.sin(frequencies / 2)


def periodogram(x: Batch, m: int) -> Batch:
    """|DFT|^2 / n of each centred row at the first m Fourier frequencies; no factor of 2 pi.

    An ordinate that is only rounding error is exactly 0.
    """
    x, spread = centred_with_spread(x)
    power = _power(scipy.fft.rfft(x, axis=1), min(m, x.shape[1] // 2), x.shape[1])
    return zero_if_rounding(power, spread, power=2)


@compiled
def _power(transform: np.ndarray, m: int, n: int) -> Batch:
    power = np.empty((len(transform), m))
    for row in range(len(transform)):
        for j in range(m):
            coefficient = transform[row, j + 1]
            power[row, j] = (coefficient.real**2 + coefficient.imag**2) / n
    return power
