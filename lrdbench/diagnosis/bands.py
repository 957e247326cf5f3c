"""A periodogram averaged in bins that widen with frequency.

Where the spectrum is nearly flat, Whittle's likelihood depends only on the mean of the ordinates.
So about a hundred bins can replace the whole periodogram, whatever the length of the series.
"""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from lrdbench.core.arrays import Batch, Vector
from lrdbench.numerics.spectra import difference_gain

_RELATIVE_WIDTH = 0.08
# Limits the width of a bin, so that detail at high frequencies is resolved too.
_LEAST_BINS = 40


@dataclass(frozen=True)
class Band:
    """The first m Fourier frequencies of a series of length n."""

    n: int
    m: int
    power: Vector
    count: Vector
    # Whether a smoothing filter bends the top of the band, which every model must allow for.
    smoothed: bool = False

    @property
    def frequency(self) -> Vector:
        return bin_frequencies(self.n, self.m)

    @cached_property
    def table(self) -> Batch:
        u, z = difference_gain(self.frequency) ** 2, (self.frequency / self.frequency[-1]) ** 2
        return np.stack([u, self.power, self.count, z])

    def at_ordinates(self, spectrum: Vector) -> Vector:
        """Interpolate a spectrum from the bins to every Fourier frequency."""
        centres = np.log(self.frequency * self.n / (2 * np.pi))
        return np.exp(np.interp(np.log(np.arange(1, self.m + 1)), centres, np.log(spectrum)))


def binned(power: Vector, n: int, kept: Vector | None = None, *, smoothed: bool = False) -> Band:
    """Average the ordinates in bins, each counting for its share `Regression.kept`."""
    edges = bin_edges(power.size)
    count = np.diff(edges) * 1.0 if kept is None else np.add.reduceat(kept, edges[:-1])
    count = np.maximum(count, 1e-6)
    return Band(n, power.size, np.add.reduceat(power, edges[:-1]) / count, count, smoothed)


@lru_cache(maxsize=32)
def bin_edges(m: int) -> np.ndarray:
    edges = [0]
    while edges[-1] < m:
        width = max(1, int(min(_RELATIVE_WIDTH * edges[-1], m / _LEAST_BINS)))
        edges.append(min(edges[-1] + width, m))
    return np.array(edges)


@lru_cache(maxsize=32)
def bin_frequencies(n: int, m: int) -> Vector:
    edges = bin_edges(m)
    return np.pi / n * (edges[:-1] + edges[1:] + 1)
