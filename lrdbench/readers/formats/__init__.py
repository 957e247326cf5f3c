"""A file's bytes as a table, by the format that its name gives."""

import io
import math
from collections.abc import Callable

import numpy as np
import pyarrow as pa

from lrdbench.core.errors import InputError
from lrdbench.core.limits import MAX_DATA_FILE_BYTES
from lrdbench.readers.formats.sheets import read_workbook
from lrdbench.readers.formats.text import read_text
from lrdbench.readers.options import SeriesFile
from lrdbench.readers.table import (
    Table,
    check_size,
    check_upright,
    name_columns,
    refuse_totals,
)

_UNSUPPORTED = {
    *(".xls", ".xlsb", ".ods", ".numbers", ".json", ".xml", ".html", ".pdf", ".docx"),
    *(".npz", ".mat", ".h5", ".hdf5", ".nc", ".edf", ".wav", ".feather", ".pkl", ".pickle"),
    *(".rds", ".rdata", ".sav", ".dta", ".zip", ".gz", ".bz2", ".xz", ".zst"),
}


def read_table(data: bytes, suffix: str, spec: SeriesFile) -> Table:
    if suffix.lower() in _UNSUPPORTED:
        raise InputError(
            f"{suffix} files are not read; save the data as CSV, xlsx, Parquet or .npy, unpacked"
        )
    table = _READERS.get(suffix.lower(), read_text)(data, spec)
    if spec.skip_footer != 0:
        refuse_totals(table, spec)
    return table


def _read_parquet(data: bytes, spec: SeriesFile) -> Table:
    from pyarrow.parquet import ParquetFile

    try:
        file = ParquetFile(pa.BufferReader(data))
        rows, columns = file.metadata.num_rows, file.metadata.num_columns
        check_size(rows, columns)
        if 8 * rows * columns > 2 * MAX_DATA_FILE_BYTES:
            raise InputError(f"{rows:,} rows of {columns:,} columns are too many to hold")
        table = file.read(use_threads=False)
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"this is not a readable Parquet file: {error}") from None
    names = ["" if name.startswith("__index_level_") else name for name in table.column_names]
    cells = [column.combine_chunks() for column in table.columns]
    decoded = [c.dictionary_decode() if pa.types.is_dictionary(c.type) else c for c in cells]
    return _typed_table(names, decoded, spec)


def _read_npy(data: bytes, spec: SeriesFile) -> Table:
    try:
        array = np.lib.format.read_array(io.BytesIO(data), allow_pickle=False)
    except (ValueError, MemoryError, SyntaxError) as error:
        raise InputError(f"this is not a .npy file of plain numbers: {error}") from None
    names = array.dtype.names or ()
    if array.ndim > 2 or 1 in array.shape:
        array = array.squeeze()
    if array.ndim > 2:
        raise InputError(f"the array has shape {array.shape}; one or two dimensions are needed")
    if names:
        columns = [array[name].ravel() for name in names]
    else:
        grid = array.T if spec.series_in == "rows" else array
        grid = grid.reshape(grid.shape[0] if grid.ndim else 1, math.prod(grid.shape[1:]))
        check_upright(*grid.shape, spec)
        check_size(*grid.shape)
        columns = list(grid.T)
    return _typed_table(list(names), [_from_numpy(column) for column in columns], spec)


def _from_numpy(column: np.ndarray) -> pa.Array:
    if column.dtype.kind == "M":
        return pa.array(column.astype("datetime64[us]"))
    if column.dtype.kind == "U":
        return pa.array(column.tolist(), pa.string())
    if column.dtype.kind not in "biuf":
        raise InputError(f"the array holds {column.dtype} values; real numbers are needed")
    return pa.array(column.astype(np.float64))


def _typed_table(names: list[str], cells: list[pa.Array], spec: SeriesFile) -> Table:
    total = min(map(len, cells), default=0)
    check_size(total)
    lines = np.arange(min(spec.skip_rows, total), max(total - (spec.skip_footer or 0), 0)) + 1
    if not lines.size:
        raise InputError("there are no rows of data")
    kept = [column.slice(spec.skip_rows, lines.size) for column in cells]
    return Table(columns=name_columns(names, kept, spec), lines=lines, has_header=bool(names))


_READERS: dict[str, Callable[[bytes, SeriesFile], Table]] = {
    ".parquet": _read_parquet,
    ".pq": _read_parquet,
    ".npy": _read_npy,
    ".xlsx": read_workbook,
    ".xlsm": read_workbook,
}
