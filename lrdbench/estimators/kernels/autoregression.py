"""Autoregressions fitted to a batch, and how well their spectra match its periodogram."""

from collections.abc import Iterator

import numpy as np

from lrdbench.core.arrays import Batch, Vector
from lrdbench.estimators.kernels.autocorrelation import lagged_products
from lrdbench.numerics.compiled import compiled
from lrdbench.numerics.rows import centred_with_spread
from lrdbench.numerics.spectra import fourier_frequencies


def whitening_filters(x: Batch, max_order: int) -> Iterator[Batch]:
    """(1, -phi) over the innovations' sd, of Yule-Walker fits of order 0 up (Levinson-Durbin)."""
    x, spread = centred_with_spread(x)
    rho = lagged_products(x, max_order, -np.inf)
    phi, unexplained = np.empty((len(x), 0)), np.ones((len(x), 1))
    for order in range(max_order + 1):
        if order:
            predicted = np.vecdot(phi, rho[:, order - 1 : 0 : -1])
            partial = (rho[:, order] - predicted)[:, None] / unexplained
            phi = np.hstack([phi - partial * phi[:, ::-1], partial])
            unexplained = unexplained * (1 - partial**2)
        yield np.insert(-phi, 0, 1, axis=1) / (np.sqrt(unexplained) * spread[:, None])


def whittle_deviance(power: Batch, taps: Batch, n: int) -> Vector:
    """2 sum(ln f + I / f), where f is the spectrum that ``taps`` whitens."""
    frequencies = fourier_frequencies(n, power.shape[1])
    return _deviance(power, taps, np.cos(frequencies), np.sin(frequencies))


@compiled
def _deviance(power: Batch, taps: Batch, cosine: Vector, sine: Vector) -> Vector:
    out, m = np.empty(len(taps)), cosine.size
    real, imaginary = np.empty(m), np.empty(m)
    for row in range(len(taps)):
        real[:], imaginary[:] = 1.0, 0.0
        for tap in taps[row, 1:] / taps[row, 0]:  # Horner's rule
            for j in range(m):
                a, b = real[j], imaginary[j]
                real[j], imaginary[j] = (
                    a * cosine[j] - b * sine[j] + tap,
                    a * sine[j] + b * cosine[j],
                )
        precision = taps[row, 0] ** 2
        whitened, logs, product = 0.0, m * np.log(precision), 1.0
        for j in range(m):
            gain = real[j] ** 2 + imaginary[j] ** 2
            whitened += power[row, j] * gain
            product *= gain
            if not 1e-100 < product < 1e100:  # a logarithm costs far more than a product
                logs, product = logs + np.log(product), 1.0
        out[row] = 2 * (precision * whitened - logs - np.log(product))
    return out
