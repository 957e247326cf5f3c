"""What the stages that compute a row for each record have in common."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa

from lrdbench.core.arrays import Batch
from lrdbench.core.estimands import Kind
from lrdbench.records.cells import Cell
from lrdbench.records.sources import Observed
from lrdbench.store import parts
from lrdbench.store.record_parts import read_records
from lrdbench.store.shards import unsettled_spans
from lrdbench.store.spans import Gaps, Span, pack

if TYPE_CHECKING:
    from lrdbench.campaign.planning.plan import Plan
    from lrdbench.campaign.workers.pool import Workers

# Length, kind and sampling rate.
Shape = tuple[int, Kind, float | None]

SECONDS_TO_READ_A_SAMPLE = 5e-9
# What a worker holds at once, which bounds a job's memory whatever its size.
_SAMPLES_A_TASK = 2**20
_SAMPLES_A_SPAN = 2**12


@dataclass(frozen=True)
class Cost:
    """A rough cost of a job: its seconds, and the bytes that it holds beside one series."""

    seconds: float
    memory: float = 0.0


class RecordStage(ABC):
    """One computation over every record of a campaign."""

    # Its folder in a store. The name includes a hash of everything that decides its results.
    folder: str
    # Whether a job is so slow to start that it should take many records, even in a small run.
    prefers_batches = False

    @abstractmethod
    def seconds(self, n: int) -> float:
        """A rough cost of one record of length n, to size jobs."""

    @abstractmethod
    def write(self, plan: Plan, workers: Workers, spans: list[Span], output: Path) -> None:
        """Do one job. This runs in a thread of Snakemake's, so workers do the computing."""

    def inputs(self, plan: Plan, spans: list[Span]) -> list[Path]:
        """The files that such a job reads."""
        return [path for span in spans for _, path in plan.records_of(span)]


def run(plan: Plan, workers: Workers, output: Path) -> None:
    file = plan.by_path[output]
    file.stage.write(plan, workers, file.spans, output)


def cost(plan: Plan, output: Path) -> Cost:
    file = plan.by_path[output]
    seconds = plan.campaign.record_seconds(file.stage)
    return Cost(sum(span.size * seconds(span.cell) for span in file.spans))


def inputs(plan: Plan, output: Path) -> list[Path]:
    file = plan.by_path[output]
    return file.stage.inputs(plan, file.spans)


def write_shard(
    plan: Plan, spans: list[Span], compute: Callable[[list[Span]], Iterable[pa.Table]], output: Path
) -> None:
    """Write the rows that ``compute`` gives, asking for a bounded number of samples at a time."""
    cells = plan.campaign.cells
    unsettled: list[Span] = []
    repetitive = ["cell", "failure_reason", "warnings"]
    with parts.writing_part(output, plan.writer, use_dictionary=repetitive) as shard:
        for task in pack(spans, lambda c: cells[c].spec.n + 1, _SAMPLES_A_TASK, _SAMPLES_A_SPAN):
            for rows in compute(task):
                shard.write(rows)
                unsettled += unsettled_spans(rows)
        settled = Gaps(spans)
        settled.fill(unsettled)
        shard.footer.spans, shard.footer.unsettled = list(settled), len(unsettled)


@dataclass(frozen=True)
class StoredRecords:
    """Records of one cell that lie in one file, with what a worker needs to know of the cell."""

    span: Span
    path: Path
    identity: str
    n: int
    kind: Kind
    sampling_rate: float | None
    observed: bool

    @property
    def shape(self) -> Shape:
        """Records of one shape can share a batch."""
        return self.n, self.kind, self.sampling_rate


def stored_records(cell: Cell, span: Span, path: Path) -> StoredRecords:
    spec, observed = cell.spec, isinstance(cell.source, Observed)
    return StoredRecords(span, path, cell.identity, spec.n, spec.kind, spec.sampling_rate, observed)


def locate(plan: Plan, spans: list[Span]) -> list[StoredRecords]:
    return [
        stored_records(plan.campaign.cells[span.cell], held, path)
        for span in spans
        for held, path in plan.records_of(span)
    ]


def read_batches(stored: Sequence[StoredRecords]) -> Iterator[tuple[list[StoredRecords], Batch]]:
    """The series, in a batch for each file and shape."""
    batches: dict[tuple[Path, Shape], list[StoredRecords]] = {}
    for records in stored:
        batches.setdefault((records.path, records.shape), []).append(records)
    for (path, _), alike in batches.items():
        yield alike, read_records(path, [records.span for records in alike])
