"""The periodogram."""

import numpy as np
import scipy

from lrdbench.core.arrays import Batch, Vector
from lrdbench.numerics import fourier
from lrdbench.numerics.rounding import zero_if_rounding
from lrdbench.numerics.rows import centred_with_spread

# As a share of the variance.
_FAINT = 1e-12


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
    m = min(m, x.shape[1] // 2)
    if not fourier.suits(x.shape[1]):
        return _by_scipy(x, m)
    power, variance = fourier.lowest_power(x, m)
    # SciPy's rounding error is the smaller, so it decides which ordinates are zero.
    faint = np.flatnonzero(power.min(axis=1, initial=np.inf) <= _FAINT * variance)
    if faint.size:
        power[faint] = _by_scipy(x[faint], m)
    return power


def _by_scipy(x: Batch, m: int) -> Batch:
    x, spread = centred_with_spread(x)
    coefficients = scipy.fft.rfft(x, axis=1)[:, 1 : m + 1]
    power = (coefficients.real**2 + coefficients.imag**2) / x.shape[1]
    return zero_if_rounding(power, spread, power=2)
