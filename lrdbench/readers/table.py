"""A file's cells by column, whatever its format, with the line that each row came from."""

import contextlib
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lrdbench.core.arrays import Lengths, Vector
from lrdbench.core.errors import InputError, unknown
from lrdbench.core.limits import (
    MAX_DATA_COLUMNS,
    MAX_DATA_FILE_BYTES,
    MAX_PACKING_RATIO,
    MAX_SERIES_LENGTH,
    UNPACKED_BYTES_ALLOWED,
)
from lrdbench.readers.options import SeriesFile
from lrdbench.readers.spelling import Looks, looks, nearly_a_number, plain_name

_SAMPLE = 24


@dataclass(eq=False)
class Column:
    name: str
    cells: pa.Array
    # False where the file gives no name, and the column goes by its number.
    named: bool = True
    # Where the file's format says what the column is.
    role: Literal["time", "index", "values"] | None = None
    # The array that it is a part of, in a format that has variables.
    variable: str = ""
    # Where the format states it.
    unit: str = ""
    # For a recording's channel, which has no cells: reads its values, which are not kept.
    load: Callable[[], Vector] | None = None
    # A column is parsed once to learn what it is, and again to be used.
    parsed: dict[Any, Any] = field(default_factory=dict, init=False)

    @property
    def is_text(self) -> bool:
        return pa.types.is_string(self.cells.type) or pa.types.is_large_string(self.cells.type)

    @cached_property
    def plain_numbers(self) -> Vector | None:
        """Its values, if every cell is a number as programs write them."""
        with contextlib.suppress(pa.ArrowException):
            if self.is_text:  # a cast is slow to fail
                self.cells[:_SAMPLE].cast(pa.float64())
            if not pa.types.is_temporal(self.cells.type):
                return as_array(self.cells.cast(pa.float64(), safe=False))
        return None

    @cached_property
    def sample(self) -> list[str]:
        """Some different cells of a text column, from its start to its end; none is missing."""
        cells = pc.unique(self.cells[:: len(self.cells) // 2**16 + 1]).drop_null()
        some = cells[:: len(cells) // _SAMPLE + 1].to_pylist()
        return [cell for cell in some if looks(cell) is not Looks.MISSING]

    @cached_property
    def holds(self) -> Looks:
        """What the column is meant to hold, a few stray cells aside."""
        if self.load or (self.plain_numbers is not None and self.cells.type != pa.bool_()):
            return Looks.NUMBER
        if not self.is_text:
            return Looks.DATE if pa.types.is_temporal(self.cells.type) else Looks.TEXT
        seen = [looks(cell) for cell in self.sample]
        if not seen:
            return Looks.MISSING
        if 2 * seen.count(Looks.DATE) > len(seen):
            return Looks.DATE
        nearly = sum(map(nearly_a_number, self.sample))
        numbers = max(seen.count(Looks.NUMBER), nearly if nearly > 2 else 0)
        return Looks.NUMBER if 2 * numbers >= len(seen) else Looks.TEXT


@dataclass(eq=False, kw_only=True)
class Table:
    columns: list[Column]
    # Where each row stands in the file, counting from 1, and what such a place is called.
    lines: Lengths
    unit: str = "row"
    # The empty lines among the rows.
    empty_lines: Lengths = field(default_factory=lambda: np.empty(0, dtype=np.int64))
    # What the file says of itself.
    sampling_rate: float | None = None
    warnings: tuple[str, ...] = ()

    def take(self, rows: Lengths) -> "Table":
        columns = [replace(column, cells=column.cells.take(rows)) for column in self.columns]
        return replace(self, columns=columns, lines=self.lines[rows], empty_lines=rows[:0])

    def place(self, row: int) -> str:
        return f"{self.unit} {self.lines[row]}"

    def fault(self, column: Column, row: int, complaint: str) -> InputError:
        cell = str(column.cells[row].as_py())[:60]
        return InputError(f"{self.place(row)}: {cell!r} in column {column.name!r} {complaint}")

    @cached_property
    def _by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}

    def matching(self, name: str) -> list[Column]:
        """The column of that name, whatever its case and spacing; or those of the variable."""
        if name in self._by_name:
            return [self._by_name[name]]
        for spelling in (plain_name, lambda name: plain_name(name).strip("#%._'")):
            found = [c for c in self.columns if spelling(c.name) == spelling(name)]
            if len(found) > 1:
                raise InputError(f"{len(found)} columns are named {name!r}; rename all but one")
            if found:
                return found
        return [c for c in self.columns if plain_name(c.variable) == plain_name(name) != ""]

    def column(self, name: str) -> Column:
        if found := self.matching(name):
            return found[0]
        raise no_such_column(name, self.columns)


def no_such_column(name: str, columns: Sequence[Column]) -> InputError:
    message = unknown("column", name, [column.name for column in columns])[:600]
    if not any(column.named for column in columns):
        message += ". No header was found, so columns go by number; check header and skip_rows"
    return InputError(message)


def as_array(array: pa.Array) -> np.ndarray:
    return array.to_numpy(zero_copy_only=False)


def distinct_labels(column: Column) -> tuple[Lengths, list[str]]:
    """The place of each row's cell among the column's different cells; and those, as text."""
    try:
        encoded = pc.dictionary_encode(column.cells.cast(pa.large_string()).fill_null(""))
    except pa.ArrowException:
        raise InputError(f"column {column.name!r} holds {column.cells.type}, not labels") from None
    return as_array(encoded.indices).astype(np.int64), encoded.dictionary.to_pylist()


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


def distinct_names(names: Sequence[str]) -> list[str]:
    """A column without a name goes by its number, and a second x is x.2."""
    seen: Counter[str] = Counter()
    found = []
    for number, written in enumerate(names, 1):
        name = " ".join(written.split()) or str(number)
        while seen[name]:
            seen[name] += 1
            name = f"{name}.{seen[name]}"
        seen[name] += 1
        found.append(name)
    return found


def name_columns(names: Sequence[str], cells: Sequence[pa.Array]) -> list[Column]:
    given = [*names, *[""] * len(cells)][: len(cells)]
    return list(map(Column, distinct_names(given), cells, (bool(name.strip()) for name in given)))


def typed_table(columns: list[Column], spec: SeriesFile) -> Table:
    total = min((len(column.cells) for column in columns), default=0)
    check_size(total, len(columns))
    lines = np.arange(min(spec.skip_rows, total), max(total - (spec.skip_footer or 0), 0)) + 1
    if not lines.size:
        raise InputError("there are no rows of data")
    kept = [replace(c, cells=c.cells.slice(spec.skip_rows, lines.size)) for c in columns]
    return Table(columns=kept, lines=lines)
