"""Series in the store: a row a record, holding its little-endian float64 values as bytes."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pyarrow as pa

from lrdbench.core.arrays import Batch
from lrdbench.numerics.rows import chunks
from lrdbench.records.cells import Cell
from lrdbench.store.parts import footer_of, reading_part, writing_part
from lrdbench.store.spans import Span


def write_records(cells: Mapping[str, Cell], spans: list[Span], output: Path) -> None:
    """The footer lists a span for each row group, so that a reader takes only what it needs."""
    with writing_part(output, compression="none", use_dictionary=False) as part:
        for span in spans:
            cell = cells[span.cell]
            for piece in chunks(span.size, cell.source.n):
                replicates = span.replicates[piece]
                values = np.ascontiguousarray(cell.values(replicates), dtype="<f8")
                offsets = np.arange(len(values) + 1, dtype=np.int32) * np.int32(values[0].nbytes)
                buffers = [None, pa.py_buffer(offsets), pa.py_buffer(values.ravel())]
                column = pa.Array.from_buffers(pa.binary(), len(values), buffers)
                part.write(pa.Table.from_arrays([column], ["values"]))
                part.footer.spans.append(Span(span.cell, replicates.start, replicates.stop))


def read_records(path: Path, spans: list[Span]) -> list[Batch]:
    """The series of each span."""
    with reading_part(path) as part:
        groups: dict[str, list[tuple[int, Span]]] = {}
        for index, held in enumerate(footer_of(part.metadata).spans):
            groups.setdefault(held.cell, []).append((index, held))
        batches = []
        for span in spans:
            pieces = []
            for index, held in groups[span.cell]:
                if common := held.overlap(span):
                    rows = _rows(part.read_row_group(index, use_threads=False).column(0))
                    pieces.append(rows[common.start - held.start : common.stop - held.start])
            batches.append(pieces[0] if len(pieces) == 1 else np.concatenate(pieces))
    return batches


def _rows(column: pa.ChunkedArray) -> Batch:
    array = column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
    samples = array.total_values_length // 8
    flat = np.frombuffer(array.buffers()[2] or b"", dtype="<f8", count=samples)
    return flat.reshape(len(array), samples // len(array))
