"""Users' own generators and steps, as the same components that built-in ones are."""

from collections.abc import Callable, Iterator, Sequence
from copy import copy
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from lrdbench.core.estimands import Estimand, Kind
from lrdbench.core.parameters import Params
from lrdbench.core.plugins.calling import as_numbers, failure_of
from lrdbench.core.plugins.isolation import isolated
from lrdbench.core.plugins.loading import UserFunction
from lrdbench.core.worker import WorkerLost
from lrdbench.records.draws import Draw, was_lost
from lrdbench.records.registry import Generator, Operator, Process, Streams
from lrdbench.records.spec import RecordSpec, completed

_SUPPLIED = ("rng", "seed", "sampling_rate")
_TRIALS = 4
# Not beta, which in most processes is some other coefficient.
_TRUTH_NAMES = {estimand.symbol: estimand for estimand in (Estimand.H, Estimand.D)}


@cache
def user_generator(code: UserFunction, name: str, kind: Kind) -> Generator:
    """From ``f(n, rng, **params) -> array``."""
    caller = code.load()

    def draw(rngs: Streams, /, *, n: int, **params: Any) -> Draw:
        return _collect(code, name, rngs, [n] * len(rngs), params, {}, n)

    return Generator(name=name, function=draw, caller=caller, describe=_describe, kind=kind)


def _describe(params: Params) -> Process:
    named = {
        estimand: float(params[name])
        for name, estimand in _TRUTH_NAMES.items()
        if type(params.get(name)) in (int, float)
    }
    try:
        return Process(completed(named))
    except ValueError:  # one of them means something else here, so the manifest must say
        return Process({})


@cache
def user_operator(code: UserFunction, name: str, kind: Kind | None) -> Operator:
    """From ``f(x, **params) -> array``."""
    caller = replace(code.load(), supplied=_SUPPLIED)
    lengths: dict[str, list[int]] = {}

    def apply(draw: Draw, rngs: Streams, /, **params: Any) -> Draw:
        rate = {"sampling_rate": draw.sampling_rate} if draw.sampling_rate else {}
        return _collect(code, name, rngs, list(draw.values), params, rate)

    def keeps(params: Params, n: int, rate: float | None) -> list[slice]:
        """Only a call can tell how long its results are."""
        if (key := repr((params, n, rate))) not in lengths:
            lengths[key] = sorted(set(trials(params, n, rate))) or [n]
        length, *others = lengths[key]
        if others:
            raise ValueError(
                f"it left {length:,} of {n:,} points in one trial and {others[-1]:,} in another; "
                "the records of a stratum need one length, so fill the gaps or drop a fixed number"
            )
        if length > n:
            raise ValueError(f"it makes {length:,} points of {n:,}; a step cannot add any")
        return [slice(n - length, None)]

    def trials(params: Params, n: int, rate: float | None) -> Iterator[int]:
        """Positive series, which any step can take. One that is not shortened ends the trials."""
        for rng in map(np.random.default_rng, range(_TRIALS)):
            trial = Draw(np.exp(rng.standard_normal((1, n))), sampling_rate=rate)
            if (made := apply(trial, [rng], **params)).failures:
                if was_lost(made):
                    return
                continue
            yield made.values.shape[1]
            if made.values.shape[1] == n:
                return

    def changes(spec: RecordSpec, params: Params) -> RecordSpec:
        return replace(spec, kind=kind or spec.kind, exact_model=None)

    return Operator(
        name=name,
        function=apply,
        caller=caller,
        family="plugin",
        keeps=keeps,
        changes=changes,
        correction_target="plugin",
    )


def _collect(
    code: UserFunction,
    name: str,
    rngs: Streams,
    inputs: Sequence[Any],
    params: Params,
    offered: Params,
    n: int | None = None,
) -> Draw:
    """A row from each input, of length ``n`` or else of the first one's. A call may fail alone."""
    rows: dict[int, np.ndarray] = {}
    failures = {}
    for row, (first, rng) in enumerate(zip(inputs, rngs, strict=True)):
        try:
            made = isolated(code, _series, first, int(rng.integers(2**63)), params, offered, n)
        except WorkerLost as loss:
            made = str(loss)
        if isinstance(made, str):
            failures[row] = f"record_failed: {name}: {made}"
        else:
            rows[row], n = made, made.size
    out = np.full((len(rngs), n or np.size(inputs[0])), np.nan)
    for row, values in rows.items():
        out[row] = values
    return Draw(out, failures=failures)


def _series(
    call: Callable[..., Any], first: Any, seed: int, params: Params, offered: Params, n: int | None
) -> np.ndarray | str:
    """One series, or why there is none."""
    try:
        returned = call(copy(first), seed, params, **offered)
        values = np.atleast_1d(as_numbers(returned, "an array of numbers").squeeze())
        if values.ndim != 1 or values.size != (n or values.size):
            wanted = f"{n} values" if n else "one series"
            raise ValueError(f"it must return {wanted}, not an array of shape {values.shape}")
    except BaseException as error:
        return failure_of(error)
    return values
