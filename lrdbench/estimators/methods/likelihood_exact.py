"""The exact Gaussian likelihood."""

from functools import lru_cache

import numpy as np
import scipy

from lrdbench.core.arrays import Batch, Vector
from lrdbench.core.estimands import Kind
from lrdbench.core.parameters import Params
from lrdbench.estimators.kernels import noisy_likelihood
from lrdbench.estimators.kernels.gapped import restricted_deviance
from lrdbench.estimators.methods.likelihood_whittle import fgn_with_gaps
from lrdbench.estimators.registry import AT_BOUND, Fit, estimator
from lrdbench.numerics.densities import midpoints
from lrdbench.numerics.gaussian import MemoryModel, memory_autocovariance
from lrdbench.numerics.rows import standardise
from lrdbench.numerics.toeplitz import InverseCovariance, padded_spectrum
from lrdbench.numerics.whittle import (
    H_RANGE,
    LOGIT_H,
    full_band_power,
    hurst_from_logit,
    whittle_logit,
    whittle_stderr,
)


def longest(params: Params) -> int:
    return noisy_likelihood.LONGEST if params.get("noise") else 2**15


def has_gap_form(params: Params, present: int) -> bool:
    """With gaps, the time grows as the cube of the number of values."""
    return not params["noise"] and present <= 2500


def _with_gaps(x: Batch, *, model: MemoryModel, **others: object) -> Fit:
    def deviance(logit: float, rows: np.ndarray) -> Vector:
        hurst = scipy.special.expit(logit)
        return restricted_deviance(x[rows], memory_autocovariance(model, hurst, x.shape[1]))

    start = fgn_with_gaps(x)
    hurst = hurst_from_logit(LOGIT_H.descend(deviance, [scipy.special.logit(start.point)]))
    return Fit(hurst, start.stderr, {AT_BOUND: np.isin(hurst, H_RANGE)})


@estimator(
    "ExactMLE",
    with_gaps=_with_gaps,
    has_gap_form=has_gap_form,
    models_gaps=True,
    cites="mcleod2007",
    family="likelihood",
    tag="exact_mle",
    min_length=9,
    max_length=longest,
    sees_kind=True,
    has_stderr=True,
    stderr_suffices=True,
    assumes="{model}{noise}",
    process=lambda params: None if params["noise"] else params["model"],
    cost=lambda n: 5e-5 + 1.5e-8 * n * np.log2(n) + 2e-10 * n**2,
)
def exact_mle(
    x: Batch, kind: Kind = Kind.NOISE, *, model: MemoryModel = "fgn", noise: bool = False
) -> Fit:
    """Exact Gaussian maximum likelihood, for series of up to 32,768 points.

    With the sample mean removed and the variance profiled out, H minimises
    n ln(x'Σ⁻¹x) + ln det Σ on [0.001, 0.999]. The Durbin-Levinson recursion gives the determinant
    and the inverse, at a cost of order n² that series of one length share. The standard
    error is that of the Whittle estimator of the same model.

    - `model`: `fgn`, or `arfima` for ARFIMA(0,d,0) with d = H - 1/2.
    - `noise`: allow for white noise, as `BayesHK` does. H and the size of the noise then maximise
      the likelihood with the mean and the scale integrated out, and the standard error is the
      root mean square distance of the posterior from that H. The limit is 8,192 points.

    With gaps, it is the restricted likelihood of the values present, if they are at most 2,500.

    Source: McLeod, Yu and Krougly (2007).

    Removing the mean biases H downwards, by about 0.005 at n = 1000. Like every full-band method
    it is biased when the model is wrong.
    """
    n = x.shape[1]
    if noise:
        return _under_noise(x, model, kind)
    spectrum = padded_spectrum(standardise(x))

    def deviance(logit: float, rows: np.ndarray) -> Vector:
        inverse = _inverse(model, logit, n)
        squares = inverse.quadratic_form(spectrum[rows])
        return np.log(squares / n) + inverse.covariance_log_determinant / n

    logit = LOGIT_H.descend(deviance, [whittle_logit(full_band_power(x), model, n)])
    hurst = hurst_from_logit(logit)
    return Fit(hurst, whittle_stderr(logit, model, n), {AT_BOUND: np.isin(hurst, H_RANGE)})


def _under_noise(x: Batch, model: MemoryModel, kind: Kind) -> Fit:
    cells = midpoints(noisy_likelihood.HURST_EDGES)
    hurst, stderr = np.empty((2, len(x)))
    for row, (table, shares) in enumerate(noisy_likelihood.likelihoods(x, model, kind)):
        hurst[row] = cells[table.max(axis=1).argmax()]
        masses = noisy_likelihood.posterior(table, shares)
        stderr[row] = np.sqrt(masses @ (cells - hurst[row]) ** 2)
    return Fit(hurst, stderr, {AT_BOUND: np.isin(hurst, cells[[0, -1]])})


@lru_cache(maxsize=160)
def _inverse(model: MemoryModel, logit: float, n: int) -> InverseCovariance:
    return InverseCovariance(memory_autocovariance(model, scipy.special.expit(logit), n))
