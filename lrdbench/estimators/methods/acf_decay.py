"""The timescale of an exponentially decaying autocorrelation."""

from typing import Annotated

import numpy as np
from pydantic import Field

from lrdbench.core.arrays import Batch
from lrdbench.core.estimands import Estimand
from lrdbench.estimators.kernels.autocorrelation import autocorrelation
from lrdbench.estimators.kernels.regression import slope
from lrdbench.estimators.registry import Fit, estimator

_LEAST_LAGS = 3
# A correlation, and a slope of its logarithm, have no units.
_LEAST_CORRELATION = 1e-6
_LEAST_DECAY = 1e-8


@estimator(
    "ACFDecay",
    cites="murray2014",
    family="timescale",
    estimand=Estimand.TAU,
    tag="acf_decay",
    min_length=16,
    cost=lambda n: 5e-9 * n * np.log2(n),
)
def acf_decay(
    x: Batch,
    *,
    max_lag: Annotated[int, Field(ge=_LEAST_LAGS)] | None = None,
    rho_floor: Annotated[float, Field(ge=0, lt=1)] = 0.1,
) -> Fit:
    """Exponential fit to the sample autocorrelation.

    With r the autocorrelation, the timescale τ, in samples, is -1 over the slope of ln r(k) on k,
    for the lags from 1 to K at which r exceeds 10⁻⁶. With fewer than three such lags, or no
    decay, there is no estimate.

    - `max_lag`: K, cut to n - 1.
    - `rho_floor`: without `max_lag`, K is the last lag before r first falls below this, and at
      most n/4.

    A long-memory series has no timescale, yet it gets a finite τ, which depends on K and n.
    """
    n = x.shape[1]
    if max_lag is None:
        rho = autocorrelation(x, n // 4, floor=rho_floor)
    else:
        rho = autocorrelation(x, min(max_lag, n - 1))
    usable = rho > _LEAST_CORRELATION
    usable[:, 0] = False
    lags = np.flatnonzero(usable.any(axis=0))
    log_rho = np.log(np.where(usable[:, lags], rho[:, lags], np.nan))
    decay = -slope(lags.astype(float), log_rho, least=_LEAST_LAGS)
    return Fit(
        np.where(decay > _LEAST_DECAY, 1 / decay, np.nan),
        diagnostics={"n_lags": usable.sum(axis=1)},
        failure="acf_has_no_finite_decay_timescale",
    )
