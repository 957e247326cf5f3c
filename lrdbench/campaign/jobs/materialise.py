"""The rule `materialise`: simulate, contaminate and correct records, or store the user's series."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from lrdbench.campaign.jobs.stage import RecordStage
from lrdbench.campaign.planning.fingerprint import code_hash
from lrdbench.core.identity import digest
from lrdbench.core.version import FORMAT_VERSION
from lrdbench.records.cells import Cell, Observed
from lrdbench.records.registry import GENERATORS
from lrdbench.store import parts
from lrdbench.store.record_parts import write_records
from lrdbench.store.spans import Span

if TYPE_CHECKING:
    from lrdbench.campaign.engine.workers import Workers
    from lrdbench.campaign.planning.plan import Plan

_SECONDS_A_SAMPLE = 8e-8
_SAMPLES_OF_OVERHEAD = 500


def cell_key(cell: Cell) -> str:
    """What the cell is, and the code that makes it."""
    makers = [step.operator.function for step in cell.steps]
    if not isinstance(cell.source, Observed):
        makers.append(GENERATORS[cell.source.family].function)
    return digest(FORMAT_VERSION, cell.identity, code_hash(write_records, *makers))


class MaterialiseStage(RecordStage):
    # All cells share it: a file's footer names them by their keys.
    folder = parts.RECORDS

    def seconds(self, n: int) -> float:
        return (n + _SAMPLES_OF_OVERHEAD) * _SECONDS_A_SAMPLE

    def inputs(self, plan: Plan, spans: list[Span]) -> list[Path]:
        return []

    def write(self, plan: Plan, workers: Workers, spans: list[Span], output: Path) -> None:
        cells = {span.cell: plan.campaign.cells[span.cell] for span in spans}
        workers.call(write_records, cells, spans, output)
