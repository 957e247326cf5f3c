"""Transforms: steps that make the series to be studied out of the one that was measured."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from lrdbench.core.arrays import Batch
from lrdbench.core.durations import TakesUnit
from lrdbench.core.estimands import Estimand, Kind
from lrdbench.core.limits import MAX_CELLS, MAX_SERIES_LENGTH
from lrdbench.core.parameters import Params
from lrdbench.records.draws import Draw
from lrdbench.records.registry import Streams, transform
from lrdbench.records.spec import RecordSpec, completed

Samples = Annotated[int, Field(ge=1, le=MAX_SERIES_LENGTH), TakesUnit]


def forgets_truth(spec: RecordSpec, params: Params) -> RecordSpec:
    return replace(spec, truths={}, exact_model=None)


def gives_unknown_noise(spec: RecordSpec, params: Params) -> RecordSpec:
    return replace(forgets_truth(spec, params), kind=Kind.NOISE)


def _differences(spec: RecordSpec, params: Params) -> RecordSpec:
    if spec.kind is Kind.PATH:
        return replace(spec, kind=Kind.NOISE)
    d = spec.truths.get(Estimand.D)
    truths = {} if d is None else completed({Estimand.D: round(d - 1, 14)})
    return replace(spec, truths=truths, exact_model=None)


def _all_but_first(params: Params, n: int, rate: float | None) -> list[slice]:
    return [slice(1, None)]


@transform("diff", keeps=_all_but_first, changes=_differences, allows_gaps=True, ignores_level=True)
def diff(draw: Draw, rngs: Streams) -> Batch:
    """Each value less the one before. A path becomes its noise; the d of a noise falls by 1."""
    return np.diff(draw.values, axis=1)


def _of_logarithms(draw: Draw, name: str, then: Callable[[Batch], Batch], advice: str) -> Draw:
    failures = {}
    for row in np.flatnonzero((draw.values <= 0).any(axis=1)).tolist():
        at = int((draw.values[row] <= 0).argmax())
        failures[row] = (
            f"record_failed: {draw.times.place(at)}: {draw.values[row, at]:g} has no logarithm, "
            f"which transform {name} needs; {advice}"
        )
    with np.errstate(all="ignore"):
        return Draw(then(np.log(draw.values)), failures=failures)


_USE_DIFF = "use diff, or list it in na_values if it means missing"


@transform("log", changes=forgets_truth, allows_gaps=True)
def log(draw: Draw, rngs: Streams) -> Draw:
    """The natural logarithm, of values that are all above 0."""
    return _of_logarithms(draw, "log", lambda logs: logs, _USE_DIFF)


@transform("log_return", keeps=_all_but_first, changes=gives_unknown_noise, allows_gaps=True)
def log_return(draw: Draw, rngs: Streams) -> Draw:
    """The differences of the logarithms: from prices to returns."""
    return _of_logarithms(draw, "log_return", np.diff, _USE_DIFF)


@transform("abs_log_return", keeps=_all_but_first, changes=gives_unknown_noise, allows_gaps=True)
def abs_log_return(draw: Draw, rngs: Streams) -> Draw:
    """`log_return` and then `abs`: from prices to a measure of volatility."""
    return _of_logarithms(draw, "abs_log_return", lambda logs: abs(np.diff(logs)), _USE_DIFF)


@transform("abs", changes=forgets_truth, allows_gaps=True)
def absolute(draw: Draw, rngs: Streams) -> Batch:
    """The absolute value."""
    return np.abs(draw.values)


@transform("square", changes=forgets_truth, allows_gaps=True)
def square(draw: Draw, rngs: Streams) -> Batch:
    """The square."""
    return np.square(draw.values)


@transform("exp", changes=forgets_truth, allows_gaps=True)
def exp(draw: Draw, rngs: Streams, *, scale: float = 1.0) -> Batch:
    """`exp(scale x)`, which makes Gaussian noise skewed."""
    with np.errstate(over="ignore"):
        return np.exp(scale * draw.values)


@transform("log_abs", changes=forgets_truth, allows_gaps=True)
def log_abs(
    draw: Draw, rngs: Streams, *, offset: Annotated[float, Field(ge=0)] | None = None
) -> Draw:
    """The logarithm of the absolute value: of returns, the log-volatility plus noise.

    0 has no logarithm, and prices often stand still. `offset` is added to every absolute value
    first, in units of their mean. By default it is 0.01 if the series holds a 0, and otherwise 0.
    """
    sizes = np.abs(draw.values)
    share = 0.01 * (sizes == 0).any(axis=1, keepdims=True) if offset is None else offset
    known = np.isfinite(sizes)
    mean = sizes.sum(axis=1, keepdims=True, where=known) / np.maximum(known.sum(axis=1), 1)[:, None]
    lifted = replace(draw, values=sizes + share * mean)
    return _of_logarithms(lifted, "log_abs", lambda logs: logs, "give an offset above 0")


def _blocks(params: Params, n: int, rate: float | None) -> list[slice]:
    return [slice(0, n - n % params["block"], params["block"])]


def _aggregates(spec: RecordSpec, params: Params) -> RecordSpec:
    """Block means of fGn are fGn; of other processes they keep only the memory."""
    exact = spec.exact_model == "fgn" and spec.kind is Kind.NOISE
    truths = {e: value for e, value in spec.truths.items() if e is not Estimand.TAU}
    return replace(spec, truths=truths, exact_model="fgn" if exact else None)


@transform("aggregate", keeps=_blocks, changes=_aggregates, allows_gaps=True)
def aggregate(
    draw: Draw, rngs: Streams, *, block: Samples, how: Literal["mean", "sum"] = "mean"
) -> Batch:
    """The mean or the sum of each `block` samples. What is left at the end is dropped.

    A missing value counts as the mean of its block. A block that lacks over half is missing.
    """
    rows, n = draw.values.shape
    blocks = draw.values[:, : n - n % block].reshape(rows, -1, block)
    sums = blocks.sum(axis=2)
    gappy = np.isnan(sums)
    known = np.count_nonzero(~np.isnan(blocks[gappy]), axis=1)
    sums[gappy] = (
        np.nansum(blocks[gappy], axis=1) * block / np.where(2 * known < block, np.nan, known)
    )
    return sums / block if how == "mean" else sums


def _windows(params: Params, n: int, rate: float | None) -> list[slice]:
    length = params["length"]
    starts = range(0, n - length + 1, params["step"] or length)
    if not starts:
        raise ValueError(f"a window of {length:,} points is longer than the series ({n:,})")
    if len(starts) > MAX_CELLS:
        raise ValueError(f"it makes {len(starts):,} windows; the limit is {MAX_CELLS:,}")
    return _slices(starts, length)


@lru_cache(maxsize=8)
def _slices(starts: range, length: int) -> list[slice]:
    """Each window asks for the list, so making it anew would take quadratic time."""
    return [slice(start, start + length) for start in starts]


@transform(
    "window",
    keeps=_windows,
    changes=lambda spec, params: spec,
    splits=True,
    costly=True,
    allows_gaps=True,
)
def window(draw: Draw, rngs: Streams, *, length: Samples, step: Samples | None = None) -> Batch:
    """Cuts a series into several, each `length` long, to follow an estimate over time.

    They start `step` apart: by default `length`, so that they do not overlap.
    """
    return draw.values
