"""Series in the store: one row per record, with its little-endian float64 values as bytes.

A record that could not be made is all NaN, and its ``failure`` says why.
"""

from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np
import pyarrow as pa

from lrdbench.core.arrays import Batch
from lrdbench.numerics.rows import chunks
from lrdbench.records.cells import Cell
from lrdbench.store.parts import footer_of, reading_part, writing_part
from lrdbench.store.shards import text_column
from lrdbench.store.spans import Span


def write_records(cells: Mapping[str, Cell], spans: list[Span], output: Path, writer: str) -> None:
    """The footer lists a span for each row group, so that a reader takes only what it needs."""
    with writing_part(output, writer, compression="none", use_dictionary=False) as part:
        for span in spans:
            cell = cells[span.cell]
            for piece in chunks(span.size, cell.footprint):
                replicates = span.replicates[piece]
                draw = cell.draw(replicates)
                values = np.ascontiguousarray(draw.values, dtype="<f8")
                offsets = np.arange(len(values) + 1, dtype=np.int32) * np.int32(values[0].nbytes)
                buffers = [None, pa.py_buffer(offsets), pa.py_buffer(values.ravel())]
                column = pa.Array.from_buffers(pa.binary(), len(values), buffers)
                failures = text_column(draw.failures, len(values))
                part.write(pa.Table.from_arrays([column, failures], ["values", "failure"]))
                part.footer.spans.append(Span(span.cell, replicates.start, replicates.stop))


def read_records(path: Path, spans: list[Span]) -> list[Batch]:
    """The series of each span."""
    batches = []
    for groups in _read(path, spans, "values"):
        pieces = [_rows(column)[rows] for column, rows in groups]
        batches.append(pieces[0] if len(pieces) == 1 else np.concatenate(pieces))
    return batches


def read_failures(path: Path, spans: list[Span]) -> dict[int, str]:
    """Why records could not be made, by their row among those of all the spans."""
    pieces = (piece for groups in _read(path, spans, "failure") for piece in groups)
    reasons = (reason for column, rows in pieces for reason in column[rows].to_pylist())
    return {row: reason for row, reason in enumerate(reasons) if reason}


def _read(
    path: Path, spans: list[Span], name: str
) -> Iterator[list[tuple[pa.ChunkedArray, slice]]]:
    """For each span, a column of the row groups that hold it, each with the span's rows."""
    with reading_part(path) as part:
        groups: dict[str, list[tuple[int, Span]]] = {}
        for index, held in enumerate(footer_of(part.metadata).spans):
            groups.setdefault(held.cell, []).append((index, held))
        for span in spans:
            yield [
                (
                    part.read_row_group(index, [name], use_threads=False).column(0),
                    slice(common.start - held.start, common.stop - held.start),
                )
                for index, held in groups[span.cell]
                if (common := held.overlap(span))
            ]


def _rows(column: pa.ChunkedArray) -> Batch:
    array = column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
    samples = array.total_values_length // 8
    flat = np.frombuffer(array.buffers()[2] or b"", dtype="<f8", count=samples)
    return flat.reshape(len(array), samples // len(array))
