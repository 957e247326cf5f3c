"""Files of arrays: NumPy's .npy, and MATLAB's .mat."""

import io
import math
import re
from dataclasses import replace

import numpy as np
import pyarrow as pa

from lrdbench.core.errors import InputError
from lrdbench.readers.formats.library import arrays_in, failing_as
from lrdbench.readers.options import SeriesFile
from lrdbench.readers.table import (
    Column,
    Table,
    check_size,
    check_unpacked,
    check_upright,
    name_columns,
    typed_table,
)

_RATE = re.compile(r"(.*\.)?(fs|sf|sr|srate|sfreq|fsample|(sampl(e|ing)_?)(rate|freq\w*))", re.I)
# Beside longer arrays, those with fewer samples than this are settings or events.
_LEAST_SAMPLES = 32
# A matrix that is this many times wider than it is long has a series in each row.
_PLAINLY_WIDE = 4


def read_npy(data: bytes, spec: SeriesFile) -> Table:
    with failing_as(".npy file of plain numbers"):
        array = np.lib.format.read_array(io.BytesIO(data), allow_pickle=False)
    check_unpacked(array.size, len(data))
    names = array.dtype.names or ()
    if array.ndim > 2 or 1 in array.shape:
        array = array.squeeze()
    if array.ndim > 2:
        raise InputError(f"the array has shape {array.shape}; one or two dimensions are needed")
    if names:
        parts = [array[name].ravel() for name in names]
    else:
        grid = array.T if spec.series_in == "rows" else array
        grid = grid.reshape(grid.shape[0] if grid.ndim else 1, math.prod(grid.shape[1:]))
        check_upright(*grid.shape, spec)
        check_size(*grid.shape)
        parts = list(grid.T)
    with failing_as(".npy file of plain numbers"):
        columns = name_columns(list(names), [_from_numpy(part) for part in parts], spec)
    return replace(typed_table(columns, spec), has_header=bool(names))


def _from_numpy(column: np.ndarray) -> pa.Array:
    if column.dtype.kind == "M":
        return pa.array(column.astype("datetime64[us]"))
    if column.dtype.kind == "U":
        return pa.array(column.tolist(), pa.string())
    if column.dtype.kind not in "biuf":
        raise InputError(f"the array holds {column.dtype} values; real numbers are needed")
    return pa.array(column.astype(np.float64))


def read_matlab(data: bytes, spec: SeriesFile) -> list[Table]:
    """A table for each length and rate of array."""
    arrays = arrays_in(data, "MATLAB")
    numeric = {name: array.squeeze() for name, array in arrays.items() if array.dtype.kind != "U"}
    rates = {
        name.rpartition(".")[0]: float(x)
        for name, x in numeric.items()
        if not x.ndim and _RATE.fullmatch(name) and 0 < x < math.inf
    }
    labels = [array for array in arrays.values() if array.dtype.kind == "U" and array.ndim == 1]
    longest = max((max(x.shape, default=0) for x in numeric.values()), default=0)
    asked = [name.casefold() for name in spec.named_columns]
    by_length: dict[tuple[int, float | None], list[Column]] = {}
    left_out = []
    for name, array in numeric.items():
        is_short = max(array.shape, default=0) < min(_LEAST_SAMPLES, max(longest, 2))
        if not array.size or (is_short and not (array.ndim and name.casefold() in asked)):
            continue
        grid = _upright(array, spec)
        if grid is None:
            advice = (
                "set series_in to rows or columns" if array.ndim == 2 else "save it as a matrix"
            )
            left_out.append(f"variable {name!r} has shape {array.shape}; {advice}")
            continue
        check_size(*grid.shape)
        # The rate in its own struct, or else in the nearest one around it.
        scopes = [scope for scope in rates if name.startswith(scope + ".") or not scope]
        rate = rates[max(scopes, key=len)] if scopes else None
        by_length.setdefault((len(grid), rate), []).extend(_columns(name, grid, labels))
    if not by_length:
        raise InputError(left_out[0] if left_out else "no variable holds a vector of real numbers")
    warnings = tuple(f"variable_not_read: {fault}" for fault in left_out[:3])
    return [
        replace(typed_table(columns, spec), sampling_rate=rate, warnings=warnings)
        for (_, rate), columns in by_length.items()
    ]


def _upright(array: np.ndarray, spec: SeriesFile) -> np.ndarray | None:
    """With a series in each column, or None if nothing shows which way they run."""
    if array.ndim != 2:
        return array[:, None] if array.ndim == 1 else None
    rows, columns = array.shape
    if spec.series_in:
        return array.T if spec.series_in == "rows" else array
    return array if rows >= columns else array.T if columns >= _PLAINLY_WIDE * rows else None


def _columns(variable: str, grid: np.ndarray, labels: list[np.ndarray]) -> list[Column]:
    count = grid.shape[1]
    fitting = [found for found in labels if len(set(found)) == len(found) == count > 1]
    names = [variable] if count == 1 else [f"{variable}_{at}" for at in range(1, count + 1)]
    if len(fitting) == 1:
        names = [f"{variable}_{str(label).strip()}" for label in fitting[0]]
    return [
        Column(name, _from_numpy(series), True, variable=variable)
        for name, series in zip(names, grid.T, strict=True)
    ]
