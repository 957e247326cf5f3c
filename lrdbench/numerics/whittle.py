"""Whittle's likelihood over all frequencies, for fGn and ARFIMA(0,d,0)."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
import scipy

from lrdbench.core.arrays import Batch, Vector
from lrdbench.numerics.compiled import compiled
from lrdbench.numerics.gaussian import MemoryModel
from lrdbench.numerics.lattice import REACH, Lattice
from lrdbench.numerics.spectra import difference_gain, periodogram

H_RANGE = (0.001, 0.999)
# Likelihoods bend ever faster towards H = 0 and 1, and evenly in the logit of H.
LOGIT_H = Lattice(-float(np.log(999)), float(np.log(999)), steps=100)

# Past twice this index, frequencies are pooled in bands as wide as 1 part in this many.
_RESOLUTION = 2048
_ALIAS_TERMS = 32
# A first pass reads one node in this many.
_STRIDE = 5


class FrequencyBands(NamedTuple):
    """The first m Fourier frequencies, pooled so that their number grows only as log m.

    Up to m = 4096 each is a band. Pooling moves an estimate by about 0.001 standard errors.
    """

    starts: np.ndarray
    counts: Vector
    # The mean index j of each band, from 1.
    centres: Vector

    def pool(self, power: Batch) -> Batch:
        whole = self.starts.size == power.shape[1]
        return power if whole else np.add.reduceat(power, self.starts, axis=1)


@lru_cache(maxsize=16)
def bands(m: int) -> FrequencyBands:
    edges = list(range(min(m, 2 * _RESOLUTION) + 1))
    while edges[-1] < m:
        edges.append(min(m, edges[-1] + edges[-1] // _RESOLUTION))
    starts, counts = np.array(edges[:-1]), np.diff(edges).astype(float)
    return FrequencyBands(starts, counts, starts + (counts + 1) / 2)


def full_band(n: int) -> FrequencyBands:
    """Every frequency between 0 and the Nyquist frequency, without those two."""
    return bands((n - 1) // 2)


def full_band_power(x: Batch) -> Batch:
    """The periodogram over `full_band`, as shares of its sum."""
    power = full_band(x.shape[1]).pool(periodogram(x, (x.shape[1] - 1) // 2))
    power *= 1 / power.sum(axis=1, keepdims=True)
    return power


def hurst_from_logit(logit: Vector) -> Vector:
    """A bound of `LOGIT_H` becomes exactly that of `H_RANGE`."""
    at_bound = [logit == LOGIT_H.low, logit == LOGIT_H.high]
    return np.select(at_bound, H_RANGE, scipy.special.expit(logit))


def whittle_logit(power: Batch, model: MemoryModel, n: int) -> Vector:
    """The logit of the H that best explains each row of `full_band_power`."""
    table = _tabulate(model, n)[0]
    coarse = REACH + _STRIDE * (power @ table[REACH:-REACH:_STRIDE].T).argmin(axis=1)
    # The rounding of a matrix product depends on the batch, and interpolation would magnify it.
    return LOGIT_H.minimum(np.log(_products_near(power, table, coarse)))


@compiled
def _products_near(power: Batch, table: Batch, nodes: np.ndarray) -> Batch:
    """``power @ table.T`` as far from each row's node as its minimum can need; NaN elsewhere."""
    products = np.empty((power.shape[0], table.shape[0]))
    reach = _STRIDE + REACH
    for row in range(nodes.size):
        node = nodes[row]
        for k in range(table.shape[0]):
            products[row, k] = np.nan
        for k in range(max(node - reach, 0), min(node + reach + 1, table.shape[0])):
            left, right, total = power[row], table[k], 0.0
            for j in range(left.size):
                total += left[j] * right[j]
            products[row, k] = total
    return products


def whittle_stderr(logit: Vector, model: MemoryModel, n: int) -> Vector:
    """Of H, from the Fisher information in the frequencies that a series of length n has."""
    return np.interp(logit, LOGIT_H.nodes, _tabulate(model, n)[1])


@lru_cache(maxsize=8)
def _tabulate(model: MemoryModel, n: int) -> tuple[Batch, Vector]:
    """At each node: a row of 1 / spectrum, whose product with I is the contrast; and the stderr."""
    _, counts, centres = full_band(n)
    frequencies, hursts = 2 * np.pi / n * centres, scipy.special.expit(LOGIT_H.nodes)
    if model == "fgn":
        logs = np.log(fgn_spectral_shape(frequencies, hursts))
    else:
        logs = np.outer(np.log(difference_gain(frequencies)), 1 - 2 * hursts)
    centred = logs - np.average(logs, axis=0, weights=counts)
    information = counts @ np.gradient(centred, hursts, axis=1) ** 2
    # The log spectrum of ARFIMA integrates to zero, and is by custom left out of its contrast.
    return np.exp(-(centred if model == "fgn" else logs)).T.copy(), information**-0.5


def fgn_spectral_shape(frequencies: Vector, hursts: Vector) -> Batch:
    """4 sin²(λ/2) Σ |λ + 2πk|^(-2H-1) over all k, with a row for each λ and a column for each H."""
    exponents, turns = 2 * hursts + 1, frequencies[:, None] / (2 * np.pi)
    # The terms with k ≠ 0 sum to a power series in λ, which gains a factor of 4 with each term.
    powers = 2 * np.arange(_ALIAS_TERMS)
    orders = exponents + powers[:, None]
    series = 2 * scipy.special.binom(orders - 1, powers[:, None]) * scipy.special.zeta(orders)
    total = turns**-exponents + np.vander(turns[:, 0] ** 2, _ALIAS_TERMS, increasing=True) @ series
    return difference_gain(frequencies)[:, None] ** 2 * (2 * np.pi) ** -exponents * total
