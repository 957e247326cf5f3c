"""From prices, returns or a volatility to the series whose memory is that of the volatility."""

from dataclasses import replace
from typing import Literal

import numpy as np
import scipy

from lrdbench.core.arrays import Batch, Vector
from lrdbench.core.parameters import Params
from lrdbench.records.draws import Draw
from lrdbench.records.registry import Streams, transform
from lrdbench.records.steps.transforms import abs_log_return, absolute, gives_unknown_noise, log_abs

# A random walk's variance over the sum of its squared steps follows the Cramér-von Mises law. These
# are its 0.3% and 12% points. The second is for steps so large that few prices take them.
_LEAST_WANDERING, _LEAST_IF_LARGE, _LARGE_STEP = 0.02, 0.05, 0.05
# Returns have no such correlation or excess of falls, if that is so many standard errors.
_MOST_CORRELATION, _MOST_EXCESS, _ERRORS = 0.2, 0.2, 4
_LONGEST_WINDOW = 366


def _keeps(params: Params, n: int, rate: float | None) -> list[slice]:
    return [slice(1 if params["of"] in (None, "prices") else 0, None)]


@transform("volatility", keeps=_keeps, changes=gives_unknown_noise, allows_gaps=True)
def volatility(
    draw: Draw,
    rngs: Streams,
    *,
    of: Literal["prices", "returns", "volatility", "log_volatility"] | None = None,
) -> Draw | Batch:
    """A measure of volatility, from a series of the kind that `of` names.

    `prices` give their absolute log returns, `returns` their absolute values, a `volatility` or a
    variance its logarithm (as `log_abs`), and a `log_volatility` stays as it is. Without `of` the
    series must look like prices: positive, with a logarithm that is close to a random walk.
    """
    if of == "log_volatility":
        return draw.values
    if of == "volatility":
        return log_abs(draw, rngs)
    if of == "returns":
        return absolute(draw, rngs)
    made = abs_log_return(draw, rngs)
    doubts = {} if of else dict(enumerate(map(_unlike_prices, draw.values)))
    refusals = {
        row: f"record_failed: these do not look like prices, since {why}; say what they are with "
        "--transform volatility:of=volatility (or of=log_volatility, returns or prices)"
        for row, why in doubts.items()
        if why
    }
    return replace(made, failures={**made.failures, **refusals})


def _unlike_prices(x: Vector) -> str | None:
    if np.mean(x < 0) > 0.1:
        return "many are negative"
    logs = np.log(x[x > 0])
    steps = np.diff(logs)
    steps = steps[steps != 0]
    if steps.size < 2:
        return None
    least = _LEAST_IF_LARGE if steps.std() > _LARGE_STEP else _LEAST_WANDERING
    if logs.var() < least * (steps @ steps):
        return "they keep returning to one level"
    chance = _ERRORS / np.sqrt(steps.size)
    if -np.sign(steps - steps.mean()).mean() > max(_MOST_EXCESS, chance):
        return "they jump up and then decay, like a fitted volatility"
    ranks = np.diff(logs).argsort().argsort() - (logs.size - 2) / 2
    # The bounce between bid and ask gives real prices a negative correlation at lag 1.
    products = scipy.signal.correlate(ranks, ranks, method="fft")[ranks.size + 1 :]
    if -products[:_LONGEST_WINDOW].min(initial=0) / (ranks @ ranks) > max(
        _MOST_CORRELATION, chance
    ):
        return "each change is undone a fixed time later, as in a rolling volatility"
    return None
