"""The posterior of H for fractional Gaussian noise."""

from functools import lru_cache

import numpy as np
import scipy

from lrdbench.core.arrays import Batch, Vector
from lrdbench.core.estimands import Kind
from lrdbench.estimators.kernels import noisy_likelihood
from lrdbench.estimators.kernels.gapped import restricted_deviance
from lrdbench.estimators.methods.likelihood_exact import has_gap_form, longest
from lrdbench.estimators.registry import AT_BOUND, Fit, estimator
from lrdbench.numerics.densities import Densities, midpoints
from lrdbench.numerics.gaussian import fgn_autocovariance
from lrdbench.numerics.rows import row_products, standardise
from lrdbench.numerics.toeplitz import InverseCovariance, padded_spectrum

# The log posterior is smooth in the cube root of H, and is interpolated from these nodes of that.
_NODES = np.polynomial.chebyshev.chebpts1(32)
_HURSTS = ((_NODES + 1) / 2) ** 3
_EDGES = np.linspace(0, 1, 2001)
# A posterior mean this close to 0 or 1 is the prior's bound speaking, not the series.
_NEAR_BOUND = 0.02


@estimator(
    "BayesHK",
    cites="tyralis2014",
    family="likelihood",
    tag="bayes_hk",
    min_length=9,
    max_length=longest,
    sees_kind=True,
    has_gap_form=has_gap_form,
    models_gaps=True,
    has_stderr=True,
    has_interval=True,
    assumes="fGn{noise}",
    cost=lambda n: 5e-5 + 5e-8 * n * np.log2(n) + 5e-10 * n**2,
)
def bayes_hk(x: Batch, kind: Kind = Kind.NOISE, *, noise: bool = False) -> Fit:
    """The posterior mean of H for fGn, with a credible interval, for up to 32,768 points.

    H has a uniform prior on (0, 1), and the mean and variance are integrated out. With R the
    correlation matrix, A = 1'R⁻¹1 and Q = x'R⁻¹x - (1'R⁻¹x)² / A, the log posterior is
    -(ln det R + ln A + (n - 1) ln Q) / 2. It is integrated numerically, so no sampling error is
    added. The standard error is the posterior's standard deviation, and the default interval
    (`ci_method: own`) its central credible interval.

    - `noise`: allow for white noise of unknown size on the series as given; for a path, on its
      positions. The noise's standard deviation is a uniform share of the whole's (in the steps of
      a path), and a path may or may not drift. The limit is then 8,192 points.

    The time is of order n², and is shared by series of one length. With gaps, R is that of the
    values present, if they are at most 2,500.

    Source: Tyralis and Koutsoyiannis (2014).

    It suits short series that are known to be fGn, where the prior pulls it a little towards 1/2.
    Like every full-band method it is biased, and its interval too narrow, when the model is wrong.
    """
    if noise:
        tables = noisy_likelihood.likelihoods(x, "fgn", kind)
        cells = np.array([noisy_likelihood.posterior(*each) for each in tables])
        posterior = Densities(noisy_likelihood.HURST_EDGES, cells)
    else:
        posterior = _posterior(x)
    mean, spread = posterior.mean_and_spread()
    at_bound = abs(mean - 0.5) > 0.5 - _NEAR_BOUND
    return Fit(mean, spread, {AT_BOUND: at_bound}, interval=posterior.central_intervals)


def _posterior(x: Batch) -> Densities:
    if np.isnan(x[0]).any():
        covariances = (fgn_autocovariance(H, x.shape[1]) for H in _HURSTS)
        deviances = np.column_stack([restricted_deviance(x, each) for each in covariances])
    else:
        deviances = _deviances(x)
    deviances -= deviances.min(axis=1, keepdims=True)
    logs = row_products(-deviances / 2, _interpolation())
    return Densities(_EDGES, scipy.special.softmax(logs, axis=1))


def _deviances(x: Batch) -> Batch:
    n = x.shape[1]
    x = standardise(x)
    spectrum = padded_spectrum(x)
    deviances = np.empty((len(x), _NODES.size))
    for node, (inverse, weights) in enumerate(_inverses(n)):
        total = weights.sum()
        squares = inverse.quadratic_form(spectrum) - np.vecdot(x, weights) ** 2 / total
        constant = inverse.covariance_log_determinant + np.log(total)
        deviances[:, node] = constant + (n - 1) * np.log(squares)
    return deviances


@lru_cache(maxsize=4)
def _inverses(n: int) -> list[tuple[InverseCovariance, Vector]]:
    """At each node: the inverse of R, and its row sums."""
    inverses = [InverseCovariance(fgn_autocovariance(H, n)) for H in _HURSTS]
    return [(inverse, inverse.solve(np.ones(n))) for inverse in inverses]


@lru_cache(maxsize=1)
def _interpolation() -> Batch:
    """From values at the nodes to values at the middle of each cell."""
    return noisy_likelihood.interpolation(_NODES, 2 * np.cbrt(midpoints(_EDGES)) - 1).T
