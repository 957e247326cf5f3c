"""A cell: the replicates of one source under one contamination and one correction."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from lrdbench.core.arrays import Batch
from lrdbench.core.parameters import Params
from lrdbench.core.plugins.loading import UserFunction
from lrdbench.records.chain import Step, spec_after
from lrdbench.records.draws import Draw, was_lost
from lrdbench.records.sources import Observed, Simulated, streams
from lrdbench.records.spec import RecordSpec

if TYPE_CHECKING:
    import pandas as pd

# Windows share one draw only while their replicates fit in one batch, so batches may be large.
_MOST_DRAWN_FOR_ONE_KEPT = 32
# If a user's function crashes or hangs on the first so many of a batch, the rest are not tried.
_PATIENCE = 8


@dataclass(frozen=True, eq=False)
class Cell:
    source: Simulated | Observed
    contamination: Step | None = None
    correction: Step | None = None

    @property
    def steps(self) -> list[Step]:
        """Those that make it a copy of its source."""
        return [step for step in (self.contamination, self.correction) if step]

    @cached_property
    def identity(self) -> str:
        return ":".join([self.source.identity, *(step.identity for step in self.steps)])

    @cached_property
    def spec(self) -> RecordSpec:
        return spec_after(self.source.spec, self.steps)

    @property
    def size(self) -> int:
        return self.source.replicates

    @property
    def footprint(self) -> int:
        """The length to size batches by. A short window of a long series draws all of it."""
        return max(self.spec.n, self.source.declared.n // _MOST_DRAWN_FOR_ONE_KEPT)

    @property
    def code(self) -> list[tuple[UserFunction, Params]]:
        """The user's functions that make its records, each with its parameters."""
        return self.source.code + [(step.code, step.params) for step in self.steps if step.code]

    def record_ids(self, replicates: range) -> list[str]:
        if isinstance(self.source, Observed):
            steps = (f"{step.name}({step.severity})" for step in self.steps)
            return ["::".join([self.source.record_id, *steps])]
        return [
            hashlib.sha256(f"{self.identity}/{replicate}".encode()).hexdigest()[:20]
            for replicate in replicates
        ]

    def draw(self, replicates: range) -> Draw:
        if not self.code:
            return self._draw(replicates)
        # One at a time, so that what a user's function does to one record touches no other.
        draws = [self._draw(range(r, r + 1)) for r in replicates[:_PATIENCE]]
        hopeless = all(map(was_lost, draws))
        for r in replicates[_PATIENCE:]:
            draws.append(draws[0] if hopeless else self._draw(range(r, r + 1)))
        failures = {row: each.failures[0] for row, each in enumerate(draws) if each.failures}
        values = np.concatenate([each.values for each in draws])
        return replace(draws[0], values=values, failures=failures)

    def _draw(self, replicates: range) -> Draw:
        """A copy draws its parent again, from the parent's own seed."""
        draw, identity = self.source.draw(replicates), self.source.identity
        for step in self.steps:
            identity += f":{step.identity}"
            draw = step.apply(draw, streams(identity, replicates))
        if draw.values.shape[1] == self.spec.n:
            return draw
        reason = (
            f"record_failed: your step gave {draw.values.shape[1]} points here and {self.spec.n} "
            "on a trial series; the length may depend on that of the input only"
        )
        failures = dict.fromkeys(range(len(replicates)), reason) | dict(draw.failures)
        return Draw(np.full((len(replicates), self.spec.n), np.nan), failures=failures)

    def values(self, replicates: range) -> Batch:
        return self.draw(replicates).values

    def timed(self, replicate: int = 0) -> pd.Series:
        """One record, indexed by date, elapsed time or position. Gaps are absent labels."""
        import pandas as pd

        draw = self.draw(range(replicate, replicate + 1))
        return pd.Series(draw.values[0], index=draw.times.index())
