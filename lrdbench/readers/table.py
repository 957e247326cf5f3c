"""A file's cells by column, whatever its format, with the line that each row came from."""

import contextlib
import math
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum, auto
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from lrdbench.core.arrays import Vector
from lrdbench.core.errors import InputError
from lrdbench.core.limits import (
    MAX_DATA_COLUMNS,
    MAX_DATA_FILE_BYTES,
    MAX_PACKING_RATIO,
    MAX_SERIES_LENGTH,
    UNPACKED_BYTES_ALLOWED,
)
from lrdbench.readers.options import SeriesFile
from lrdbench.readers.spelling import Looks, looks, missing_spellings, nearly_a_number

Lines = NDArray[np.int64]

_SAMPLE = 16
_GLANCE = 48
_SUMMARY = re.compile(
    r"((grand |sub-?)?totals?( .*)?|sum|summe|gesamt|mean|average|avg|median|std|min|max|count):?",
    re.IGNORECASE,
)


class Role(IntEnum):
    """What a column is. The first three can order the rows, and the best of them comes first."""

    DATES = auto()
    TIME = auto()
    COUNTER = auto()
    LABEL = auto()
    # These two are series only in a table that has no other.
    CONSTANT = auto()
    FLAG = auto()
    EMPTY = auto()
    VALUES = auto()


