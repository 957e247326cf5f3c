"""The exact likelihood of H and of the size of added white noise, on a fine grid of both.

It is computed at Chebyshev nodes, which all series of one length share, and interpolated.
"""

import math
from collections.abc import Iterator
from functools import lru_cache

import numpy as np
from numpy.polynomial.chebyshev import chebpts1, chebvander

from lrdbench.core.arrays import Batch, Vector
from lrdbench.core.estimands import Kind
from lrdbench.numerics.densities import midpoints
from lrdbench.numerics.gaussian import MemoryModel, memory_autocovariance
from lrdbench.numerics.toeplitz import InverseCovariance, padded_spectrum

LONGEST = 2**13
HURST_EDGES = np.linspace(0, 1, 401)
# The range of ln(the noise's standard deviation / the signal's), both in a path's steps.
_LOG_RATIOS = (math.log(0.01), math.log(30))
_HURST_NODES, _RATIO_NODES = chebpts1(24), chebpts1(20)
# A path may have no drift, or one of any size: a prior's variances, in units of the signal's.
_DRIFTS = (0.0, 1.0, 1e3, 1e9)


def likelihoods(x: Batch, model: MemoryModel, kind: Kind) -> Iterator[tuple[Batch, Vector]]:
    """For each series: the table, with a row for each cell of H; and each column's noise share.

    That share is the noise's standard deviation over the whole's. The mean and the scale are
    integrated out. ``x`` holds the steps if ``kind`` is a path, and the noise is on the positions.
    """
    n = x.shape[1]
    x = x / x.std(axis=1, keepdims=True)
    means = x.mean(axis=1)
    x = x - means[:, None]
    spectrum = padded_spectrum(x)
    priors = _DRIFTS if kind is Kind.PATH else (math.inf,)
    inverses = _inverses(model, kind, n)
    weights = np.array([row_sums for _, row_sums in inverses])
    totals = weights.sum(axis=1)
    offsets = np.vecdot(x[:, None], weights) / totals
    squares = np.column_stack([inverse.quadratic_form(spectrum) for inverse, _ in inverses])
    squares -= totals * offsets**2

    def deviance(prior: float) -> Batch:
        if prior == math.inf:
            return np.log(totals) + (n - 1) * np.log(squares)
        of_mean = (means[:, None] + offsets) ** 2 * totals / (1 + prior * totals)
        return np.log1p(prior * totals) + n * np.log(squares + of_mean)

    determinants = [inverse.covariance_log_determinant for inverse, _ in inverses]
    at_nodes = -(np.stack([deviance(prior) for prior in priors], axis=1) + determinants) / 2
    places = midpoints(np.linspace(-1, 1, 20 + 3 * math.isqrt(n)))
    by_hurst = interpolation(_HURST_NODES, 2 * np.cbrt(midpoints(HURST_EDGES)) - 1)
    by_ratio, ratios = interpolation(_RATIO_NODES, places), _ratios(places)
    for values in at_nodes.reshape(len(x), len(priors), _HURST_NODES.size, -1):
        logs = by_hurst @ values @ by_ratio.T
        # Single precision, away from underflow, is several times as quick and is enough.
        logs = np.maximum(logs - logs.max(), -50).astype(np.float32)
        yield np.exp(logs).sum(axis=0), ratios / np.hypot(1, ratios)


def posterior(table: Batch, shares: Vector) -> Vector:
    """The probability of each cell of H, if H and the noise share are uniform on (0, 1)."""
    masses = table @ np.diff(midpoints(shares), prepend=0, append=1)
    return masses / masses.sum()


@lru_cache(maxsize=1)
def _inverses(model: MemoryModel, kind: Kind, n: int) -> list[tuple[InverseCovariance, Vector]]:
    """At each pair of nodes: the inverse of the covariance, and its row sums."""
    noise, inverses = np.zeros(n), []
    noise[:2] = (1, -0.5) if kind is Kind.PATH else (1, 0)
    # The likelihood is smooth in the cube root of H.
    for hurst in ((_HURST_NODES + 1) / 2) ** 3:
        signal = memory_autocovariance(model, hurst, n)
        # Sized by its variance about the sample mean, which stays finite as H nears 1.
        signal = signal / (signal[0] - (2 * (n - np.arange(n)) @ signal - n * signal[0]) / n**2)
        inverses += [InverseCovariance(signal + r**2 * noise) for r in _ratios(_RATIO_NODES)]
    return [(inverse, inverse.solve(np.ones(n))) for inverse in inverses]


def _ratios(places: Vector) -> Vector:
    return np.exp(np.interp(places, (-1, 1), _LOG_RATIOS))


def interpolation(nodes: Vector, places: Vector) -> Batch:
    """The matrix from values at Chebyshev nodes to values at ``places``."""
    at_nodes, at_places = (chebvander(each, nodes.size - 1) for each in (nodes, places))
    return np.asarray(np.linalg.solve(at_nodes.T, at_places.T).T, float)
