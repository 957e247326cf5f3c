"""Surrogates: a series' own values, in a random order that keeps its linear dependence."""

from collections.abc import Iterator

import numpy as np
import scipy

from lrdbench.core.arrays import Batch, Vector
from lrdbench.numerics.rows import chunks

# Normal scores need few, since they are already nearly Gaussian.
_ITERATIONS = 10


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
