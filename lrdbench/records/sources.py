"""Where records come from: a point of a generator's grid, or one series of the user's."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from lrdbench.core.errors import LrdbenchError
from lrdbench.core.estimands import Estimand, Kind
from lrdbench.core.identity import derive_seeds, digest
from lrdbench.core.parameters import Params
from lrdbench.core.plugins.loading import UserFunction
from lrdbench.core.times import Times
from lrdbench.records.chain import Step, given, spec_after
from lrdbench.records.draws import Draw
from lrdbench.records.plugins import user_generator
from lrdbench.records.registry import GENERATORS, Generator, Process
from lrdbench.records.series import Series
from lrdbench.records.spec import RecordSpec, Truths

# The last series that was made for a splitting step, so that its parts need not make it again.
_whole: dict[Any, Draw] = {}


def streams(identity: str, replicates: range, purpose: str = "values") -> list[np.random.Generator]:
    return [np.random.default_rng(seed) for seed in derive_seeds(identity, replicates, purpose)]


@dataclass(frozen=True, eq=False, kw_only=True)
class Source(ABC):
    """Series, and the steps that are part of what they are."""

    transform: tuple[Step, ...] = ()
    # For one window of a longer series, where it lies: stratum keys.
    window: Mapping[str, Any] = field(default_factory=dict)

    @property
    @abstractmethod
    def origin(self) -> str:
        """The identity that all windows of one series share. Its seeds follow from this."""

    @property
    @abstractmethod
    def declared(self) -> RecordSpec:
        """The spec before the transform."""

    @abstractmethod
    def _draw(self, replicates: range) -> Draw:
        """The series before the transform."""

    @cached_property
    def identity(self) -> str:
        parts = [step.part for step in self.transform if step.part is not None]
        return digest(self.origin, parts) if parts else self.origin

    @cached_property
    def spec(self) -> RecordSpec:
        return spec_after(self.declared, self.transform)

    @property
    def chain(self) -> tuple[Step, ...]:
        """All its steps, those that were done while reading a file included."""
        return self.transform

    @property
    def code(self) -> list[tuple[UserFunction, Params]]:
        """The user's functions that make it, each with its parameters."""
        return [(step.code, step.params) for step in self.chain if step.code]

    def draw(self, replicates: range) -> Draw:
        split = next((i for i, step in enumerate(self.transform) if step.part is not None), None)
        if split is None:
            return self._through(self._draw(replicates), slice(None), replicates)
        key = (
            self.origin,
            self.declared.sampling_rate,
            replicates,
            *(code.key(params) for code, params in self.code),
        )
        if key not in _whole:
            _whole.clear()
            _whole[key] = self._through(self._draw(replicates), slice(split), replicates)
        return self._through(_whole[key], slice(split, None), replicates)

    def _through(self, draw: Draw, which: slice, replicates: range) -> Draw:
        for at, step in list(enumerate(self.transform))[which]:
            is_split = any(earlier.part is not None for earlier in self.transform[:at])
            seeded_by = self.identity if is_split else self.origin
            draw = step.apply(draw, streams(seeded_by, replicates, f"step {at}"))
        return draw


