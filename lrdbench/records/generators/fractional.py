"""Fractional Gaussian processes, simulated exactly."""

from functools import partial

from lrdbench.core.arrays import Batch
from lrdbench.core.estimands import Estimand
from lrdbench.core.parameters import Fraction, Length, Params, Positive
from lrdbench.numerics.gaussian import fgn_autocovariance, stationary_gaussian
from lrdbench.records.registry import Process, Streams, generator, memory_truths


def _describe_fgn(params: Params) -> Process:
    H = params["H"]
    truths = memory_truths(Estimand.H, H) | {Estimand.TAU: None, Estimand.CLASS: float(H > 0.5)}
    return Process(truths, keys={"simulation_method": "circulant_embedding"})


@generator("fGn", describe=_describe_fgn)
def fgn(rngs: Streams, *, n: Length, H: Fraction, sigma: Positive = 1.0) -> Batch:
    """Fractional Gaussian noise with standard deviation ``sigma``."""
    return sigma * stationary_gaussian(rngs, partial(fgn_autocovariance, H), n)
