"""The rows of a shard (a file of results): one per record, identified by cell and replicate."""

import json
import math
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from lrdbench.store.spans import Span


def key_columns(spans: list[Span], unsettled: Sequence[int] = ()) -> dict[str, pa.Array]:
    """``unsettled`` are the rows that the next run should try again."""
    replicates = np.concatenate([np.arange(span.start, span.stop) for span in spans])
    settled = np.ones(len(replicates), dtype=np.int8)
    settled[list(unsettled)] = 0
    cells = pa.array([span.cell for span in spans], pa.string())
    owners = np.repeat(np.arange(len(spans)), [span.size for span in spans])
    return {
        "cell": cells.take(owners),
        "replicate": pa.array(replicates),
        "settled": pa.array(settled),
    }


def unsettled_spans(rows: pa.Table) -> list[Span]:
    """A span for each record that the next run should try again."""
    if all(rows["settled"].to_pylist()):
        return []
    keys = zip(*(rows[name].to_pylist() for name in ("cell", "replicate", "settled")), strict=True)
    return [Span(cell, replicate, replicate + 1) for cell, replicate, ok in keys if not ok]


def strict_json(value: Any) -> str:
    """Sorted keys, and null for the NaN and infinities that JSON lacks."""
    dumps = partial(json.dumps, sort_keys=True, ensure_ascii=False, allow_nan=False)
    try:  # most values are plain and finite, and walking them takes as long as writing them
        return dumps(value)
    except (TypeError, ValueError):
        return dumps(_finite(value))


def _finite(value: Any) -> Any:
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def text_column(by_row: Mapping[int, str], size: int) -> pa.Array:
    """Empty in the rows that are not given. A user's message may hold what UTF-8 cannot."""
    texts = [b""] * size
    for row, text in by_row.items():
        texts[row] = text.encode(errors="replace")
    return pa.array(texts, pa.string())
