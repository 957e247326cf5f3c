"""Files of arrays: NumPy's .npy, and MATLAB's .mat."""

import io
import math
import re
from collections.abc import Iterable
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
_TIME = re.compile(r"(?:(.*)\.)?(?:times?|t)(?:\.\d+)?", re.IGNORECASE)
_LABELS = re.compile(r"(?:(.*?)\.)?(?:chanlocs\.)?labels?")
# Beside longer arrays, those with fewer samples than this are settings or events.
_LEAST_SAMPLES = 32
# Where nothing says, series run along the side of a matrix that is this many times the longer.
_PLAINLY_LONG, _PLAINLY_LONG_IN_A_STRUCT = 4, 16


def read_npy(data: bytes, spec: SeriesFile) -> list[Table]:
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
        columns = name_columns(list(names), [_from_numpy(part) for part in parts])
    return [typed_table(columns, spec)]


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
    texts = {name: array for name, array in arrays.items() if name not in numeric}
    if any(not text.ndim and str(text).lower().endswith(".fdt") for text in texts.values()):
        raise InputError("its samples are in a .fdt file; save it as one file, or as EDF")
    rates = {
        name.rpartition(".")[0]: float(x)
        for name, x in numeric.items()
        if not x.ndim and _RATE.fullmatch(name) and 0 < x < math.inf
    }
    clocks = {n: x.size for n, x in numeric.items() if _TIME.fullmatch(n) and _rises(x)}
    lengths: dict[str, set[int]] = {}
    for name, size in clocks.items():
        lengths.setdefault(_TIME.sub(r"\1", name), set()).add(size)
    labels = {_LABELS.sub(r"\1", n): x for n, x in texts.items() if _LABELS.fullmatch(n) and x.ndim}
    longest = max((max(x.shape, default=0) for x in numeric.values()), default=0)
    asked = [name.casefold() for name in spec.named_columns]
    by_length: dict[tuple[int, float | None], list[Column]] = {}
    faults, left_out = [], []
    for name, array in numeric.items():
        is_asked = any(each.startswith(name.casefold()) for each in asked) and array.ndim
        if not array.size or (
            max(array.shape, default=0) < min(_LEAST_SAMPLES, max(longest, 2)) and not is_asked
        ):
            continue
        scope = _scope(name, lengths)
        steps = lengths[scope] if scope is not None else set()
        names = labels.get(scope if scope is not None else name.rpartition(".")[0], np.empty(0))
        grid = _upright(array, "." in name, steps, names.size, spec)
        # A recording states its channels and its times. Whatever else it holds describes it.
        fits = grid is not None and len(grid) in steps and grid.shape[1] in (1, names.size)
        if steps and names.size and array.ndim < 3 and not (fits or is_asked or grid is None):
            left_out.append(name)
        elif grid is None:
            advice = (
                "set series_in to rows or columns" if array.ndim == 2 else "save it as a matrix"
            )
            faults.append(f"variable {name!r} has shape {array.shape}; {advice}")
        else:
            check_size(*grid.shape)
            columns = _columns(name, grid, [x for x in texts.values() if x.ndim == 1], names)
            columns[0].role = "time" if name in clocks else None
            rate = None if (scope := _scope(name, rates)) is None else rates[scope]
            by_length.setdefault((len(grid), rate), []).extend(columns)
    if not any(column.role is None for columns in by_length.values() for column in columns):
        raise InputError(faults[0] if faults else "no variable holds a vector of real numbers")
    if left_out:
        faults.append(f"{', '.join(left_out)[:200]} do not run along the recording's time")
    warnings = tuple(f"variable_not_read: {fault}" for fault in faults[-3:])
    return [
        replace(typed_table(columns, spec), sampling_rate=rate, warnings=warnings)
        for (_, rate), columns in by_length.items()
    ]


def _rises(x: np.ndarray) -> bool:
    return x.ndim == 1 and x.size > 1 and bool((x[1:] > x[:-1]).all())


def _scope(name: str, structs: Iterable[str]) -> str | None:
    """The nearest of these structs around a variable; "" is the file."""
    around = (struct for struct in structs if name.startswith(struct + ".") or not struct)
    return max(around, key=len, default=None)


def _upright(
    array: np.ndarray, in_struct: bool, steps: set[int], channels: int, spec: SeriesFile
) -> np.ndarray | None:
    """With a series in each column, or None if nothing shows which way they run."""
    if array.ndim != 2:
        return array[:, None] if array.ndim == 1 else None
    if spec.series_in:
        return array.T if spec.series_in == "rows" else array
    ways = (array, array.T)
    for fitting in (
        [w for w in ways if len(w) in steps],
        [w for w in ways if w.shape[1] == channels],
    ):
        if fitting:
            return fitting[0] if len(fitting) == 1 else None
    long, short = max(array.shape), min(array.shape)
    needed = _PLAINLY_LONG_IN_A_STRUCT if in_struct and short >= _LEAST_SAMPLES else _PLAINLY_LONG
    is_plain = long >= needed * short or (len(array) == long and not in_struct)
    return max(ways, key=len) if is_plain else None


def _columns(
    variable: str, grid: np.ndarray, lists: list[np.ndarray], own: np.ndarray
) -> list[Column]:
    count = grid.shape[1]
    fitting = [own] if own.size == count else [found for found in lists if len(found) == count]
    labels = (
        fitting[0] if len(fitting) == 1 and len(set(fitting[0])) == count else range(1, count + 1)
    )
    names = [variable] if count == 1 else [f"{variable}_{str(label).strip()}" for label in labels]
    return [
        Column(name, _from_numpy(series), variable=variable)
        for name, series in zip(names, grid.T, strict=True)
    ]
