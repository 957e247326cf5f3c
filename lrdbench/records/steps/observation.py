"""How a series is observed: with gaps, at uneven times, through a filter. The truth stays."""

from typing import Annotated, Literal

import numpy as np
import scipy
from pydantic import Field

from lrdbench.core.arrays import Batch
from lrdbench.core.durations import TakesUnit
from lrdbench.core.parameters import NonNegative, Params
from lrdbench.records.draws import Draw
from lrdbench.records.registry import Streams, contamination

Period = Annotated[int, Field(ge=3), TakesUnit]
Order = Annotated[int, Field(ge=1, le=8)]


@contamination("missing_at_random", family="missing", allows_gaps=True)
def missing_at_random(
    draw: Draw, rngs: Streams, *, rate: Annotated[float, Field(ge=0, lt=1)]
) -> Batch:
    """`round(rate n)` values, at random places other than the ends, become gaps."""
    values = draw.values.copy()
    for rng, inner in zip(rngs, values[:, 1:-1], strict=True):
        inner[rng.permutation(inner.size)[: round(rate * values.shape[1])]] = np.nan
    return values


@contamination("uneven_sampling", family="missing", allows_gaps=True)
def uneven_sampling(
    draw: Draw,
    rngs: Streams,
    *,
    mean_step: Annotated[float, Field(ge=1)],
    growth: Annotated[float, Field(ge=1, le=1000)] = 1.0,
) -> Batch:
    """The series is seen only at random times, and the samples between them become gaps.

    The times are `mean_step` samples apart on average at the start, and `growth` times as far
    apart at the end, as in a core whose older layers are thinner.
    """
    n = draw.values.shape[1]
    steps = mean_step * np.linspace(1, growth, n)
    return np.where([rng.random(n) * steps < 1 for rng in rngs], draw.values, np.nan)


def _check_period(params: Params, n: int) -> None:
    if params["period"] > n:
        raise ValueError(f"a period of {params['period']:,} is longer than the series ({n:,})")


def _butterworth(x: Batch, kind: Literal["highpass", "lowpass"], period: int, order: int) -> Batch:
    sections = scipy.signal.butter(order, 2 / period, kind, output="sos")
    padding = min(3 * period, x.shape[1] - 1)
    return scipy.signal.sosfiltfilt(sections, x, padtype="even", padlen=padding)


@contamination("high_pass", family="filter", check_length=_check_period, ignores_level=True)
def high_pass(draw: Draw, rngs: Streams, *, period: Period, order: Order = 2) -> Batch:
    """Removes periods longer than `period`, by a Butterworth filter run forwards and backwards.

    The truth stays that of the series before, which now shows only at shorter periods.
    """
    return _butterworth(draw.values, "highpass", period, order)


@contamination("low_pass", family="filter", check_length=_check_period)
def low_pass(draw: Draw, rngs: Streams, *, period: Period, order: Order = 2) -> Batch:
    """Removes periods shorter than `period`, by a Butterworth filter run forwards and backwards."""
    return _butterworth(draw.values, "lowpass", period, order)


@contamination("position_noise", family="noise")
def position_noise(draw: Draw, rngs: Streams, *, scale: NonNegative) -> Batch:
    """Gaussian errors in the positions of a path, of `scale` standard deviations of its steps."""
    step = np.nanstd(np.diff(draw.values), axis=1, keepdims=True)
    return draw.values + scale * step * [rng.standard_normal(draw.values.shape[1]) for rng in rngs]
