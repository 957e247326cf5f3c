"""Find shifts in the mean, by forward selection under generalised least squares."""

import numpy as np
import scipy

from lrdbench.core.arrays import Batch, Lengths
from lrdbench.estimators.learning.posterior.bands import cosine_transform, smooth_spectrum
from lrdbench.numerics.compiled import compiled
from lrdbench.numerics.spectra import difference_gain

_MOST_SHIFTS = 12
# The t statistic that a shift needs.
_THRESHOLD = 3.7
# Cosine coefficients below this one count for little, since a smooth drift could explain them.
_DRIFT_INDEX = 5.0


def find_shifts(x: Batch, coefficients: Batch) -> tuple[Batch, Batch]:
    """Each row's fitted steps, and features: log(1 + x) of their count and first four t values."""
    level, described = _given_noise(coefficients, coefficients)
    # Shifts inflate the spectrum that they are tested against, so look again without them.
    if (again := described[:, 0] > 0).any():
        noise = cosine_transform(x[again] - level[again])
        level[again], described[again] = _given_noise(coefficients[again], noise)
    return level, np.log1p(described)


def _given_noise(coefficients: Batch, noise: Batch) -> tuple[Batch, Batch]:
    n = coefficients.shape[1]
    k = np.maximum(np.arange(n), 1)
    weights = 1 / (smooth_spectrum(noise**2) * (1 + (_DRIFT_INDEX / k) ** 4))
    weights[:, 0] = 0
    # The weighted product of the series with a unit step at each time.
    products = -np.cumsum(scipy.fft.idct(coefficients * weights, norm="ortho", axis=1), axis=1)
    # That of steps at times s and t is kernel[|s - t|] - kernel[s + t].
    per_step = weights / (n * difference_gain(np.pi / n * k) ** 2)
    kernel = np.ascontiguousarray(scipy.fft.rfft(per_step, 2 * n, axis=1).real)
    steps, described = np.zeros(products.shape), np.zeros((len(products), 5))
    _select(products, kernel, np.empty(_MOST_SHIFTS, np.int64), steps, described)
    return steps.cumsum(axis=1), described


@compiled
def _select(
    products: Batch, kernel: Batch, places: Lengths, steps: Batch, described: Batch
) -> None:
    """Add the most significant step until none is left. Step i is between samples i and i + 1.

    This uses up ``products``, and writes each step's size at the sample after it.
    """
    rows, n = products.shape
    # The candidates' parts along each chosen step, made orthogonal: rows of a Cholesky factor.
    factor, norms = np.empty((_MOST_SHIFTS, n - 1)), np.empty(n - 1)
    scores = np.empty(_MOST_SHIFTS)
    for row in range(rows):
        left, gram, count = products[row], kernel[row], 0
        for i in range(n - 1):
            norms[i] = gram[0] - gram[n - abs(n - 2 * i - 2)]
        least = 1e-9 * gram[0]
        while count < _MOST_SHIFTS:
            best, most = 0, 0.0
            for i in range(n - 1):
                if left[i] * left[i] > most * norms[i] and norms[i] > least:
                    best, most = i, left[i] * left[i] / norms[i]
            if count < 4:
                described[row, 1 + count] = np.sqrt(most)
            if most < _THRESHOLD**2:
                break
            column, root = factor[count], np.sqrt(norms[best])
            for i in range(n - 1):
                column[i] = gram[abs(i - best)] - gram[n - abs(n - i - best - 2)]
            for earlier in range(count):
                other, along = factor[earlier], factor[earlier, best]
                for i in range(n - 1):
                    column[i] -= along * other[i]
            places[count], scores[count] = best, left[best] / root
            for i in range(n - 1):
                column[i] /= root
                left[i] -= column[i] * scores[count]
                norms[i] -= column[i] * column[i]
            count += 1
        described[row, 0] = count
        for step in range(count - 1, -1, -1):  # back substitution turns scores into sizes
            for later in range(step + 1, count):
                scores[step] -= factor[step, places[later]] * scores[later]
            scores[step] /= factor[step, places[step]]
            steps[row, places[step] + 1] = scores[step]