@dataclass(frozen=True, eq=False)
class Simulated(Source):
    """One point of a generator's grid."""

    family: str
    params: Params
    replicates: int
    global_seed: int
    # Training series have a stream of their own, so that none is ever a test series.
    stream: str = "test"
    function: UserFunction | None = None
    # What a user's function makes.
    makes: Kind = Kind.NOISE
    # The parameters that are a user's defaults. A truth comes only from the manifest.
    defaulted: frozenset[str] = frozenset()
    sampling_rate: float | None = None
    # The manifest's word on the truth after the transform; it replaces all others.
    stated_truths: Truths | None = None
    # Quantities, such as h(3), whose truth is listed only because an estimator wants it.
    also_wanted: tuple[Estimand, ...] = ()
    scenario: str | None = None

    @property
    def generator(self) -> Generator:
        if self.function:
            return user_generator(self.function, self.family, self.makes)
        return GENERATORS[self.family]

    @property
    def process(self) -> Process:
        stated = {key: value for key, value in self.params.items() if key not in self.defaulted}
        return self.generator.describe(stated)

    @cached_property
    def origin(self) -> str:
        what = [self.stream, self.family, given(self.params), self.global_seed]
        if self.transform or self.sampling_rate:
            what += [[step.identity for step in self.transform], self.sampling_rate]
        return digest(*what)

    @property
    def code(self) -> list[tuple[UserFunction, Params]]:
        return [(self.function, self.params), *super().code] if self.function else super().code

    @property
    def declared(self) -> RecordSpec:
        process = self.process
        more = {e: process.truth_of(e) for e in self.also_wanted if e not in process.truths}
        return RecordSpec(
            n=self.params["n"],
            kind=self.generator.kind,
            sampling_rate=self.sampling_rate,
            truths={**process.truths, **{e: v for e, v in more.items() if v is not None}},
            exact_model=process.exact_model,
            shifts_mean=None if self.function else process.shifts_mean,
        )

    @cached_property
    def spec(self) -> RecordSpec:
        spec = spec_after(self.declared, self.transform)
        if self.stated_truths is None:
            return spec
        agrees = self.stated_truths.get(Estimand.H) == spec.truths.get(Estimand.H)
        model = spec.exact_model if agrees else None
        return replace(spec, truths=self.stated_truths, exact_model=model)

    @property
    def times(self) -> Times:
        return Times(range(self.params["n"]), self.sampling_rate)

    def _draw(self, replicates: range) -> Draw:
        draw = self.generator.draw(streams(self.origin, replicates), self.params)
        return replace(draw, sampling_rate=self.sampling_rate)


@dataclass(frozen=True, eq=False)
class Observed(Source):
    """One series of the user's. ``transform`` holds the steps that reading has left to do."""

    series: Series
    source_kind: str
    index: int
    global_seed: int
    # Of the values and their times, which ``series`` lacks if it is to be read again.
    n: int
    values_hash: str
    times_hash: str
    # Reads a series of its file again, by record id.
    reread: Callable[[str], Series | None] | None = None
    replicates: int = 1
    # Whether the user said that it is noise or a path.
    kind_given: bool = False
    # Unless the user has said what to do with them: whether gaps and uneven times reach the
    # estimators, whether it has any, and whether filled gaps are looked for.
    keeps_times: bool = False
    has_gaps: bool = False
    finds_fills: bool = False

    @classmethod
    def of(cls, series: Series, source_kind: str, index: int, global_seed: int) -> "Observed":
        times = series.times or Times(range(series.values.size))
        even = times.stamps is None and isinstance(times.rows, range)
        times_hash = digest(times.unit, repr(times.rows) if even else _hash(times.values))
        values = series.values
        return cls(series, source_kind, index, global_seed, values.size, _hash(values), times_hash)

    @cached_property
    def origin(self) -> str:
        what = [self.series.record_id, self.values_hash, self.series.kind, self.global_seed]
        return digest(*what, *(step.identity for step in self.transform))

    @property
    def record_id(self) -> str:
        return self.series.record_id + (f"::window({self.window['window']})" if self.window else "")

    @property
    def chain(self) -> tuple[Step, ...]:
        return (*self.series.steps, *self.transform)

    @property
    def times(self) -> Times:
        return self.series.times or Times(range(self.n), self.series.sampling_rate)

    @property
    def declared(self) -> RecordSpec:
        return RecordSpec(n=self.n, kind=self.series.kind, sampling_rate=self.series.sampling_rate)

    def _draw(self, replicates: range) -> Draw:
        series: Series | None = self.series
        if self.reread:
            series = self.reread(self.series.record_id)
        if series is None or (self.reread and _hash(series.values) != self.values_hash):
            name = self.series.source_name
            raise LrdbenchError(f"{name} changed after this run began; start it again")
        rate, times = series.sampling_rate, series.times
        return Draw(series.values[None], sampling_rate=rate, stated_times=times)


def _hash(values: np.ndarray) -> str:
    return hashlib.sha256(np.ascontiguousarray(values).data).hexdigest()
