"""Long memory in the size of returns."""

from functools import partial
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from lrdbench.core.arrays import Batch
from lrdbench.core.estimands import Estimand
from lrdbench.core.parameters import Length, Params, Positive
from lrdbench.numerics.gaussian import arfima_autocovariance, stationary_gaussian
from lrdbench.records.generators.filtering import white_noise
from lrdbench.records.generators.fractional import CIRCULANT
from lrdbench.records.registry import Process, Streams, generator
from lrdbench.records.spec import memory_truths


def _describe(params: Params) -> Process:
    d = 0.0 if params["output"] == "returns" else params["d"]
    truths = memory_truths(Estimand.D, d) | {Estimand.CLASS: float(d > 0)}
    return Process(truths, truth_family=f"LMSV:{params['output']}", keys=CIRCULANT)


@generator("LMSV", cites="breidt1998", describe=_describe)
def lmsv(
    rngs: Streams,
    *,
    n: Length,
    d: Annotated[float, Field(ge=0, lt=0.5)],
    output: Literal["returns", "absolute_returns", "log_squares"] = "log_squares",
    volatility_sd: Annotated[float, Field(gt=0, le=5)] = 1.0,
    sigma: Positive = 1.0,
) -> Batch:
    """Long-memory stochastic volatility (Breidt, Crato and de Lima 1998).

    Returns are `r = sigma exp(h / 2) z`. The log variance h is exact ARFIMA(0,d,0) whose
    innovations have standard deviation `volatility_sd`, and z is independent standard normal
    noise. The truth depends on `output`:

    - `returns`: r is uncorrelated, so the truth is d = 0 whatever `d` says.
    - `log_squares`: `ln r^2` is h plus white noise of variance `pi^2 / 2`. The truth is `d`.
    - `absolute_returns`: the autocovariance of `|r|` is proportional to `exp(c / 4) - 1`, where c
      is that of h, so it decays at the same rate. The truth is `d`.

    The noise hides the memory at high frequencies, so most estimators fall short of `d`.
    """
    h = volatility_sd * stationary_gaussian(rngs, partial(arfima_autocovariance, d), n)
    noise = sigma * white_noise(rngs, n)
    if output == "log_squares":
        return h + 2 * np.log(np.abs(noise))
    return np.exp(h / 2) * (noise if output == "returns" else np.abs(noise))
