"""A cell: the replicates of one source under one contamination and one correction."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from lrdbench.core.arrays import Batch
from lrdbench.core.estimands import Kind
from lrdbench.core.identity import derive_seed, digest
from lrdbench.core.parameters import Params
from lrdbench.records.registry import CONTAMINATIONS, GENERATORS, PREPROCESSING, Draw, Operator
from lrdbench.records.series import Series


def _given(params: Params) -> dict[str, Any]:
    return {key: value for key, value in params.items() if value is not None}


@dataclass(frozen=True, eq=False)
class Simulated:
    """One point of a generator's grid."""

    family: str
    params: Params
    replicates: int
    global_seed: int
    # Training series have a stream of their own, so that none is ever a test series.
    stream: str = "test"

    @cached_property
    def identity(self) -> str:
        return digest(self.stream, self.family, _given(self.params), self.global_seed)

    @property
    def n(self) -> int:
        return self.params["n"]

    @property
    def kind(self) -> Kind:
        return GENERATORS[self.family].kind

    def draw(self, rngs: list[np.random.Generator]) -> Draw:
        return GENERATORS[self.family].draw(rngs, self.params)


@dataclass(frozen=True, eq=False)
class Observed:
    """One series of the user's."""

    series: Series
    source_kind: str
    index: int
    global_seed: int
    replicates: int = 1

    @cached_property
    def identity(self) -> str:
        series = self.series
        values = hashlib.sha256(np.ascontiguousarray(series.values).data).hexdigest()
        return digest(series.record_id, values, series.kind, self.global_seed)

    @property
    def n(self) -> int:
        return self.series.values.size

    @property
    def kind(self) -> Kind:
        return self.series.kind

    def draw(self, rngs: list[np.random.Generator]) -> Draw:
        return Draw(self.series.values[None])


@dataclass(frozen=True, eq=False)
class Step:
    """One point of an operator's grid."""

    corrects: bool
    name: str
    params: Params
    severity: str

    @property
    def operator(self) -> Operator:
        return (PREPROCESSING if self.corrects else CONTAMINATIONS)[self.name]

    @cached_property
    def identity(self) -> str:
        return digest(self.corrects, self.name, _given(self.params))


@dataclass(frozen=True, eq=False)
class Cell:
    source: Simulated | Observed
    contamination: Step | None = None
    correction: Step | None = None

    @property
    def steps(self) -> list[Step]:
        return [step for step in (self.contamination, self.correction) if step]

    @cached_property
    def identity(self) -> str:
        return ":".join([self.source.identity, *(step.identity for step in self.steps)])

    @property
    def size(self) -> int:
        return self.source.replicates

    def record_ids(self, replicates: range) -> list[str]:
        if isinstance(self.source, Observed):
            steps = (f"{step.name}({step.severity})" for step in self.steps)
            return ["::".join([self.source.series.record_id, *steps])]
        return [
            hashlib.sha256(f"{self.identity}/{replicate}".encode()).hexdigest()[:20]
            for replicate in replicates
        ]

    def seeds(self, replicates: range, purpose: str = "values") -> list[int]:
        return [derive_seed(self.identity, replicate, purpose) for replicate in replicates]

    def values(self, replicates: range) -> Batch:
        """The series. A copy draws its parent again, from the parent's own seed."""
        draw = self.source.draw(Cell(self.source)._streams(replicates))
        stages = (Cell(self.source, self.contamination), self)
        for stage, step in zip(stages, (self.contamination, self.correction), strict=True):
            if step and self.source.n:
                values = step.operator.function(draw, stage._streams(replicates), **step.params)
                draw = Draw(values, draw.latent)
        return draw.values

    def _streams(self, replicates: range) -> list[np.random.Generator]:
        return [np.random.default_rng(seed) for seed in self.seeds(replicates)]
