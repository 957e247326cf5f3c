"""``raw/metrics.parquet``: the rows of every scope, with their strata's and estimators' columns."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from lrdbench.core.results import GLOBAL
from lrdbench.runs import layout
from lrdbench.runs.folder import LARGE_DICTIONARIES
from lrdbench.store.files import atomic

_ROWS_AT_ONCE = 2**19
_SCOPES = {
    "per_series": layout.PER_SERIES,
    "aggregate": layout.AGGREGATE,
    "uncertainty": layout.UNCERTAINTY,
}
# Text stays coded until it is written, which is several times quicker for millions of rows.
_TEXT = pa.dictionary(pa.int32(), pa.string())

Columns = dict[str, pa.Array]


def write_metrics(folder: Path, grid: pd.DataFrame) -> None:
    """``grid`` is that of `grid_table`. The rows are copied a slice at a time, to bound memory."""
    strata = _coded(pq.read_table(folder / layout.STRATA, use_threads=False))
    parameters = _coded(pa.Table.from_pandas(grid, preserve_index=False, nthreads=1))
    names = pa.array(grid.index, pa.string())

    def described(rows: Columns) -> Columns:
        stratum, name = rows["stratum"], rows["estimator_name"]
        stratum = pc.if_else(pc.equal(stratum, GLOBAL), None, stratum)
        rows = rows | {key: column.take(stratum) for key, column in strata.items()}
        if parameters:
            position = pc.index_in(name.dictionary, names).take(name.indices)
            for key, column in parameters.items():
                rows[f"estimator_{key}" if key in rows else key] = column.take(position)
        return rows

    paths = {scope: folder / name for scope, name in _SCOPES.items()}
    types = {"scope": _TEXT}
    for path in sorted(paths.values(), key=lambda path: pq.read_metadata(path).num_rows):
        empty = described(_coded(pq.read_schema(path).empty_table()))
        types |= {key: column.type for key, column in empty.items()}
    schema = pa.schema(types)
    with (
        atomic(folder / layout.METRICS) as partial,
        # Without Arrow's schema in the file, readers get plain text and not codes.
        pq.ParquetWriter(partial, schema, store_schema=False, **LARGE_DICTIONARIES) as writer,
    ):
        for scope, path in paths.items():
            for rows in _slices(path):
                size = len(rows["stratum"])
                rows = described(rows) | {"scope": pa.repeat(pa.scalar(scope, _TEXT), size)}
                nulls = {kind: pa.nulls(size, kind) for kind in set(schema.types)}
                filled = [rows.get(key, nulls[kind]).cast(kind) for key, kind in types.items()]
                writer.write_table(pa.table(filled, schema=schema))


def _slices(path: Path) -> Iterator[Columns]:
    with pq.ParquetFile(path, pre_buffer=False) as stored:
        yield from map(_coded, stored.iter_batches(_ROWS_AT_ONCE, use_threads=False))


def _coded(table: pa.Table | pa.RecordBatch) -> Columns:
    return {key: _code(table[key]) for key in table.column_names}


def _code(column: pa.Array | pa.ChunkedArray) -> pa.Array:
    """Text as `_TEXT`, and anything else plain."""
    column = column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column
    is_coded = pa.types.is_dictionary(column.type)
    kind = column.type.value_type if is_coded else column.type
    if kind not in (pa.string(), pa.large_string(), pa.null()):
        return column.cast(kind)
    return (column if is_coded else column.cast(pa.string()).dictionary_encode()).cast(_TEXT)
