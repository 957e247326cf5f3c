"""Parquet files, with what pandas notes in them of its index and its periods."""

import pyarrow as pa
import pyarrow.compute as pc

from lrdbench.readers.formats.library import failing_as
from lrdbench.readers.options import SeriesFile
from lrdbench.readers.table import (
    Table,
    check_size,
    check_unpacked,
    name_columns,
    typed_table,
)

_TEXT = (pa.string(), pa.large_string())


def read_parquet(data: bytes, spec: SeriesFile) -> list[Table]:
    import pandas as pd
    from pyarrow.parquet import ParquetFile

    pa.array(pd.array([], "period[D]"))  # Arrow knows pandas' periods only once it has met one
    with failing_as("Parquet file"):
        file = ParquetFile(pa.BufferReader(data))
        groups = [file.metadata.row_group(at) for at in range(file.num_row_groups)]
        rows = max(file.metadata.num_rows, sum(group.num_rows for group in groups))
        check_size(rows, file.metadata.num_columns)
        stated = sum(group.total_byte_size for group in groups)
        check_unpacked(max(rows * file.metadata.num_columns, stated), len(data))
        texts = [f.name for f in file.schema_arrow if f.type in _TEXT]
        # As a dictionary, one long text in every row can be measured before it is repeated.
        table = ParquetFile(pa.BufferReader(data), read_dictionary=texts).read(use_threads=False)
        table.validate(full=True)
        index = (table.schema.pandas_metadata or {}).get("index_columns", ())
        names = ["" if name.startswith("__index_level_") else name for name in table.column_names]
        cells = [_plain(chunks, len(data)) for chunks in table.columns]
        columns = name_columns(names, cells)
    for column, name in zip(columns, table.column_names, strict=True):
        column.role = "index" if name in index else None
    return [typed_table(columns, spec)]


def _plain(chunks: pa.ChunkedArray, packed: int) -> pa.Array:
    cells = chunks.combine_chunks()
    if pa.types.is_dictionary(cells.type):
        if cells.type.value_type in _TEXT:
            lengths = pc.binary_length(cells.dictionary).take(cells.indices)
            check_unpacked((pc.sum(lengths).as_py() or 0) // 4, packed)
        return cells.dictionary_decode()
    if cells.type == pa.string_view():
        return cells.cast(pa.large_string())
    is_period = getattr(cells.type, "extension_name", "") == "pandas.period"
    return pa.array(cells.to_pandas().dt.to_timestamp()) if is_period else cells
