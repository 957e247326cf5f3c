"""Series in the store: one column of samples, in a row group for each span of the footer.

Every estimator reads them again, and a column of lists would take twice as long.
"""

import zlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from lrdbench.core.arrays import Batch
from lrdbench.numerics.rows import chunks
from lrdbench.records.cells import Cell
from lrdbench.records.draws import Draw
from lrdbench.store.parts import footer_of, reading_part, writing_part
from lrdbench.store.spans import Span

_SAMPLE = np.dtype("<f8")
# The footer has a checksum of each group's samples instead of the pages' own.
_PLAIN = {
    "compression": "none",
    "use_dictionary": False,
    "write_page_checksum": False,
    "data_page_size": 2**22,
}
_SCHEMA = pa.schema([pa.field("samples", pa.float64(), nullable=False)])


def write_records(cells: Mapping[str, Cell], spans: list[Span], output: Path, writer: str) -> None:
    """Draw records and store them. One that cannot be made is all NaN, and the footer says why."""
    drawn = ((span, cells[span.cell].draw(span.replicates)) for span in row_groups(cells, spans))
    write_draws(drawn, output, writer)


def row_groups(cells: Mapping[str, Cell], spans: list[Span]) -> Iterator[Span]:
    for span in spans:
        for piece in chunks(span.size, cells[span.cell].footprint):
            yield Span(span.cell, span.start + piece.start, span.start + piece.stop)


def write_draws(drawn: Iterable[tuple[Span, Draw]], output: Path, writer: str) -> None:
    with writing_part(output, writer, **_PLAIN) as part:
        for span, draw in drawn:
            values = np.ascontiguousarray(draw.values, dtype=_SAMPLE)
            part.write(pa.table([values.ravel()], schema=_SCHEMA))
            part.footer.spans.append(span)
            failures = sorted(draw.failures.items())
            part.footer.groups.append((values.shape[1], zlib.crc32(values.data), failures))


@dataclass
class _Group:
    span: Span
    n: int
    checksum: int
    # Each with its row in the group.
    failures: list[tuple[int, str]]
    index: int
    # The file's, kept because parsing it takes time in proportion to all its groups.
    metadata: Any
    # A process checks a group once, however many estimators it fits to it.
    is_checked: bool = False

    def read(self, part: Any) -> Batch:
        samples = part.read_row_group(self.index, use_threads=False)["samples"].to_numpy()
        if not self.is_checked and zlib.crc32(samples.data) != self.checksum:
            raise ValueError("its series fail their checksum")
        self.is_checked = True
        return samples.reshape(self.span.size, self.n)


def read_records(path: Path, spans: list[Span]) -> Batch:
    """The series of these spans, which must all have one length."""
    pieces = list(_pieces(path, spans))
    batch = np.empty((sum(span.size for span in spans), pieces[0][0].n), _SAMPLE)
    with reading_part(path, pieces[0][0].metadata) as part:
        for group, common, row in pieces:
            first = common.start - group.span.start
            batch[row : row + common.size] = group.read(part)[first : first + common.size]
    return batch


def read_failures(path: Path, spans: list[Span]) -> dict[int, str]:
    """Why records could not be made, by their row among those of all the spans."""
    return {
        row + replicate - common.start: reason
        for group, common, row in _pieces(path, spans)
        for index, reason in group.failures
        if (replicate := group.span.start + index) in common.replicates
    }


def _pieces(path: Path, spans: list[Span]) -> Iterator[tuple[_Group, Span, int]]:
    """Each group that holds some of the spans, what it holds, and the row at which that goes."""
    status, row = path.stat(), 0
    groups = _groups(path, (status.st_ino, status.st_size, status.st_mtime_ns))
    for span in spans:
        for group in groups[span.cell]:
            if common := group.span.overlap(span):
                yield group, common, row + common.start - span.start
        row += span.size


@lru_cache(maxsize=1024)
def _groups(path: Path, stamp: tuple[int, ...]) -> dict[str, list[_Group]]:
    """By cell. The stamp tells a file from an earlier one of the same name."""
    by_cell: dict[str, list[_Group]] = {}
    with reading_part(path) as part:
        metadata = part.metadata
        footer = footer_of(metadata)
        for index, (span, described) in enumerate(zip(footer.spans, footer.groups, strict=True)):
            by_cell.setdefault(span.cell, []).append(_Group(span, *described, index, metadata))
    return by_cell
