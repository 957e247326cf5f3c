"""The rows of a shard (a file of results): one per record, identified by cell and replicate."""

import json
import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from lrdbench.store.spans import Span


def key_columns(spans: list[Span], unsettled: Sequence[int] = ()) -> dict[str, pa.Array]:
    """``unsettled`` are the rows that the next run should try again."""
    replicates = np.concatenate([np.arange(span.start, span.stop) for span in spans])
    settled = np.ones(len(replicates), dtype=np.int8)
    settled[list(unsettled)] = 0
    cells = [span.cell.encode() for span in spans]
    sizes = [span.size for span in spans]
    text = b"".join(cell * size for cell, size in zip(cells, sizes, strict=True))
    return {
        "cell": _strings(text, np.repeat([len(cell) for cell in cells], sizes)),
        "replicate": number_column(replicates),
        "settled": number_column(settled),
    }


def unsettled_spans(rows: pa.Table) -> list[Span]:
    """A span for each record that the next run should try again."""
    if all(np.frombuffer(chunk.buffers()[1], np.int8).all() for chunk in rows["settled"].chunks):
        return []
    settled = rows["settled"].to_pylist()
    keys = zip(rows["cell"].to_pylist(), rows["replicate"].to_pylist(), settled, strict=True)
    return [Span(cell, replicate, replicate + 1) for cell, replicate, ok in keys if not ok]


def strict_json(value: Any) -> str:
    """Sorted keys, and null for the NaN and infinities that JSON lacks."""
    return json.dumps(_finite(value), sort_keys=True, ensure_ascii=False)


def _finite(value: Any) -> Any:
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


# These wrap buffers because pa.array imports pandas, half a second that a fit does not need.


def number_column(values: np.ndarray) -> pa.Array:
    buffer = pa.py_buffer(np.ascontiguousarray(values))
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [None, buffer])


def text_column(by_row: Mapping[int, str], size: int) -> pa.Array:
    """Empty in the rows that are not given."""
    rows = sorted(by_row)
    encoded = [by_row[row].encode(errors="replace") for row in rows]
    lengths = np.zeros(size, dtype=np.int64)
    lengths[rows] = [len(text) for text in encoded]
    return _strings(b"".join(encoded), lengths)


def _strings(text: bytes, lengths: np.ndarray) -> pa.Array:
    offsets = np.concatenate([[0], lengths]).cumsum(dtype=np.int32)
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(text)]
    return pa.Array.from_buffers(pa.string(), len(lengths), buffers)
