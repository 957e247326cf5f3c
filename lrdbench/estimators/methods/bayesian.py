"""The posterior of H for fractional Gaussian noise."""

from functools import lru_cache

import numpy as np
import scipy

from lrdbench.core.arrays import Batch, Vector
from lrdbench.estimators.registry import AT_BOUND, Fit, Unfittable, estimator
from lrdbench.numerics.densities import Densities, midpoints
from lrdbench.numerics.gaussian import fgn_autocovariance
from lrdbench.numerics.rows import row_products, standardise
from lrdbench.numerics.toeplitz import InverseCovariance, padded_spectrum

_LONGEST = 2**15
# The log posterior is smooth in the cube root of H, and is interpolated from these nodes of that.
_NODES = np.polynomial.chebyshev.chebpts1(32)
_EDGES = np.linspace(0, 1, 2001)
# A posterior mean this close to 0 or 1 is the prior's bound speaking, not the series.
_NEAR_BOUND = 0.02


@estimator(
    "BayesHK",
    cites="tyralis2014",
    family="likelihood",
    tag="bayes_hk",
    min_length=16,
    has_stderr=True,
    has_interval=True,
    assumes="fGn",
    cost=lambda n: 5e-5 + 5e-8 * n * np.log2(n),
)
def bayes_hk(x: Batch) -> Fit:
    """The posterior mean of H for fGn, with a credible interval, for up to 32,768 points.

    H has a uniform prior on (0, 1), and the mean and variance are integrated out. With R the
    correlation matrix, A = 1'R⁻¹1 and Q = x'R⁻¹x - (1'R⁻¹x)² / A, the log posterior is
    -(ln det R + ln A + (n - 1) ln Q) / 2. It is integrated numerically, so no sampling error is
    added. The standard error is the posterior's standard deviation, and the default interval
    (`ci_method: own`) its central credible interval.

    Source: Tyralis and Koutsoyiannis (2014).

    It suits short series that are known to be fGn, where the prior pulls it a little towards 1/2.
    Like every full-band method it is biased, and its interval too narrow, when the model is wrong.
    """
    n = x.shape[1]
    if n > _LONGEST:
        raise Unfittable(
            f"series_too_long_for_bayes_hk: the limit is {_LONGEST} points, got {n}; "
            "WhittleFGN is as accurate at this length"
        )
    x = standardise(x)
    spectrum = padded_spectrum(x)
    deviances = np.empty((len(x), _NODES.size))
    for node, (inverse, weights) in enumerate(_inverses(n)):
        total = weights.sum()
        squares = inverse.quadratic_form(spectrum) - np.vecdot(x, weights) ** 2 / total
        constant = inverse.covariance_log_determinant + np.log(total)
        deviances[:, node] = constant + (n - 1) * np.log(squares)
    deviances -= deviances.min(axis=1, keepdims=True)
    logs = row_products(-deviances / 2, _interpolation())
    posterior = Densities(_EDGES, scipy.special.softmax(logs, axis=1))
    mean, spread = posterior.mean_and_spread()
    at_bound = abs(mean - 0.5) > 0.5 - _NEAR_BOUND
    return Fit(mean, spread, {AT_BOUND: at_bound}, interval=posterior.central_intervals)


@lru_cache(maxsize=4)
def _inverses(n: int) -> list[tuple[InverseCovariance, Vector]]:
    """At each node: the inverse of R, and its row sums."""
    inverses = [InverseCovariance(fgn_autocovariance(H, n)) for H in ((_NODES + 1) / 2) ** 3]
    return [(inverse, inverse.solve(np.ones(n))) for inverse in inverses]


@lru_cache(maxsize=1)
def _interpolation() -> Batch:
    """From values at the nodes to values at the middle of each cell."""
    places = 2 * np.cbrt(midpoints(_EDGES)) - 1
    at_nodes, at_cells = (
        np.polynomial.chebyshev.chebvander(each, _NODES.size - 1) for each in (_NODES, places)
    )
    return np.linalg.solve(at_nodes.T, at_cells.T)
