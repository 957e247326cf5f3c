"""What several generators share: white noise, and linear filters over a batch."""

import math
from collections.abc import Sequence

import numpy as np
import scipy

from lrdbench.core.arrays import Batch, Vector
from lrdbench.numerics.compiled import compiled
from lrdbench.numerics.gaussian import (
    Autocovariance,
    draw_coefficients,
    embedding_amplitudes,
    synthesise,
)
from lrdbench.numerics.rows import chunks
from lrdbench.records.registry import Streams

# A recursion has forgotten its start when the start's weight has fallen to this.
_FORGOTTEN = 1e-16
# The slowest decay per step that is waited for: 3.7 million steps.
LEAST_DECAY = 1e-5


def white_noise(rngs: Streams, n: int) -> Batch:
    noise = np.empty((len(rngs), n))
    for rng, row in zip(rngs, noise, strict=True):
        rng.standard_normal(out=row)
    return noise


def settling_steps(decay: float) -> int:
    """How long a recursion whose memory falls as exp(-decay t) takes to forget its start."""
    return math.ceil(-math.log(_FORGOTTEN) / decay)


def arma_filter(x: Batch, phi: Sequence[float], theta: Sequence[float] = ()) -> Batch:
    """y(t) = sum phi(i) y(t-i) + x(t) + sum theta(j) x(t-j), with x and y zero before the start."""
    return _recurse(x, np.array(phi, dtype=np.float64), np.array(theta, dtype=np.float64))


@compiled
def _recurse(x: Batch, phi: Vector, theta: Vector) -> Batch:
    y = np.empty(x.shape)
    for row in range(x.shape[0]):
        for t in range(x.shape[1]):
            value = x[row, t]
            for lag in range(min(theta.size, t)):
                value += theta[lag] * x[row, t - 1 - lag]
            for lag in range(min(phi.size, t)):
                value += phi[lag] * y[row, t - 1 - lag]
            y[row, t] = value
    return y


def filtered_gaussian(
    rngs: Streams,
    autocovariance: Autocovariance,
    n: int,
    *,
    burnin: int,
    phi: Sequence[float],
    theta: Sequence[float] = (),
) -> Batch:
    """An exact Gaussian series passed through an ARMA filter, less its first ``burnin`` values."""
    amplitudes = embedding_amplitudes(autocovariance, burnin + n)
    out = np.empty((len(rngs), n))
    for piece in chunks(len(rngs), burnin + n):
        source = synthesise(draw_coefficients(rngs[piece], amplitudes.size), amplitudes, burnin + n)
        out[piece] = (arma_filter(source, phi, theta) if phi or theta else source)[:, burnin:]
    return out


def fractional_weights(d: float, count: int) -> Vector:
    """The first coefficients of (1 - B)^-d."""
    j = np.arange(1, count)
    return np.concatenate([[1.0], np.cumprod((j - 1 + d) / j)])


def convolve(x: Batch, weights: Vector, *, lead: int = 0) -> Batch:
    """y(t) = sum weights(j) x(t + lead - j), with x zero outside its span."""
    n = x.shape[1]
    size = scipy.fft.next_fast_len(n + weights.size - 1, real=True)
    product = scipy.fft.rfft(x, size, axis=1) * scipy.fft.rfft(weights, size)
    return scipy.fft.irfft(product, size, axis=1)[:, lead : lead + n]
