"""Surrogates: a series' own values, in a random order that keeps its linear dependence."""

from collections.abc import Iterator

import numpy as np
import scipy

from lrdbench.core.arrays import Batch, Vector
from lrdbench.numerics.rows import chunks

# Normal scores need few, since they are already nearly Gaussian.
_ITERATIONS = 10
_REWEIGHTINGS = 20
# As a share of the range that holds nine tenths of the values.
_SLIGHT = 0.01


def iaaft_surrogates(x: Vector, count: int, rng: np.random.Generator) -> Iterator[Batch]:
    """Iterated amplitude-adjusted Fourier transforms (Schreiber and Schmitz 1996), in batches.

    The spectrum that is kept is that of the normal scores of x. With that of x itself, a few large
    values set the target, and a skewed function of Gaussian noise gets too many false alarms.
    """
    _, which, ties = np.unique(x, return_inverse=True, return_counts=True)
    scores = scipy.special.ndtri((ties.cumsum() - ties / 2) / x.size)[which]
    amplitudes, ordered_scores, ordered = (
        np.abs(scipy.fft.rfft(scores)),
        np.sort(scores),
        np.sort(x),
    )
    for piece in chunks(count, x.size):
        rows = np.array([rng.permutation(scores) for _ in range(piece.stop - piece.start)])
        for left in reversed(range(_ITERATIONS)):
            spectrum = scipy.fft.rfft(rows)
            spectrum *= amplitudes / np.maximum(np.abs(spectrum), 1e-100)
            order = scipy.fft.irfft(spectrum, x.size, overwrite_x=True).argsort()
            for row, ranked in zip(rows, order, strict=True):
                row[ranked] = ordered_scores if left else ordered
        yield rows


def cubic_trend(x: Vector) -> Vector:
    """The trend that surrogates should share with x, less its mean; zeros if it is slight.

    It is a quantile regression through the densest part of the values. Least squares would follow
    a skewed series' bursts, and so put a false trend into its quiet stretches.
    """
    basis = np.polynomial.legendre.legvander(np.linspace(-1, 1, x.size), 3)
    x = x - x.mean()
    residuals = x - basis @ np.linalg.solve(basis.T @ basis, basis.T @ x)
    low, middle, high = np.quantile(residuals, [0.05, 0.5, 0.95])
    if not high > low:
        return np.zeros(x.size)
    skew = (high + low - 2 * middle) / (high - low)
    quantile = np.clip(0.5 - 1.5 * skew, 0.05, 0.95)
    for _ in range(_REWEIGHTINGS):
        distances = np.maximum(abs(residuals) / (high - low), _SLIGHT)
        weighted = basis.T * (np.where(residuals > 0, quantile, 1 - quantile) / distances)
        residuals = x - basis @ np.linalg.solve(weighted @ basis, weighted @ x)
    trend = x - residuals
    return trend - trend.mean() if trend.std() > _SLIGHT * (high - low) else np.zeros(x.size)
