"""The rule `materialise`: simulate, contaminate and correct records, or store the user's series."""

from __future__ import annotations

from pathlib import Path

from lrdbench.campaign.stages.job import Context
from lrdbench.campaign.stages.stage import RecordStage
from lrdbench.campaign.workers.pool import Workers
from lrdbench.core.hashing import package_hash
from lrdbench.core.identity import digest
from lrdbench.core.worker import WorkerLost
from lrdbench.records.cells import Cell
from lrdbench.records.sources import Observed
from lrdbench.store import parts
from lrdbench.store.record_parts import write_records
from lrdbench.store.spans import Span

_SECONDS_A_SAMPLE = 8e-8
_SAMPLES_OF_OVERHEAD = 500


def cell_key(cell: Cell) -> str:
    """A cell's store key: a hash of its settings, and of the code that makes its series."""
    source = cell.source
    theirs = [code.key(params) for code, params in cell.code]
    read = (source.times_hash, source.kind_given) if isinstance(source, Observed) else None
    shape = cell.spec.n, cell.spec.kind, cell.spec.sampling_rate
    return digest(package_hash(), cell.identity, theirs, shape, read)


class MaterialiseStage(RecordStage):
    # All cells share one folder. Each file's footer lists the keys of the cells that it holds.
    folder = parts.RECORDS

    def seconds(self, n: int) -> float:
        return (n + _SAMPLES_OF_OVERHEAD) * _SECONDS_A_SAMPLE

    def inputs(self, context: Context, spans: list[Span]) -> list[Path]:
        return []

    def write(self, context: Context, workers: Workers, spans: list[Span], output: Path) -> None:
        cells = {span.cell: context.cells[span.cell] for span in spans}
        try:
            workers.call(write_records, cells, spans, output, context.writer)
        except WorkerLost as loss:
            used = {code.reference for cell in cells.values() for code, _ in cell.code}
            makers = f" with {', '.join(sorted(used))}" if used else ""
            raise WorkerLost(f"series could not be made{makers}: {loss}") from None
