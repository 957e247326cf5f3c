"""Power in fixed bands of frequency, from the cosine transform.

The cosine transform reflects a series at its ends, so a trend leaks far less than it does into the
periodogram. Coefficient k has the frequency pi k / n.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import scipy

from lrdbench.core.arrays import Batch, Vector
from lrdbench.numerics.compiled import compiled
from lrdbench.numerics.rows import row_products
from lrdbench.numerics.spectra import difference_gain

# As shares of the Nyquist frequency: half octaves, then even steps.
_EDGES = np.concatenate([[0], 2 ** np.arange(-13.5, -2, 0.5), np.linspace(0.25, 1, 11)])
# Series are standardised, so power below this is rounding error.
FLOOR = 1e-12


@dataclass(frozen=True)
class Bands:
    """The bands for one length of series. A band below the first coefficient has a count of 0."""

    # An edge may split a coefficient between two bands, so that features vary smoothly with n.
    edges: Vector
    counts: Vector
    frequencies: Vector

    def power(self, squares: Batch) -> Batch:
        """The mean of the squared coefficients in each band."""
        return _sums(squares, self.edges) / np.maximum(self.counts, FLOOR) + FLOOR


@lru_cache(maxsize=8)
def bands(n: int, first: int = 1) -> Bands:
    """The bands for length n, leaving out the coefficients below ``first``."""
    edges = np.clip(_EDGES * n + 0.5, first, n)
    counts = np.diff(edges)
    log_k = _sums(np.log(np.maximum(np.arange(n), 1))[None], edges)[0] / np.maximum(counts, FLOOR)
    return Bands(edges, counts, np.pi / n * np.exp(log_k))


@compiled
def _sums(values: Batch, edges: Vector) -> Batch:
    """Integrals of the step function that has values[k] from k to k + 1."""
    sums = np.empty((len(values), edges.size - 1))
    for row in range(len(values)):
        for band in range(edges.size - 1):
            low, high, total = edges[band], edges[band + 1], 0.0
            start = int(low)
            inside = values[row, start : int(np.ceil(high))]
            for k in range(inside.size):
                total += inside[k] * (min(high, start + k + 1.0) - max(low, start + k + 0.0))
            sums[row, band] = total
    return sums


def cosine_transform(x: Batch) -> Batch:
    return scipy.fft.dct(x, norm="ortho", axis=1)


def smooth_spectrum(squares: Batch) -> Batch:
    """Fit a power law with one short-range term, discounting the lowest frequencies.

    Level shifts would inflate those, and this spectrum is what shifts are tested against.
    """
    n = squares.shape[1]
    solver, terms, offset = _smoother(n)
    return np.exp(row_products(np.log(bands(n).power(squares)) + offset, solver, terms))


@lru_cache(maxsize=4)
def _smoother(n: int) -> tuple[Batch, Batch, Vector]:
    def terms(frequencies: Vector) -> Batch:
        log_gain = np.log(difference_gain(frequencies))
        return np.array([np.ones_like(frequencies), log_gain, np.cos(frequencies)])

    band = bands(n)
    weights = band.counts / (1 + (np.pi / np.sqrt(n) / band.frequencies) ** 4)
    design = terms(band.frequencies)
    ridge = np.diag([0, 0, 10.0])
    solver = np.linalg.solve(design * weights @ design.T + ridge, design * weights).T
    # The log of a mean of m squared normals is low by about 1 / m.
    offset = 1 / np.maximum(band.counts, 1)
    return solver, terms(np.pi / n * np.maximum(np.arange(n), 1)), offset
