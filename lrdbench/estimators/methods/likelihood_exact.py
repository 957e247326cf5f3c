"""The exact Gaussian likelihood."""

from functools import lru_cache

import numpy as np
import scipy

from lrdbench.core.arrays import Batch, Vector
from lrdbench.estimators.registry import AT_BOUND, Fit, Unfittable, estimator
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

_LONGEST = 2**15


@estimator(
    "ExactMLE",
    cites="mcleod2007",
    family="likelihood",
    tag="exact_mle",
    min_length=32,
    has_stderr=True,
    stderr_suffices=True,
    assumes="{model}",
    process=lambda params: params["model"],
    cost=lambda n: 5e-5 + 1.5e-8 * n * np.log2(n),
)
def exact_mle(x: Batch, *, model: MemoryModel = "fgn") -> Fit:
    """Exact Gaussian maximum likelihood, for series of up to 32,768 points.

    With the sample mean removed and the variance profiled out, H minimises
    n ln(x'Σ⁻¹x) + ln det Σ on [0.001, 0.999]. The Durbin-Levinson recursion gives the determinant
    and the inverse, at a cost of order n² that series of one length share. A longer series is an
    invalid fit. The standard error is that of the Whittle estimator of the same model.

    - `model`: `fgn`, or `arfima` for ARFIMA(0,d,0) with d = H - 1/2.

    Source: McLeod, Yu and Krougly (2007).

    Removing the mean biases H downwards, by about 0.005 at n = 1000. Like every full-band method
    it is biased when the model is wrong.
    """
    n = x.shape[1]
    if n > _LONGEST:
        raise Unfittable(
            f"series_too_long_for_exact_mle: the limit is {_LONGEST} points, got {n}; "
            "WhittleFGN and WhittleARFIMA are as accurate at this length"
        )
    spectrum = padded_spectrum(standardise(x))

    def deviance(logit: float, rows: np.ndarray) -> Vector:
        inverse = _inverse(model, logit, n)
        squares = inverse.quadratic_form(spectrum[rows])
        return np.log(squares / n) + inverse.covariance_log_determinant / n

    logit = LOGIT_H.descend(deviance, [whittle_logit(full_band_power(x), model, n)])
    hurst = hurst_from_logit(logit)
    return Fit(hurst, whittle_stderr(logit, model, n), {AT_BOUND: np.isin(hurst, H_RANGE)})


@lru_cache(maxsize=160)
def _inverse(model: MemoryModel, logit: float, n: int) -> InverseCovariance:
    return InverseCovariance(memory_autocovariance(model, scipy.special.expit(logit), n))
