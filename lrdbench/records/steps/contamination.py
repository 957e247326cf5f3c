"""What is added to a clean series. Sizes are in units of its standard deviation."""

from dataclasses import replace
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from lrdbench.core.arrays import Batch
from lrdbench.core.durations import TakesUnit
from lrdbench.core.parameters import Count, Fraction, NonNegative, Params, Positive, Probability
from lrdbench.numerics.rows import standardise
from lrdbench.records.draws import Draw
from lrdbench.records.registry import Streams, contamination


def _add(draw: Draw, relative: np.ndarray | float) -> Batch:
    return draw.values + relative * np.nanstd(draw.values, axis=1, keepdims=True)


def _check_step(params: Params, n: int) -> None:
    if not 0 < int(params["position"] * n) < n:
        raise ValueError(f"position {params['position']} is not inside a series of {n} points")


@contamination(
    "step_change",
    family="level",
    shifts_mean_by=("shift",),
    check_length=_check_step,
    always_shown=("position",),
)
def step_change(draw: Draw, rngs: Streams, *, shift: float, position: Fraction = 0.5) -> Batch:
    """A step of `shift` standard deviations, after the first `floor(position n)` samples.

    A break in the mean is the classic cause of spurious long memory (Diebold and Inoue 2001).
    """
    n = draw.values.shape[1]
    return _add(draw, shift * (np.arange(n) >= int(position * n)))


@contamination("level_shift", family="level", shifts_mean_by=("shift",), check_length=_check_step)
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


@contamination(
    "random_level_shifts",
    cites="hou2014",
    family="level",
    shifts_mean_by=("expected_shifts", "shift_sd"),
    check_length=_check_shifts,
)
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


@contamination("polynomial_trend", family="trend", shifts_mean_by=("strength",))
def polynomial_trend(
    draw: Draw, rngs: Streams, *, order: Annotated[int, Field(ge=1, le=32)], strength: float
) -> Batch:
    """A trend whose standard deviation is `strength` times that of the series.

    Its shape is `u + u^2 + ... + u^order`, centred, with u running evenly from -1 to 1.
    """
    u = np.linspace(-1, 1, draw.values.shape[1])
    return _add(draw, strength * standardise(np.polyval([1.0] * order + [0.0], u).astype(float)))


@contamination("power_trend", family="trend", shifts_mean_by=("amplitude",))
def power_trend(draw: Draw, rngs: Streams, *, amplitude: float, power: Positive = 1.0) -> Batch:
    """The trend `amplitude (t / n)^power` for t from 1 to n, in standard deviations."""
    n = draw.values.shape[1]
    return _add(draw, amplitude * (np.arange(1, n + 1) / n) ** power)


@contamination("cycle", family="periodic", shifts_mean_by=("amplitude",))
def cycle(
    draw: Draw, rngs: Streams, *, period: Annotated[float, Field(ge=2)], amplitude: float
) -> Batch:
    """A sine of `period` samples that peaks at `amplitude` standard deviations, in random phase."""
    phases = np.array([[rng.random()] for rng in rngs])
    turns = np.arange(draw.values.shape[1]) / period + phases
    return _add(draw, amplitude * np.sin(2 * np.pi * turns))


@contamination("heavy_tail_noise", family="heavy_tail")
def heavy_tail_noise(
    draw: Draw, rngs: Streams, *, scale: NonNegative, df: Annotated[float, Field(ge=0.2)] = 5.0
) -> Batch:
    """Independent Student t noise with `df` degrees of freedom.

    Its sample standard deviation is `scale` times that of the series. At `df` of 2 or less a few
    values make up nearly all of that, and the rest of the noise is slight.
    """
    noise = np.array([rng.standard_t(df, draw.values.shape[1]) for rng in rngs])
    return _add(draw, scale * noise / noise.std(axis=1, keepdims=True))


@contamination("white_noise", family="noise")
def white_noise(draw: Draw, rngs: Streams, *, scale: NonNegative) -> Batch:
    """Independent Gaussian noise of `scale` standard deviations, as from errors of measurement.

    It raises the spectrum evenly, which pulls estimates towards H = 1/2. The truth stays that of
    the clean series. Below H = 1/2 the noise dominates the lowest frequencies, so an estimator
    can recover that truth only by modelling the noise.
    """
    return _add(draw, scale * np.array([rng.standard_normal(draw.values.shape[1]) for rng in rngs]))


@contamination("rounding", family="noise")
def rounding(draw: Draw, rngs: Streams, *, resolution: Positive) -> Batch:
    """Each value is rounded to the nearest multiple of `resolution` standard deviations.

    Up to a resolution of about 1, this acts like white noise of `resolution / sqrt(12)`.
    """
    spread = np.nanstd(draw.values, axis=1, keepdims=True)
    tick = resolution * np.where(spread > 0, spread, 1.0)
    return tick * np.rint(draw.values / tick)


def _stretch_lengths(n: int, rate: float, length: int) -> np.ndarray:
    missing = round(rate * n)
    return np.diff(np.append(np.arange(0, missing, length), missing))


def _check_stretches(params: Params, n: int) -> None:
    lengths = _stretch_lengths(n, params["rate"], params["length"])
    if lengths.size >= n - lengths.sum():
        raise ValueError(
            f"{n} points cannot hold {lengths.size} separate stretches; lower rate or raise length"
        )


def _left_by_stretches(params: Params, n: int, rate: float | None) -> list[slice]:
    return [slice(n - round(params["rate"] * n) if params["fill"] == "drop" else n)]


@contamination(
    "missing_stretches", family="missing", check_length=_check_stretches, keeps=_left_by_stretches
)
def missing_stretches(
    draw: Draw,
    rngs: Streams,
    *,
    rate: Annotated[float, Field(ge=0, lt=1)],
    length: Annotated[Count, TakesUnit] = 10,
    fill: Literal["interpolate", "mean", "drop", "none"] = "interpolate",
) -> Batch | Draw:
    """`round(rate n)` values are lost, in stretches of `length` at random places.

    The last stretch holds the remainder. Stretches touch neither each other nor the ends.
    `fill` says what is done with each gap: `interpolate` draws a straight line across it, `mean`
    puts in the mean of the values that are left, `drop` closes it, which shortens the series, and
    `none` leaves it to the estimator.
    """
    n = draw.values.shape[1]
    lengths = _stretch_lengths(n, rate, length)
    left = n - int(lengths.sum())
    skipped = np.zeros((len(rngs), left), dtype=np.int64)
    for rng, row in zip(rngs, skipped, strict=True):
        row[1 + np.sort(rng.choice(left - 1, lengths.size, replace=False))] = lengths
    kept = np.arange(left) + np.cumsum(skipped, axis=1)
    values = np.take_along_axis(draw.values, kept, axis=1)
    if fill == "drop":
        latent = {
            name: np.take_along_axis(part, kept, axis=1) for name, part in draw.latent.items()
        }
        return replace(draw.take(slice(left)), values=values, latent=latent)
    if fill == "interpolate":
        return np.array([np.interp(np.arange(n), *row) for row in zip(kept, values, strict=True)])
    filled = np.full(draw.values.shape, values.mean(axis=1)[:, None] if fill == "mean" else np.nan)
    np.put_along_axis(filled, kept, values, axis=1)
    return filled
