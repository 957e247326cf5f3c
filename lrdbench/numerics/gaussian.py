"""Exact simulation of stationary Gaussian series, by circulant embedding (Davies and Harte)."""

from collections.abc import Callable, Sequence
from typing import Literal

import numpy as np
import scipy

from lrdbench.core.arrays import Batch, Vector

Autocovariance = Callable[[int], Vector]  # the number of lags -> gamma(0), gamma(1), ...
MemoryModel = Literal["fgn", "arfima"]

_SERIES_FROM_LAG = 32
_MAX_DOUBLINGS = 12


def fgn_autocovariance(H: float, lags: int) -> Vector:
    """Of unit-variance fractional Gaussian noise, at lags 0 to ``lags - 1``."""
    a = 2 * H
    k = np.arange(lags, dtype=np.float64)
    near, far = k[:_SERIES_FROM_LAG], k[_SERIES_FROM_LAG:]
    direct = 0.5 * ((near + 1) ** a - 2 * near**a + np.abs(near - 1) ** a)
    # The second difference cancels to rounding noise at long lags; its binomial series does not.
    steps = np.arange(10)
    binomials = np.cumprod((a - steps) / (steps + 1))[1::2]
    return np.concatenate([direct, far ** (a - 2) * np.polyval(binomials[::-1], 1 / far**2)])


def arfima_autocovariance(d: float, lags: int) -> Vector:
    """Of ARFIMA(0,d,0) with unit innovations, at lags 0 to ``lags - 1``."""
    k = np.arange(1, lags)
    variance = scipy.special.gamma(1 - 2 * d) / scipy.special.gamma(1 - d) ** 2
    return variance * np.concatenate([[1.0], np.cumprod((k - 1 + d) / (k - d))])


def memory_autocovariance(model: MemoryModel, H: float, lags: int) -> Vector:
    """Of fGn, or of ARFIMA(0,d,0) with d = H - 1/2."""
    return fgn_autocovariance(H, lags) if model == "fgn" else arfima_autocovariance(H - 0.5, lags)


def embedding_amplitudes(autocovariance: Autocovariance, n: int) -> Vector:
    """Standard deviations of the Fourier coefficients of a circulant that holds n samples."""
    half = scipy.fft.next_fast_len(max(n, 2), real=True)
    for _ in range(_MAX_DOUBLINGS):
        eigenvalues = scipy.fft.dct(autocovariance(half + 1), type=1)
        if eigenvalues.min() >= -1e-13 * eigenvalues.max():
            variances = np.maximum(eigenvalues, 0) * half
            variances[[0, -1]] *= 2
            return np.sqrt(variances)
        half *= 2
    raise ValueError("this autocovariance has no circulant embedding of a workable size")


def draw_coefficients(rngs: Sequence[np.random.Generator], size: int) -> np.ndarray:
    """Complex standard normals, a row from each generator."""
    coefficients = np.empty((len(rngs), size), dtype=np.complex128)
    for rng, row in zip(rngs, coefficients.view(np.float64), strict=True):
        rng.standard_normal(out=row)
    return coefficients


def synthesise(coefficients: np.ndarray, amplitudes: Vector, n: int) -> Batch:
    return np.ascontiguousarray(scipy.fft.irfft(coefficients * amplitudes, axis=1)[:, :n])


def stationary_gaussian(
    rngs: Sequence[np.random.Generator], autocovariance: Autocovariance, n: int
) -> Batch:
    """One exact draw of length n from each generator."""
    amplitudes = embedding_amplitudes(autocovariance, n)
    return synthesise(draw_coefficients(rngs, amplitudes.size), amplitudes, n)
