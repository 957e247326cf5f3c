"""The timescale of an exponentially decaying autocorrelation."""

from typing import Annotated

import numpy as np
from pydantic import Field

from lrdbench.core.arrays import Batch, Vector
from lrdbench.core.estimands import Estimand
from lrdbench.estimators.registry import Fit, estimator
from lrdbench.numerics.autocorrelation import autocorrelation
from lrdbench.numerics.regression import slope

_LEAST_LAGS = 3
# Most series fall below the floor this soon, which spares them the long autocorrelation.
_FIRST_LOOK = 32
# A correlation, and a slope of its logarithm, have no units.
_LEAST_CORRELATION = 1e-6
_LEAST_DECAY = 1e-8


@estimator(
    "ACFDecay",
    family="timescale",
    estimand=Estimand.TAU,
    tag="acf_decay",
    min_length=16,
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
    if max_lag is not None:
        lags = np.full(len(x), min(max_lag, n - 1))
        decay = _decay(autocorrelation(x, lags[0])[:, 1:])
    else:
        decay, lags = _decay_above(x, min(_FIRST_LOOK, n // 4), rho_floor)
        slow = lags == _FIRST_LOOK
        if slow.any():
            decay[slow], lags[slow] = _decay_above(x[slow], n // 4, rho_floor)
    return Fit(
        np.where(decay > _LEAST_DECAY, 1 / decay, np.nan),
        diagnostics={"last_lag": lags},
        failure="acf_has_no_finite_decay_timescale",
    )


def _decay_above(x: Batch, last: int, floor: float) -> tuple[Vector, np.ndarray]:
    """The rate of decay until each row first falls below the floor, and that many lags."""
    rho = autocorrelation(x, last)[:, 1:]
    above = np.logical_and.accumulate(rho >= floor, axis=1)
    lags = above.sum(axis=1)
    return _decay((rho * above)[:, : lags.max()]), lags


def _decay(rho: Batch) -> Vector:
    usable = rho > _LEAST_CORRELATION
    k = np.arange(1.0, rho.shape[1] + 1)
    return -slope(k, np.log(np.where(usable, rho, 0)), least=_LEAST_LAGS)
