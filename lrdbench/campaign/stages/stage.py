"""What the stages that compute a row for each record have in common."""

from __future__ import annotations

import pkgutil
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, Self

import pyarrow as pa

from lrdbench.campaign import stages
from lrdbench.campaign.stages.job import Context, Cost, Job
from lrdbench.campaign.stages.keyed_estimator import KeyedEstimator
from lrdbench.campaign.workers.pool import Workers
from lrdbench.core.arrays import Batch
from lrdbench.core.estimands import Kind
from lrdbench.manifest.model import Manifest
from lrdbench.records.cells import Cell
from lrdbench.records.sources import Observed
from lrdbench.store import parts
from lrdbench.store.record_parts import read_records
from lrdbench.store.shards import unsettled_spans
from lrdbench.store.spans import MissingSpans, Span, pack

if TYPE_CHECKING:
    import pandas as pd

# Length, kind and sampling rate.
Shape = tuple[int, Kind, float | None]

SECONDS_TO_READ_A_SAMPLE = 5e-9
# What a worker holds at once, which bounds a job's memory whatever its size.
_SAMPLES_A_TASK = 2**20
_SAMPLES_A_SPAN = 2**12

_REGISTERED: dict[str, type[RecordStage]] = {}


class RecordStage(ABC):
    """One computation over every record of a campaign.

    A subclass in this package with ``kind="..."`` and ``rule="..."`` registers itself: campaigns
    ask it for its `stages`, and it gets a rule and a folder in the store.
    """

    rule: ClassVar[str]
    # The folder of a store that holds every stage of its class.
    kind: ClassVar[str]
    # Its folder in a store. The name includes a hash of everything that decides its results.
    folder: str
    # Whether a job is so slow to start that it should take many records, even in a small run.
    prefers_batches = False

    def __init_subclass__(cls, *, rule: str = "", kind: str = "") -> None:
        if rule:
            cls.rule, cls.kind = rule, kind
            _REGISTERED[rule] = cls

    @classmethod
    def stages(cls, manifest: Manifest, estimators: Sequence[KeyedEstimator]) -> Sequence[Self]:
        """Those that a study asks for."""
        return [cls()]

    @abstractmethod
    def seconds(self, n: int) -> float:
        """A rough cost of one record of length n, to size jobs."""

    @abstractmethod
    def write(self, context: Context, workers: Workers, spans: list[Span], output: Path) -> None:
        """Do one job."""

    def inputs(self, context: Context, spans: list[Span]) -> list[Path]:
        """The files that such a job reads."""
        return [path for span in spans for _, path in context.records_of(span)]

    def export(self, records: pd.DataFrame, rows: pa.Table, folder: Path) -> None:  # noqa: B027
        """Write any tables of its own in the run folder, from a row for each of ``records``."""


def stage_classes() -> list[type[RecordStage]]:
    for module in pkgutil.iter_modules(stages.__path__):
        import_module(f"{stages.__name__}.{module.name}")
    return [_REGISTERED[rule] for rule in sorted(_REGISTERED)]


@dataclass(frozen=True)
class PlannedFile(Job):
    """A file of a store, and the records that this campaign takes from it."""

    stage: RecordStage
    path: Path
    spans: list[Span]
    # False if a job has yet to write it.
    stored: bool

    def inputs(self, context: Context) -> list[Path]:
        return self.stage.inputs(context, self.spans)

    def cost(self, context: Context) -> Cost:
        seconds = cache(self.stage.seconds)
        return Cost(sum(s.size * seconds(context.cells[s.cell].spec.n) for s in self.spans))

    def run(self, context: Context, workers: Workers, output: Path) -> None:
        self.stage.write(context, workers, self.spans, output)


def write_shard(
    context: Context,
    spans: list[Span],
    compute: Callable[[list[Span]], Iterable[pa.Table]],
    output: Path,
) -> None:
    """Write the rows that ``compute`` gives, asking for a bounded number of samples at a time."""
    cells = context.cells
    unsettled: list[Span] = []
    repetitive = ["cell", "failure_reason", "warnings"]
    with parts.writing_part(output, context.writer, use_dictionary=repetitive) as shard:
        for task in pack(spans, lambda c: cells[c].spec.n + 1, _SAMPLES_A_TASK, _SAMPLES_A_SPAN):
            for rows in compute(task):
                shard.write(rows)
                unsettled += unsettled_spans(rows)
        settled = MissingSpans(spans)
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
    kind_given: bool = True
    finds_fills: bool = False
    # The store holds values only, so a recording's times come from its cell.
    timed: Cell | None = None
    has_gaps: bool = False

    @property
    def shape(self) -> Shape:
        """Records of one shape can share a batch."""
        return self.n, self.kind, self.sampling_rate


def stored_records(cell: Cell, span: Span, path: Path) -> StoredRecords:
    spec, source = cell.spec, cell.source
    shape = spec.n, spec.kind, spec.sampling_rate
    if not isinstance(source, Observed):
        return StoredRecords(span, path, cell.identity, *shape, observed=False)
    return StoredRecords(
        span,
        path,
        cell.identity,
        *shape,
        observed=True,
        kind_given=source.kind_given,
        finds_fills=source.finds_fills,
        timed=cell if source.keeps_times and spec.n else None,
        has_gaps=source.has_gaps,
    )


def locate(context: Context, spans: list[Span]) -> list[StoredRecords]:
    return [
        stored_records(context.cells[span.cell], held, path)
        for span in spans
        for held, path in context.records_of(span)
    ]


def read_batches(stored: Sequence[StoredRecords]) -> Iterator[tuple[list[StoredRecords], Batch]]:
    """The series, in a batch for each file, shape and way of fitting."""
    batches: dict[tuple[Path, object], list[StoredRecords]] = {}
    for records in stored:
        key = records.shape, records.kind_given, records.finds_fills, records.timed
        batches.setdefault((records.path, key), []).append(records)
    for (path, _), alike in batches.items():
        yield alike, read_records(path, [records.span for records in alike])
