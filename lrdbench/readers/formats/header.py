"""Where the column names and the data begin, below any titles, notes and export details."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from lrdbench.core.errors import InputError
from lrdbench.readers.options import SeriesFile
from lrdbench.readers.spelling import (
    DATA,
    Looks,
    looks,
    missing_spellings,
    nearly_a_number,
    plain_name,
)
from lrdbench.readers.table import commonest

# How many rows from the top are examined.
HEAD_ROWS = 200
_BODY_ROWS = 8
_RULE = re.compile(r"[-=:_+* ]{3,}")
_UNIT = re.compile(
    r"[(\[].*[)\]]|[%°].?|\w{1,4}/\w{1,4}|[dmy]{2,4}[-/.][dmy]{2}.*|hh:mm.*|-|units?"
    r"|[mk]?(s|m|g|hz|pa)|[mkuµμ]v|sec|cm|bpm|ppm|deg ?[cf]?|a\.u\.|usd|eur",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Row:
    # The line on which the row ends.
    line: int
    cells: list[str]

    @property
    def filled(self) -> int:
        """The number of cells up to the last that is not empty."""
        return max((at for at, cell in enumerate(self.cells, 1) if cell), default=0)


@dataclass(frozen=True)
class Header:
    names: list[str] | None
    # How many lines stand above the data.
    lines: int


def body_slice(rows: int) -> slice:
    """The rows, of those examined, that are surely below any header."""
    return slice(max(rows // 2, rows - _BODY_ROWS), rows)


class Body:
    """What the rows of data look like, for telling other rows from them."""

    def __init__(self, rows: Sequence[Sequence[str]], spec: SeriesFile) -> None:
        self.missing = missing_spellings(spec)
        self.width = commonest([len(cells) for cells in reversed(rows)])
        self.rows = [cells for cells in rows if len(cells) == self.width]
        # Column -> what it holds, for the columns of numbers and of dates.
        self.data: dict[int, Looks] = {}
        for at, column in enumerate(zip(*self.rows, strict=True)):
            seen = [looks(cell, self.missing) for cell in column]
            kind = max(DATA, key=seen.count)
            if seen.count(kind) >= max(seen.count(Looks.TEXT), 1):
                self.data[at] = kind

    def _looks(self, row: Row) -> dict[int, Looks]:
        return {at: looks(row.cells[at], self.missing) for at in self.data if at < len(row.cells)}

    def is_clean(self, row: Row) -> bool:
        seen = self._looks(row)
        fits = all(look in (self.data[at], Looks.MISSING) for at, look in seen.items())
        return len(row.cells) == self.width and fits and not set(DATA).isdisjoint(seen.values())

    def has_data(self, row: Row) -> bool:
        """Whether a row that is not clean may be a damaged row of data."""
        seen = self._looks(row)
        if len(row.cells) != self.width:
            return looks(row.cells[0]) is self.data.get(0)
        all_missing = all(look is Looks.MISSING for look in seen.values())
        return all_missing or any(look is self.data[at] for at, look in seen.items())

    def is_names(self, row: Row) -> bool:
        last = max(self.data)
        if not last < row.filled <= self.width or self.has_data(row):
            return False
        return 2 * sum(bool(row.cells[at]) for at in self.data) >= len(self.data)


def find_header(rows: Iterable[Row], body: Body, spec: SeriesFile, unit: str) -> Header | None:
    """``rows`` are the file's first that are not empty. None if the first of them is data."""
    above: list[Row] = []
    first: Row | None = None
    for row in rows:
        if spec.header is not None or not body.data:
            return None if spec.header is False else Header(row.cells, row.line)
        if body.is_clean(row):
            first = row
            break
        above.append(row)
    if first is None:
        return Header(above[0].cells, above[0].line) if above else None
    rules = [row for row in above if all(_RULE.fullmatch(cell) for cell in row.cells if cell)]
    above = [row for row in above if row not in rules]
    found = _named(above, body, spec) or _unusual(above, first, body, unit)
    if found and rules and rules[-1].line == found.lines + 1:
        return Header(found.names, rules[-1].line)
    return found


def _named(above: list[Row], body: Body, spec: SeriesFile) -> Header | None:
    """The usual case: a row of names, perhaps with units or damaged data below it."""
    candidates = [row for row in above if body.is_names(row)]
    if not candidates:
        return None
    wanted = {plain_name(name) for name in (*spec.named_columns, spec.time_column or "value")}
    asked = [row for row in candidates if wanted.intersection(map(plain_name, row.cells))]
    header = (asked or candidates)[-1]
    upper = next((row for row in candidates if row.line == header.line - 1), None)
    if upper and not asked and (_is_units(header) or _may_be_stray(header, upper)):
        header = upper
    below = next((row for row in above if row.line == header.line + 1), None)
    has_units = below is not None and _is_units(below) and below.cells != ["-"]
    if upper is None and body.width == 1 and nearly_a_number(header.cells[0]) and not asked:
        return Header(None, header.line - 1)
    return Header(header.cells, header.line + has_units)


def _is_units(row: Row) -> bool:
    cells = [cell for cell in row.cells if cell]
    units = [cell for cell in cells if _UNIT.fullmatch(cell)]
    return 2 * len(units) >= len(cells) and all(looks(cell) not in DATA for cell in cells)


def _may_be_stray(row: Row, upper: Row) -> bool:
    """Whether a row of text may be bad data under a header, and not a header under a title."""
    if all(any(map(nearly_a_number, cell.split())) for cell in row.cells if cell):
        return True
    return len(set(row.cells)) == 1 and all(len(cell.split()) == 1 for cell in upper.cells)


def _unusual(above: list[Row], first: Row, body: Body, unit: str) -> Header | None:
    """Names that are numbers, a header of the wrong width, or only titles above the data."""
    numbers = [first.cells[at] for at in body.data if first.cells[at]]
    if not first.cells[0] and 0 in body.data and numbers == list(map(str, range(len(numbers)))):
        return Header(first.cells, first.line)  # as pandas writes a table that has no names
    start = first.line - 1
    for row in reversed(above):
        if not body.has_data(row):
            if row.line == start and row.filled > 1:
                return Header(row.cells, row.line)
            break
        if 0 in body.data and looks(row.cells[0], body.missing) is Looks.TEXT:
            name, *others = row.cells
            if any(map(str.isdigit, name)) or not all(map(str.isdecimal, filter(None, others))):
                raise InputError(
                    f"{unit} {row.line}: {name[:60]!r} is stray text among numbers, or begins a "
                    "header; mend it, or set header: true or skip_rows"
                )
            return Header(row.cells, row.line)
        start = row.line - 1
    if _counts_up(numbers, body):
        raise InputError(
            f"{unit} {first.line} may be column numbers, as pandas writes them, or data; "
            "set header to true or false"
        )
    return Header(None, start) if above else None


def _counts_up(cells: list[str], body: Body) -> bool:
    if cells == ["0"] and body.width == 1:
        return not any(row[0].isdecimal() for row in body.rows)
    if len(cells) < 2 or not all(cell.isdecimal() and len(cell) < 10 for cell in cells):
        return False
    whole_below = any(all(row[at].isdecimal() for row in body.rows) for at in body.data)
    start = int(cells[0])
    counting = list(map(int, cells)) == list(range(start, start + len(cells)))
    return counting and (len(cells) > 3 or not whole_below)
