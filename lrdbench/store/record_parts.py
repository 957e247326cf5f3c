"""Series in the store: a row for each record, with its ``record_id`` and its ``values``.

Any Parquet reader can open these files, so a run folder links to them instead of copying them.
We do not read them through one, because every estimator reads every series, and decoding would take
longer than most estimators do. Each row group is a single uncompressed page that ends with its
samples, so these are read straight into an array.
"""

import zlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from io import BufferedReader
from pathlib import Path

import numpy as np
import pyarrow as pa

from lrdbench.core.arrays import Batch
from lrdbench.numerics.rows import chunks
from lrdbench.records.cells import Cell
from lrdbench.records.draws import Draw
from lrdbench.store.parts import discard_damaged, footer_of, reading_part, writing_part
from lrdbench.store.shards import text_column
from lrdbench.store.spans import Span

_SAMPLE = np.dtype("<f8")
_SERIES = pa.list_(pa.field("element", pa.float64(), nullable=False))
_SCHEMA = pa.schema([("record_id", pa.string()), pa.field("values", _SERIES, nullable=False)])
_ONE_PLAIN_PAGE = {
    "compression": "none",
    "use_dictionary": False,
    "data_page_size": 2**30,
    "write_batch_size": 2**16,
    # The footer has a checksum of each group's samples instead.
    "write_page_checksum": False,
    # So that a reader who filters on an id skips the other groups.
    "write_statistics": ["record_id"],
}
# Arrow starts another page after 20,000 rows, so short series are counted as this long.
_LEAST_FOOTPRINT = 16


def write_records(cells: Mapping[str, Cell], spans: list[Span], output: Path, writer: str) -> None:
    """Draw records and store them. One that cannot be made is all NaN, and the footer says why."""
    drawn = ((span, cells[span.cell].draw(span.replicates)) for span in row_groups(cells, spans))
    write_draws(cells, drawn, output, writer)


def row_groups(cells: Mapping[str, Cell], spans: list[Span]) -> Iterator[Span]:
    for span in spans:
        for piece in chunks(span.size, max(cells[span.cell].footprint, _LEAST_FOOTPRINT)):
            yield Span(span.cell, span.start + piece.start, span.start + piece.stop)


def write_draws(
    cells: Mapping[str, Cell], drawn: Iterable[tuple[Span, Draw]], output: Path, writer: str
) -> None:
    with writing_part(output, writer, **_ONE_PLAIN_PAGE) as part:
        for span, draw in drawn:
            values = np.ascontiguousarray(draw.values, dtype=_SAMPLE)
            ids = dict(enumerate(cells[span.cell].record_ids(span.replicates)))
            columns = [text_column(ids, span.size), _as_lists(values)]
            part.write(pa.Table.from_arrays(columns, schema=_SCHEMA))
            part.footer.spans.append(span)
            failures = sorted(draw.failures.items())
            part.footer.groups.append((values.shape[1], zlib.crc32(values.data), failures))


def _as_lists(values: Batch) -> pa.Array:
    offsets = np.arange(len(values) + 1, dtype=np.int32) * np.int32(values.shape[1])
    samples = pa.Array.from_buffers(pa.float64(), values.size, [None, pa.py_buffer(values.ravel())])
    buffers = [None, pa.py_buffer(offsets)]
    return pa.Array.from_buffers(_SERIES, len(values), buffers, children=[samples])


@dataclass
class _Group:
    span: Span
    n: int
    checksum: int
    # Each with its row in the group.
    failures: list[tuple[int, str]]
    # Where in the file its samples end.
    end: int
    # A process checks a group once, however many estimators it fits to it.
    is_checked: bool = False

    def read_into(self, out: Batch, stream: BufferedReader, first: int) -> bool:
        """Fill ``out`` from replicate ``first`` on. Returns whether the group is undamaged."""
        if not self.is_checked and len(out) < self.span.size:
            whole = np.empty((self.span.size, self.n), _SAMPLE)
            if not self.read_into(whole, stream, self.span.start):
                return False
        stream.seek(self.end - (self.span.stop - first) * self.n * _SAMPLE.itemsize)
        is_whole = not out.size or stream.readinto(out.data) == out.nbytes
        self.is_checked = is_whole and (self.is_checked or zlib.crc32(out.data) == self.checksum)
        return self.is_checked


def read_records(path: Path, spans: list[Span]) -> Batch:
    """The series of these spans, which must all have one length."""
    pieces = list(_pieces(path, spans))
    batch = np.empty((sum(span.size for span in spans), pieces[0][0].n), _SAMPLE)
    with path.open("rb") as stream:
        for group, common, row in pieces:
            if not group.read_into(batch[row : row + common.size], stream, common.start):
                raise discard_damaged(path, "its series fail their checksum")
    return batch


def read_ids(path: Path) -> list[str]:
    with reading_part(path) as part:
        return part.read(["record_id"], use_threads=False)["record_id"].to_pylist()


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
            column = metadata.row_group(index).column(1)
            end = column.data_page_offset + column.total_compressed_size
            by_cell.setdefault(span.cell, []).append(_Group(span, *described, end))
    return by_cell
