"""The rule `materialise`: simulate, contaminate and correct records, or store the user's series."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np

from lrdbench.campaign.stages.job import Context
from lrdbench.campaign.stages.stage import RecordStage
from lrdbench.campaign.workers.pool import Workers
from lrdbench.core.errors import InputError
from lrdbench.core.hashing import package_hash
from lrdbench.core.identity import digest
from lrdbench.core.worker import WorkerLost
from lrdbench.records.cells import Cell
from lrdbench.records.draws import Draw
from lrdbench.records.sources import Observed, Simulated
from lrdbench.store import parts
from lrdbench.store.record_parts import row_groups, write_draws
from lrdbench.store.spans import Span

_SECONDS_A_SAMPLE = 8e-8
_SAMPLES_OF_OVERHEAD = 500
# Series whose value changes fewer times than this, such as rare events, may be equal by chance.
_LEAST_CHANGES = 32


def cell_key(cell: Cell) -> str:
    """A cell's store key: a hash of its settings, and of the code that makes its series."""
    source = cell.source
    theirs = [code.key(params) for code, params in cell.code]
    read = (
        (source.times_hash, source.kind_given, source.keeps_times, source.finds_fills)
        if isinstance(source, Observed)
        else None
    )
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
            workers.call(_materialise, cells, spans, output, context.writer)
        except WorkerLost as loss:
            raise WorkerLost(f"series could not be made: {loss}") from None


def _materialise(cells: Mapping[str, Cell], spans: list[Span], output: Path, writer: str) -> None:
    write_draws(_distinct_draws(cells, spans), output, writer)


def _distinct_draws(cells: Mapping[str, Cell], spans: list[Span]) -> Iterator[tuple[Span, Draw]]:
    seen: dict[tuple[str, bytes], int] = {}
    for span in row_groups(cells, spans):
        cell = cells[span.cell]
        draw = cell.draw(span.replicates)
        if isinstance(source := cell.source, Simulated) and source.function:
            # A job may hold only one long series, so the second is always compared with the first.
            before = range(span.start == 1)
            rows = [*(cell.values(before) if before else ()), *draw.values]
            for replicate, x in enumerate(rows, span.start - len(before)):
                content = hashlib.sha256(x.tobytes()).digest()
                first = seen.setdefault((span.cell, content), replicate)
                if first != replicate and np.count_nonzero(abs(np.diff(x)) > 0) >= _LEAST_CHANGES:
                    raise InputError(
                        f"{source.family} repeats its series: replicates {first} and {replicate} "
                        "are equal. It must not set a seed of its own; draw from an argument "
                        "named rng, or use one named seed"
                    )
        yield span, draw
