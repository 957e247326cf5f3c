"""What is added to a clean series. Sizes are in units of its standard deviation."""

from typing import Annotated

import numpy as np
from pydantic import Field

from lrdbench.core.arrays import Batch
from lrdbench.core.parameters import Fraction, NonNegative, Params, Probability
from lrdbench.numerics.rows import standardise
from lrdbench.records.registry import Draw, Streams, contamination


def _add(draw: Draw, relative: np.ndarray | float) -> Batch:
    return draw.values + relative * draw.values.std(axis=1, keepdims=True)


def _check_step(params: Params, n: int) -> None:
    if not 0 < int(params["position"] * n) < n:
        raise ValueError(f"position {params['position']} is not inside a series of {n} points")


@contamination("step_change", family="level", check_length=_check_step, always_shown=("position",))
def step_change(draw: Draw, rngs: Streams, *, shift: float, position: Fraction = 0.5) -> Batch:
    """A step of `shift` standard deviations, after the first `floor(position n)` samples.

    A break in the mean is the classic cause of spurious long memory (Diebold and Inoue 2001).
    """
    n = draw.values.shape[1]
    return _add(draw, shift * (np.arange(n) >= int(position * n)))


@contamination("level_shift", family="level", check_length=_check_step)
def level_shift(draw: Draw, rngs: Streams, *, shift: float, position: Fraction = 0.5) -> Batch:
    """Another name for `step_change`. To move the whole series, use `constant_offset`."""
    return step_change(draw, rngs, shift=shift, position=position)


@contamination("constant_offset", family="level")
def constant_offset(draw: Draw, rngs: Streams, *, shift: float) -> Batch:
    """`shift` standard deviations added to every sample.

    A control: an estimator that ignores the mean does not move at all.
    """
    return _add(draw, shift)


def _check_shifts(params: Params, n: int) -> None:
    if params["expected_shifts"] > n:
        raise ValueError(f"{n} points cannot hold {params['expected_shifts']:g} shifts")


@contamination("random_level_shifts", family="level", check_length=_check_shifts)
def random_level_shifts(
    draw: Draw,
    rngs: Streams,
    *,
    expected_shifts: NonNegative,
    shift_sd: NonNegative = 1.0,
    relative: bool = True,
) -> Batch:
    """A mean that jumps at random times, and stays where it lands (Hou and Perron 2014).

    Each step has a jump with probability `expected_shifts / n`. Jumps are normal with standard
    deviation `shift_sd`: in standard deviations of the clean series, or in its own units with
    `relative: false`.
    """
    jumps = np.zeros(draw.values.shape)
    for rng, row in zip(rngs, jumps, strict=True):
        count = rng.binomial(row.size, expected_shifts / row.size)
        row[rng.choice(row.size, count, replace=False)] = rng.normal(0, shift_sd, count)
    level = np.cumsum(jumps, axis=1)
    return _add(draw, level) if relative else draw.values + level


@contamination("outliers", family="impulsive")
def outliers(draw: Draw, rngs: Streams, *, rate: Probability, amplitude: float) -> Batch:
    """Spikes of `amplitude` standard deviations, up or down with equal chance.

    They fall at `round(rate n)` distinct random places: at least one, unless `rate` is 0.
    """
    spikes = np.zeros(draw.values.shape)
    count = max(1, round(rate * draw.values.shape[1])) if rate else 0
    for rng, row in zip(rngs, spikes, strict=True):
        row[rng.choice(row.size, count, replace=False)] = rng.choice([-1.0, 1.0], count)
    return _add(draw, amplitude * spikes)


@contamination("polynomial_trend", family="trend")
def polynomial_trend(
    draw: Draw, rngs: Streams, *, order: Annotated[int, Field(ge=1, le=32)], strength: float
) -> Batch:
    """A trend whose standard deviation is `strength` times that of the series.

    Its shape is `u + u^2 + ... + u^order`, centred, with u running evenly from -1 to 1.
    """
    u = np.linspace(-1, 1, draw.values.shape[1])
    return _add(draw, strength * standardise(np.polyval([1.0] * order + [0.0], u).astype(float)))


@contamination("cycle", family="periodic")
def cycle(
    draw: Draw, rngs: Streams, *, period: Annotated[float, Field(ge=2)], amplitude: float
) -> Batch:
    """A sine of `period` samples that peaks at `amplitude` standard deviations, in random phase."""
    phases = np.array([[rng.random()] for rng in rngs])
    turns = np.arange(draw.values.shape[1]) / period + phases
    return _add(draw, amplitude * np.sin(2 * np.pi * turns))


@contamination("heavy_tail_noise", family="heavy_tail", aliases={"alpha": "df"})
def heavy_tail_noise(
    draw: Draw, rngs: Streams, *, scale: NonNegative, df: Annotated[float, Field(ge=0.2)] = 5.0
) -> Batch:
    """Independent Student t noise with `df` degrees of freedom.

    Its sample standard deviation is `scale` times that of the series. At `df` of 2 or less a few
    values make up nearly all of that, and the rest of the noise is slight.
    """
    noise = np.array([rng.standard_t(df, draw.values.shape[1]) for rng in rngs])
    return _add(draw, scale * noise / noise.std(axis=1, keepdims=True))
