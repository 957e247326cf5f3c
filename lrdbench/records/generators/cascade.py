"""The binomial cascade, whose multifractal spectrum is known exactly."""

import math
from functools import partial
from typing import Annotated

import numpy as np
from pydantic import Field

from lrdbench.core.arrays import Batch
from lrdbench.core.estimands import Estimand
from lrdbench.core.parameters import Length, Params, Positive
from lrdbench.records.registry import Process, Streams, generator
from lrdbench.records.spec import memory_truths


def _exponent(weight: float, q: float) -> float:
    if abs(q) < 1e-6:
        return -math.log2(weight * (1 - weight)) / 2
    return float(1 - np.logaddexp2(q * math.log2(weight), q * math.log2(1 - weight))) / q


def _truth(weight: float, estimand: Estimand) -> float | None:
    if estimand is Estimand.C2:
        return -(math.log(weight / (1 - weight)) ** 2) / (4 * math.log(2))
    return None if estimand.order is None else _exponent(weight, estimand.order)


def _describe(params: Params) -> Process:
    weight = params["weight"]
    return Process(
        memory_truths(Estimand.H, _exponent(weight, 2)), truth_of=partial(_truth, weight)
    )


@generator("BinomialCascade", cites="kantelhardt2002", describe=_describe)
def binomial_cascade(
    rngs: Streams,
    *,
    n: Length,
    weight: Annotated[float, Field(gt=0.5, le=0.95)] = 0.7,
    random_sides: bool = True,
    sigma: Positive = 1.0,
) -> Batch:
    """A mass that is halved again and again, with the share `weight` going to one half.

    The heavier half is drawn at random, or is always the second with `random_sides: false`. The
    cascade has the next power of two as its length and `sigma` as its mean, and the series is its
    first n values. With a = `weight`, the truths are `h(q) = (1 - log2(a^q + (1 - a)^q)) / q`
    (Kantelhardt et al. 2002), `c2 = -ln(a / (1 - a))^2 / (4 ln 2)`, and H = h(2) with its d and
    beta.
    """
    mass = np.full((len(rngs), 1), sigma)
    while (size := mass.shape[1]) < n:
        swapped = np.array([rng.random(size) < 0.5 for rng in rngs]) & random_sides
        first = np.where(swapped, weight, 1 - weight)
        mass = 2 * np.stack([mass * first, mass * (1 - first)], axis=2).reshape(len(rngs), -1)
    return mass[:, :n]
