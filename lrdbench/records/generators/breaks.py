"""White noise about a level that moves now and then: false long memory."""

import numpy as np

from lrdbench.core.arrays import Batch
from lrdbench.core.estimands import Estimand
from lrdbench.core.parameters import Fraction, Length, NonNegative, Params, Positive
from lrdbench.records.generators.filtering import white_noise
from lrdbench.records.registry import Process, Streams, generator
from lrdbench.records.spec import memory_truths


def _describe(params: Params) -> Process:
    return Process(
        memory_truths(Estimand.D, 0.0) | {Estimand.CLASS: 0.0}, shifts_mean=params.get("shift") != 0
    )


@generator("MarkovSwitching", cites="diebold2001", describe=_describe)
def markov_switching(
    rngs: Streams,
    *,
    n: Length,
    switch_prob: Fraction = 0.005,
    shift: NonNegative = 1.0,
    sigma: Positive = 1.0,
) -> Batch:
    """White noise whose mean switches between two regimes (Diebold and Inoue 2001).

    `x = sigma (z + shift s)`, where z is standard normal and s is -1/2 or 1/2. The regime s
    starts at either with equal chance, and flips with probability `switch_prob` at each step. The
    autocovariance at lag k > 0 is `(sigma shift)^2 (1 - 2 switch_prob)^k / 4`: short memory, which
    looks long when a series holds few switches. Truths: d = beta = 0, H = 1/2, and the class 0.
    """
    chances = np.concatenate([[0.5], np.full(n - 1, switch_prob)])
    high = np.logical_xor.accumulate(np.array([rng.random(n) < chances for rng in rngs]), axis=1)
    return sigma * (white_noise(rngs, n) + shift * (high - 0.5))


@generator("STOPBREAK", cites="engle1999 diebold2001", describe=_describe)
def stopbreak(rngs: Streams, *, n: Length, gamma: Positive = 100.0, sigma: Positive = 1.0) -> Batch:
    """Stochastic permanent breaks: large shocks last, and small ones pass (Engle and Smith 1999).

    `x = sigma (m + z)`, where z is standard normal. The level m starts at 0, and after each shock
    moves by the share `z^2 / (gamma + z^2)` of it. A small `gamma` gives a random walk, and a
    large one white noise; the level's steps have a variance near `15 / gamma^2`.

    Truths: d = beta = 0, H = 1/2, and the class 0. As under `random_level_shifts`, they are those
    of the noise about the level. The level itself has a unit root, so no fractional d is right,
    and estimates between 0 and 1 are false long memory (Diebold and Inoue 2001).
    """
    z = white_noise(rngs, n)
    lasting = z**3 / (gamma + z**2)
    return sigma * (z + np.cumsum(lasting, axis=1) - lasting)
