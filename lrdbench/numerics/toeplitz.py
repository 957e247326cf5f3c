"""Determinants and quadratic forms of the covariance matrix of a stationary series."""

import numpy as np
import scipy

from lrdbench.core.arrays import Batch, Vector
from lrdbench.numerics.compiled import compiled


@compiled
def durbin_levinson(autocovariance: Vector) -> tuple[Vector, Vector]:
    """The prediction-error filter of the last sample, and the error variance of each sample.

    The variances multiply to the determinant.
    """
    n = autocovariance.size
    # The filter is kept in both directions, so that every loop runs forwards and vectorises.
    forwards, backwards, variances = np.zeros(n), np.zeros(n), np.empty(n)
    forwards[0] = backwards[n - 1] = 1.0
    variances[0] = autocovariance[0]
    for t in range(1, n):
        mirrored = backwards[n - 1 - t :]
        unexplained = 0.0
        for k in range(t + 1):
            unexplained += mirrored[k] * autocovariance[k]
        reflection = unexplained / variances[t - 1]
        for k in range(t + 1):
            ahead, behind = forwards[k], mirrored[k]
            forwards[k] = ahead - reflection * behind
            mirrored[k] = behind - reflection * ahead
        variances[t] = variances[t - 1] * (1 - reflection**2)
    return forwards, variances


def padded_spectrum(x: Batch) -> np.ndarray:
    """The transform of each row, with room for a convolution that does not wrap round."""
    return scipy.fft.rfft(x, 2 * scipy.fft.next_fast_len(x.shape[-1], real=True))


def causal_filter(spectrum: np.ndarray, response: np.ndarray, n: int) -> Batch:
    """The first n samples of a convolution, from the `padded_spectrum` of both parts."""
    return scipy.fft.irfft(spectrum * response, overwrite_x=True)[..., :n]


class InverseCovariance:
    """The inverse as (A'A - B'B) / v, with A and B causal filters (Gohberg and Semencul)."""

    def __init__(self, autocovariance: Vector) -> None:
        error_filter, variances = durbin_levinson(autocovariance)
        mirrored = np.concatenate([[0.0], error_filter[:0:-1]])
        self._n = autocovariance.size
        self._responses = padded_spectrum(np.stack([error_filter, mirrored]) / variances[-1] ** 0.5)
        self.covariance_log_determinant = float(np.log(variances).sum())

    def quadratic_form(self, spectrum: np.ndarray) -> Vector:
        """x' inverse x for each row, from its `padded_spectrum`."""
        plus, minus = (causal_filter(spectrum, response, self._n) for response in self._responses)
        return np.vecdot(plus, plus) - np.vecdot(minus, minus)

    def solve(self, x: Vector) -> Vector:
        """The inverse times x. The transpose of a causal filter runs backwards in time."""
        filtered = causal_filter(padded_spectrum(x), self._responses, self._n)
        plus, minus = causal_filter(padded_spectrum(filtered[:, ::-1]), self._responses, self._n)
        return (plus - minus)[::-1].copy()
