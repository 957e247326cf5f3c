"""Short memory that mimics long memory over a range of scales."""

from typing import Annotated

import numpy as np
from pydantic import Field

from lrdbench.core.arrays import Batch, Vector
from lrdbench.core.estimands import Estimand
from lrdbench.core.parameters import Length, Params, Positive
from lrdbench.numerics.gaussian import stationary_gaussian
from lrdbench.numerics.rows import standardise
from lrdbench.records.generators.fractional import CIRCULANT
from lrdbench.records.registry import Process, Streams, generator
from lrdbench.records.spec import memory_truths

Timescale = Annotated[float, Field(ge=1e-3, le=1e9)]
# After this many timescales a correlation is below rounding error.
_REACH = 40


def _describe(params: Params) -> Process:
    truths = memory_truths(Estimand.H, 0.5) | {Estimand.TAU: None, Estimand.CLASS: 0.0}
    return Process(truths, keys=CIRCULANT)


def _check(params: Params) -> None:
    if params["n_components"] > 1 and params["tau_min"] > params["tau_max"]:
        raise ValueError(f"tau_min ({params['tau_min']}) is above tau_max ({params['tau_max']})")


@generator("multi_timescale", describe=_describe, check=_check)
def multi_timescale(
    rngs: Streams,
    *,
    n: Length,
    sigma: Positive = 1.0,
    n_components: Annotated[int, Field(ge=1, le=256)] = 8,
    tau_min: Timescale = 1.5,
    tau_max: Timescale = 16.0,
    beta_target: Annotated[float, Field(ge=-10, le=10)] = 1.0,
) -> Batch:
    """A sum of independent AR(1) series: short memory that looks long below `tau_max`.

    The `n_components` timescales run geometrically from `tau_min` to `tau_max`. Each has the
    correlation `exp(-k / tau)` and a variance proportional to `tau^beta_target`. The sum is drawn
    exactly, so it needs no `burnin`, and is scaled to sample mean 0 and standard deviation `sigma`.
    Truths: H = 1/2, d = beta = 0, and the class 0.

    Between the timescales the spectral exponent is near `1 + beta_target` (at most 2), and not
    `beta_target` itself.
    """
    timescales = np.geomspace(tau_min, tau_max, n_components)

    def autocovariance(lags: int) -> Vector:
        total = np.zeros(lags)
        for tau in timescales:
            k = np.arange(min(lags, int(_REACH * tau) + 1))
            total[: k.size] += tau**beta_target * np.exp(-k / tau)
        return total

    return sigma * standardise(stationary_gaussian(rngs, autocovariance, n))
