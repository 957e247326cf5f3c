"""The rows of a shard: a record each, named by its cell's store key and its replicate."""

import json
import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from lrdbench.core.results import bound_columns
from lrdbench.estimators.fitting import Estimates
from lrdbench.store.spans import Span

FIT_NUMBERS = (
    "point",
    "stderr",
    "runtime_seconds",
    "interval_seconds",
    "point_corrected",
    "bootstrap_point_std",
)
FIT_TEXTS = ("failure_reason", "warnings", "diagnostics_json")
# Failures that say more of the machine than of the fit, and are not kept for good.
_TRY_AGAIN = ("worker_crashed", "timeout", "exception:MemoryError")


def fit_rows(spans: list[Span], seeds: Sequence[int], estimates: Estimates) -> pa.Table:
    size = estimates.size
    lost = [row for row, reason in estimates.failures.items() if reason.startswith(_TRY_AGAIN)]
    columns = _keys(spans, lost) | {"seed": _numbers(np.array(seeds, dtype=np.int64))}
    columns |= {name: _numbers(getattr(estimates, name)) for name in FIT_NUMBERS}
    for index, level in enumerate(estimates.levels):
        for name, bounds in zip(bound_columns(level), (estimates.low, estimates.high), strict=True):
            columns[name] = _numbers(bounds[:, index])
    texts = (
        estimates.failures,
        {row: "|".join(found) for row, found in estimates.warnings.items()},
        {row: strict_json(found) for row, found in estimates.diagnostics.items()},
    )
    columns |= {name: _texts(text, size) for name, text in zip(FIT_TEXTS, texts, strict=True)}
    return pa.Table.from_arrays(list(columns.values()), list(columns))


def diagnosis_rows(spans: list[Span], results: Sequence[Any]) -> pa.Table:
    def column(name: str, kind: pa.DataType) -> pa.Array:
        return pa.array([getattr(result, name) for result in results], kind)

    return pa.table(
        _keys(spans, lost=[])
        | {"n": column("n", pa.int64()), "verdict": column("verdict", pa.string())}
        | {name: column(name, pa.float64()) for name in ("H", "ci_low", "ci_high")}
        | {name: ["|".join(getattr(r, name)) for r in results] for name in ("warnings", "reasons")}
        | {"suggested_transform": column("suggested_transform", pa.string())}
        | {"details_json": [strict_json(result.details) for result in results]}
    )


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


def _keys(spans: list[Span], lost: list[int]) -> dict[str, pa.Array]:
    replicates = np.concatenate([np.arange(span.start, span.stop) for span in spans])
    cells = [span.cell for span in spans for _ in span.replicates]
    settled = np.ones(len(cells), dtype=np.int8)
    settled[lost] = 0
    return {
        "cell": _texts(dict(enumerate(cells)), len(cells)),
        "replicate": _numbers(replicates),
        "settled": _numbers(settled),
    }


# These two wrap buffers because pa.array imports pandas, half a second that a fit does not need.


def _numbers(values: np.ndarray) -> pa.Array:
    buffer = pa.py_buffer(np.ascontiguousarray(values))
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [None, buffer])


def _texts(by_row: Mapping[int, str], size: int) -> pa.Array:
    encoded = [by_row.get(row, "").encode(errors="replace") for row in range(size)]
    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int32)
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded))]
    return pa.Array.from_buffers(pa.string(), size, buffers)
