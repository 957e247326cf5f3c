"""The periodogram."""

import numpy as np
import scipy

from lrdbench.core.arrays import Batch, Vector
from lrdbench.numerics.rounding import root_mean_square, zero_if_rounding
from lrdbench.numerics.rows import centred


def fourier_frequencies(n: int, m: int) -> Vector:
    """2 pi j / n for j = 1 to m."""
    return 2 * np.pi / n * np.arange(1, m + 1)


def difference_gain(frequencies: Vector) -> Vector:
    """|1 - exp(i lambda)|: ARFIMA(0,d,0) has a spectrum proportional to its power -2d."""
    return 2 * np.sin(frequencies / 2)


def periodogram(x: Batch, m: int) -> Batch:
    """|DFT|^2 / n of each centred row at the first m Fourier frequencies; no factor of 2 pi.

    An ordinate that is only rounding error is exactly 0.
    """
    x = centred(x)
    transform = scipy.fft.rfft(x, axis=1)[:, 1 : m + 1]
    power = (transform.real**2 + transform.imag**2) / x.shape[1]
    return zero_if_rounding(power, root_mean_square(x), power=2)
