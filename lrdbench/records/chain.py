"""A step: a contamination, a correction or a transform, with its parameters. Steps chain."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from lrdbench.core.durations import has_unit
from lrdbench.core.errors import InputError
from lrdbench.core.estimands import Kind
from lrdbench.core.identity import digest
from lrdbench.core.parameters import Params
from lrdbench.core.plugins.loading import UserFunction
from lrdbench.records.draws import Draw
from lrdbench.records.plugins import user_operator
from lrdbench.records.registry import Operator, Streams, find_operator
from lrdbench.records.spec import RecordSpec


def given(params: Params) -> dict[str, Any]:
    """Ids leave out what is None, so that a new optional parameter changes none of them."""
    return {key: value for key, value in params.items() if value is not None}


@dataclass(frozen=True, eq=False)
class Step:
    # True in the ``preprocessing`` block.
    corrects: bool
    name: str
    # Checked, with defaults filled in; a duration stays as it was written.
    params: Params
    # Its label: the parameters that were written, or the user's own word.
    severity: str
    code: UserFunction | None = None
    # The kind of what a user's function returns; that of its input if None.
    kind: Kind | None = None
    # Which of a splitting step's results this one gives.
    part: int | None = None

    @property
    def operator(self) -> Operator:
        if self.code:
            return user_operator(self.code, self.name, self.kind)
        return find_operator(self.name)

    @cached_property
    def identity(self) -> str:
        """The same for every part of a splitting step."""
        return digest(self.corrects, self.name, given(self.params))

    @property
    def columns(self) -> list[str]:
        """The other columns of the file that it reads."""
        return [self.params[key] for key in self.operator.column_keys if self.params[key]]

    def __str__(self) -> str:
        label = "" if self.severity == "default" else f"({self.severity.replace(';', ', ')})"
        return self.name + label

    def arguments(self, sampling_rate: float | None) -> Params:
        """The parameters, with durations as numbers of samples."""
        if self.code or not any(map(has_unit, self.params.values())):
            return self.params
        return self.operator.resolve(given(self.params), sampling_rate=sampling_rate)

    def kept(self, n: int, sampling_rate: float | None) -> list[slice]:
        """For each of its results, the samples of the input at which those of the result stand."""
        operator, params = self.operator, self.arguments(sampling_rate)
        return operator.keeps(params, n, sampling_rate)

    def after(self, spec: RecordSpec) -> RecordSpec:
        """Raises `InputError` if the step does not suit such records."""
        try:
            return self._after(spec) if spec.n else spec  # a column that could not be read is empty
        except ValueError as error:
            cause = str(error).removeprefix(f"{self.name}: ")
            raise InputError(f"{self.name}: {cause}") from None

    def _after(self, spec: RecordSpec) -> RecordSpec:
        operator, params = self.operator, self.arguments(spec.sampling_rate)
        if operator.check_length:
            operator.check_length(params, spec.n)
        kept = range(spec.n)[self.kept(spec.n, spec.sampling_rate)[self.part or 0]]
        if len(kept) < min(2, spec.n):
            raise ValueError(f"it leaves {len(kept)} of {spec.n:,} points")
        rate = spec.sampling_rate and spec.sampling_rate / kept.step
        if operator.shifts_mean_by and all(params[key] for key in operator.shifts_mean_by):
            spec = replace(spec, shifts_mean=True)
        elif self.code and not spec.shifts_mean:
            spec = replace(spec, shifts_mean=None)
        return operator.changes(replace(spec, n=len(kept), sampling_rate=rate), params)

    def apply(self, draw: Draw, rngs: Streams) -> Draw:
        n, rate = draw.values.shape[1], draw.sampling_rate
        if not n:
            return draw
        operator = self.operator
        if lost := [name for name in operator.needs_latent if name not in draw.latent]:
            reason = (
                f"record_failed: {self.name}: a step that changed the length lost the {lost[0]}"
            )
            failures = dict.fromkeys(range(len(draw.values)), reason) | dict(draw.failures)
            return replace(draw, values=np.full(draw.values.shape, np.nan), failures=failures)
        made = operator.function(draw, rngs, **self.arguments(rate))
        made = made if isinstance(made, Draw) else Draw(made)
        if made.stated_times:  # it has chosen its samples by their content
            return made
        kept = slice(None) if self.code else self.kept(n, rate)[self.part or 0]
        placed = draw.take(kept)
        values = made.values[:, kept] if operator.splits else made.values
        if values.shape != placed.values.shape:  # nothing says where these samples stand
            placed = Draw(values, notes=draw.notes)
        failures = {**made.failures, **draw.failures}
        if failures:
            values = np.array(values)
            values[list(failures)] = np.nan
        rate = rate and rate / (kept.step or 1)
        return replace(placed, values=values, failures=failures, sampling_rate=rate)


def spec_after(spec: RecordSpec, steps: Iterable[Step]) -> RecordSpec:
    for step in steps:
        spec = step.after(spec)
    return spec


def kind_after(kind: Kind, steps: Iterable[Step]) -> Kind:
    for step in steps:
        kind = step.operator.changes(RecordSpec(n=0, kind=kind), step.params).kind
    return kind


def split_at_reading(chain: Sequence[Step]) -> tuple[tuple[Step, ...], tuple[Step, ...]]:
    """The steps that are done as a file is read, and those from the first costly one on.

    The first may choose rows and name lines in their errors. The others are left to jobs.
    """
    first = next((at for at, step in enumerate(chain) if step.operator.costly), len(chain))
    for step in chain[first:]:
        if step.operator.drops_rows:
            raise InputError(f"put {step.name} before {chain[first].name}")
    return tuple(chain[:first]), tuple(chain[first:])


def chain_text(steps: Iterable[Step]) -> str:
    return ", then ".join(map(str, steps))
