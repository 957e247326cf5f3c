"""Missing values, as unknowns of the regression.

Closing a gap would change the distance between values, and the phase of a season. So each missing
value is set to its best linear prediction, which adds least to the weighted sum of squares.
"""

import numpy as np
import scipy

from lrdbench.core.arrays import Batch, Lengths, Vector

_MAX_ITERATIONS, _TOLERANCE = 40, 3e-3


def bridged(x: Vector) -> Vector:
    """Fill each gap with a straight line, as a first guess."""
    present = np.flatnonzero(~np.isnan(x))
    return np.interp(np.arange(x.size), present, x[present])


def solve_in_gaps(weights: Vector, places: Lengths, scores: Batch) -> Batch:
    """Solve Q v = score for each row, by conjugate gradients.

    Q multiplies each cosine by its weight, and is restricted to the missing ``places``. It is
    Toeplitz plus Hankel, so two FFTs of a fast length apply it.
    """
    n, shape = weights.size, scores.shape
    kernel = scipy.fft.irfft(np.append(weights, 0))
    size = scipy.fft.next_fast_len(2 * n, real=True)
    toeplitz = scipy.fft.rfft(np.concatenate([kernel[:n], np.zeros(size - 2 * n), kernel[n:]]))
    hankel = scipy.fft.rfft(kernel[1:], size)

    def multiply(values: Vector) -> Vector:
        series = np.zeros((shape[0], size))
        series[:, places] = values.reshape(shape)
        waves = scipy.fft.rfft(series)
        return scipy.fft.irfft(toeplitz * waves + hankel * waves.conj(), size)[:, places].ravel()

    # The preconditioner is the AR(1) whose weights match at the longest gap's scale and the least.
    adjacent = np.diff(places, prepend=-2) == 1
    longest = np.diff(np.append(np.flatnonzero(~adjacent), places.size)).max()
    level, rise = weights[max(n // (2 * longest), 1)], np.median(weights[n // 4 :]) / 2
    bands = np.array([-rise * adjacent, np.full(places.size, level + 2 * rise)])
    factor = scipy.linalg.cholesky_banded(bands), False

    def precondition(values: Vector) -> Vector:
        return scipy.linalg.cho_solve_banded(factor, values.reshape(shape).T).T.ravel()

    matrix, inverse = (
        scipy.sparse.linalg.LinearOperator((scores.size,) * 2, each, dtype=float)
        for each in (multiply, precondition)
    )
    norms = np.linalg.norm(scores, axis=1, keepdims=True) + np.finfo(float).tiny
    solution, _ = scipy.sparse.linalg.cg(
        matrix, (scores / norms).ravel(), rtol=_TOLERANCE, maxiter=_MAX_ITERATIONS, M=inverse
    )
    return solution.reshape(shape) * norms
