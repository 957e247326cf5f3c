"""The exact likelihood of H and of the size of added white noise, on a fine grid of both.

It is computed at Chebyshev nodes, which all series of one length share, and interpolated.
"""

import math
from collections.abc import Iterator

import numpy as np
import scipy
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


def log_likelihoods(x: Batch, model: MemoryModel, kind: Kind) -> Iterator[tuple[Batch, Vector]]:
    """For each series: the table, with a row for each cell of H; and each column's noise share.

    That share is the noise's standard deviation over the whole's. The mean and the scale are
    integrated out. ``x`` holds the steps if ``kind`` is a path, and the noise is on the positions.
    """
    n = x.shape[1]
    x = x / x.std(axis=1, keepdims=True)
    means = x.mean(axis=1)
    x = x - means[:, None]
    spectrum = padded_spectrum(x)
    noise = np.zeros(n)
    noise[:2] = (1, -0.5) if kind is Kind.PATH else (1, 0)
    priors = _DRIFTS if kind is Kind.PATH else (math.inf,)
    at_nodes = np.empty((len(x), len(priors), _HURST_NODES.size, _RATIO_NODES.size))
    # The likelihood is smooth in the cube root of H.
    for i, hurst in enumerate(((_HURST_NODES + 1) / 2) ** 3):
        signal = memory_autocovariance(model, hurst, n)
        # Sized by its variance about the sample mean, which stays finite as H nears 1.
        signal = signal / (signal[0] - (2 * (n - np.arange(n)) @ signal - n * signal[0]) / n**2)
        for j, ratio in enumerate(_ratios(_RATIO_NODES)):
            inverse = InverseCovariance(signal + ratio**2 * noise)
            weights = inverse.solve(np.ones(n))
            total = weights.sum()
            offsets = np.vecdot(x, weights) / total
            squares = inverse.quadratic_form(spectrum) - total * offsets**2
            for k, variance in enumerate(priors):
                if variance == math.inf:
                    deviance = np.log(total) + (n - 1) * np.log(squares)
                else:
                    of_mean = (means + offsets) ** 2 * total / (1 + variance * total)
                    deviance = np.log1p(variance * total) + n * np.log(squares + of_mean)
                at_nodes[:, k, i, j] = -(inverse.covariance_log_determinant + deviance) / 2
    places = midpoints(np.linspace(-1, 1, 20 + 3 * math.isqrt(n)))
    by_hurst = interpolation(_HURST_NODES, 2 * np.cbrt(midpoints(HURST_EDGES)) - 1)
    by_ratio, ratios = interpolation(_RATIO_NODES, places), _ratios(places)
    for values in at_nodes:
        table = np.logaddexp.reduce(by_hurst @ (values - values.max()) @ by_ratio.T)
        yield table, ratios / np.hypot(1, ratios)


def posterior(table: Batch, shares: Vector) -> Batch:
    """The probability of each cell, if H and the noise share are uniform on (0, 1)."""
    return scipy.special.softmax(table + np.log(np.diff([0, *midpoints(shares), 1])))


def _ratios(places: Vector) -> Vector:
    return np.exp(np.interp(places, (-1, 1), _LOG_RATIOS))


def interpolation(nodes: Vector, places: Vector) -> Batch:
    """The matrix from values at Chebyshev nodes to values at ``places``."""
    at_nodes, at_places = (chebvander(each, nodes.size - 1) for each in (nodes, places))
    return np.linalg.solve(at_nodes.T, at_places.T).T