@dataclass(eq=False)
class Column:
    name: str
    cells: pa.Array
    # False where the file gives no name, and the column goes by its number.
    named: bool
    missing: frozenset[str] = frozenset()
    # Where the file's format says what the column is.
    role: Role | None = None
    # The array that it is a part of, in a format that has variables.
    variable: str = ""
    # Of a column of times, where the format states it.
    time_unit: str = ""
    # For a recording's channel, which has no cells: reads its values, which are not kept.
    load: Callable[[], Vector] | None = None
    # Kept by `parse_numbers`: a column is read once to learn its role, and again to be used.
    numbers: Vector | None = None

    @property
    def is_text(self) -> bool:
        return pa.types.is_string(self.cells.type) or pa.types.is_large_string(self.cells.type)

    @cached_property
    def sample(self) -> list[str]:
        """Some cells of a text column that are not missing, from its start, middle and end."""
        cells = self.cells
        starts = {0, len(cells) // 2, max(len(cells) - _SAMPLE // 2, 0)}
        some = [cell for at in sorted(starts) for cell in cells[at : at + _SAMPLE // 2].to_pylist()]
        present = [cell for cell in some if cell and cell.lower() not in self.missing]
        return present or cells.filter(pc.invert(self.is_missing()))[:_SAMPLE].to_pylist()

    @cached_property
    def glance(self) -> list[float]:
        """The plain numbers among the first cells: enough to see that most columns are data."""
        found = []
        for cell in self.cells[:_GLANCE].to_pylist() if self.holds is Looks.NUMBER else ():
            with contextlib.suppress(ValueError):
                found.append(float(str(cell).replace(",", ".")))
        return [number for number in found if math.isfinite(number)]

    @property
    def begins_whole(self) -> bool:
        return (
            self.holds is Looks.NUMBER and not self.load and all(map(float.is_integer, self.glance))
        )

    def is_missing(self) -> pa.Array:
        return pc.is_in(pc.utf8_lower(self.cells), pa.array([*self.missing, None], self.cells.type))

    @cached_property
    def holds(self) -> Looks:
        """What the column is meant to hold, a few stray cells aside."""
        kind, types = self.cells.type, pa.types
        if self.load:
            return Looks.NUMBER
        if self.cells.null_count == len(self.cells):
            return Looks.MISSING
        if types.is_integer(kind) or types.is_floating(kind) or types.is_decimal(kind):
            return Looks.NUMBER
        if not self.is_text:
            return Looks.DATE if types.is_temporal(kind) else Looks.TEXT
        if not self.sample:
            return Looks.MISSING
        seen = [looks(cell) for cell in self.sample]
        if 2 * seen.count(Looks.DATE) > len(seen):
            return Looks.DATE
        numbers = sum(
            look is Looks.NUMBER or nearly_a_number(cell)
            for look, cell in zip(seen, self.sample, strict=True)
        )
        return Looks.NUMBER if 4 * numbers >= len(seen) else Looks.TEXT


@dataclass(eq=False, kw_only=True)
class Table:
    columns: list[Column]
    # Where each row stands in the file, counting from 1, and what such a place is called.
    lines: Lines
    unit: str = "row"
    # The empty lines among the rows.
    empty_lines: Lines = field(default_factory=lambda: np.empty(0, dtype=np.int64))
    delimiter: str = ""
    has_header: bool = True
    # The rows that are not empty and stand below the table, in the file.
    rows_below: int = 0
    # What the file says of itself, and what was done to it.
    sampling_rate: float | None = None
    missing_codes: tuple[float, ...] = ()
    warnings: tuple[str, ...] = ()

    def take(self, rows: Lines) -> "Table":
        columns = [replace(c, cells=c.cells.take(rows), numbers=None) for c in self.columns]
        return replace(self, columns=columns, lines=self.lines[rows], empty_lines=rows[:0])

    def place(self, row: int) -> str:
        return f"{self.unit} {self.lines[row]}"

    def fault(self, column: Column, row: int, complaint: str) -> InputError:
        cell = str(column.cells[row].as_py())[:60]
        return InputError(f"{self.place(row)}: {cell!r} in column {column.name!r} {complaint}")


def to_numpy(array: pa.Array) -> np.ndarray:
    """Arrow's own conversion imports pandas, which a clean file should not have to wait for."""
    if array.null_count or not len(array):
        return array.to_numpy(zero_copy_only=False)
    if pa.types.is_boolean(array.type):
        return np.from_dlpack(array.cast(pa.uint8())).view(np.bool_)
    return np.from_dlpack(array)


def check_size(rows: int, columns: int = 1) -> None:
    if rows > MAX_SERIES_LENGTH:
        raise InputError(f"there are {rows:,} rows; the limit is {MAX_SERIES_LENGTH:,}")
    if columns > MAX_DATA_COLUMNS:
        raise InputError(
            f"there are {columns:,} columns; the limit is {MAX_DATA_COLUMNS:,}. "
            "If each series runs along a row, set series_in: rows"
        )


def unpacked_limit(packed: int) -> int:
    """How many bytes a compressed file of this size may stand for."""
    return min(max(MAX_PACKING_RATIO * packed, UNPACKED_BYTES_ALLOWED), MAX_DATA_FILE_BYTES)


def check_unpacked(size: int, packed: int) -> None:
    if size > (limit := unpacked_limit(packed)):
        raise InputError(
            f"it unpacks to more than {limit:,} bytes, the limit for a file of {packed:,}; "
            "if it is sound, save it without compression"
        )


def check_upright(rows: int, columns: int, spec: SeriesFile) -> None:
    """For tables without a header, where nothing else shows which way the series run."""
    if columns > max(rows, 3) and spec.series_in is None:
        raise InputError(
            f"the table is {rows:,} by {columns:,}, wider than it is long; "
            "set series_in to rows or columns, to say which way the series run"
        )


def name_columns(names: Sequence[str], cells: Sequence[pa.Array], spec: SeriesFile) -> list[Column]:
    """A column without a name goes by its number, and is left out if it has no values either."""
    missing = missing_spellings(spec)
    given = [" ".join(name.split()) for name in names] + [""] * (len(cells) - len(names))
    columns = [
        Column(name or str(number), values, bool(name), missing)
        for number, (name, values) in enumerate(zip(given, cells, strict=False), 1)
    ]
    return [column for column in columns if column.named or column.holds is not Looks.MISSING]


def typed_table(columns: list[Column], spec: SeriesFile) -> Table:
    total = min((len(column.cells) for column in columns), default=0)
    check_size(total, len(columns))
    lines = np.arange(min(spec.skip_rows, total), max(total - (spec.skip_footer or 0), 0)) + 1
    if not lines.size:
        raise InputError("there are no rows of data")
    kept = [replace(c, cells=c.cells.slice(spec.skip_rows, lines.size)) for c in columns]
    return Table(columns=kept, lines=lines)


def text_table(
    names: Sequence[str] | None,
    cells: list[pa.Array],
    lines: Lines,
    spec: SeriesFile,
    *,
    unit: str,
    delimiter: str = "",
) -> Table:
    """From trimmed text cells, among which there may be empty rows."""
    empty = np.ones(lines.size, dtype=bool)
    for column in cells:
        if empty.any():
            empty &= to_numpy(pc.binary_length(column)) == 0
    empty_lines = lines[empty]
    if empty_lines.size:
        filled = pa.array(~empty)
        cells, lines = [column.filter(filled) for column in cells], lines[~empty]
    if not lines.size:
        raise InputError("there are no rows of data")
    check_size(lines.size)
    if names is None:
        check_upright(lines.size, len(cells), spec)
    empty_lines = empty_lines[(empty_lines > lines[0]) & (empty_lines < lines[-1])]
    double_spaced = lines.size > 2 and (np.diff(lines) == 2).all()
    return Table(
        columns=name_columns(names or (), cells, spec),
        lines=lines,
        unit=unit,
        empty_lines=empty_lines[:0] if double_spaced else empty_lines,
        delimiter=delimiter,
        has_header=names is not None,
    )


def footer_advice(table: Table, row: int, spec: SeriesFile) -> str:
    return f"set skip_footer: {table.lines.size - row + table.rows_below + (spec.skip_footer or 0)}"


def refuse_totals(table: Table, spec: SeriesFile) -> None:
    """A summary at the foot, labelled in a column that may never be read, is not a sample."""
    foot = max(table.lines.size - 4, 1)
    for column in (column for column in table.columns if column.is_text):
        for row, cell in enumerate(column.cells[foot:].to_pylist(), foot):
            if cell and _SUMMARY.fullmatch(cell) and _is_unique(column, cell):
                advice = f"{footer_advice(table, row, spec)}, or 0 if it is data"
                raise table.fault(column, row, f"marks a totals row; {advice}")


def _is_unique(column: Column, cell: str) -> bool:
    return pc.sum(pc.equal(column.cells, cell)).as_py() == 1


def commonest(values: Sequence[int]) -> int:
    """The largest, among equals."""
    return Counter(sorted(values, reverse=True)).most_common(1)[0][0]
