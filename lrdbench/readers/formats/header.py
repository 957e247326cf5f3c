"""Where the column names and the data begin, below any titles, notes and export details."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import takewhile
from statistics import median_high, median_low

from lrdbench.core.errors import InputError
from lrdbench.readers.options import SeriesFile
from lrdbench.readers.spelling import (
    DATA,
    TIME_NAME,
    Looks,
    looks,
    missing_spellings,
    nearly_a_number,
    plain_name,
)
from lrdbench.readers.table import commonest

# How many rows from the top are examined.
HEAD_ROWS = 400
_BODY_ROWS, _COMPARED_ROWS = 8, 64
_DIGITS, _WORD = re.compile(r"\d+"), re.compile(r"[^\W\d_]{2,}")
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


def body_sample(lines: Sequence[str]) -> list[str]:
    """Some of the lines examined that are surely data: far down, and like their neighbours."""
    low = lines[max(len(lines) // 2, len(lines) - _COMPARED_ROWS) :]
    numbers = [len(_DIGITS.findall(line[:1000])) for line in low]
    words = [len(_WORD.findall(line[:1000])) for line in low]
    fewest, most = median_high(numbers) / 2, 1.5 * median_low(words) + 1
    usual = [
        line for line, n, w in zip(low, numbers, words, strict=True) if n > fewest and w <= most
    ]
    return list(usual or low)[-_BODY_ROWS:]


class Body:
    """What the rows of data look like, for telling other rows from them."""

    def __init__(self, rows: Sequence[Sequence[str]], spec: SeriesFile) -> None:
        self.missing = missing_spellings(spec)
        self.width = commonest([len(cells) for cells in rows])
        self.rows = [cells for cells in rows if len(cells) == self.width]
        # Column -> what it holds, for the columns of numbers and of dates.
        self.data: dict[int, Looks] = {}
        for at, column in enumerate(zip(*self.rows, strict=True)):
            seen = [looks(cell, self.missing) for cell in column]
            kind = max(DATA, key=seen.count)
            if seen.count(kind) >= max(seen.count(Looks.TEXT), 1):
                self.data[at] = kind

    def _looks(self, row: Row) -> dict[int, Looks]:
        return {at: self._look(row.cells[at], at) for at in self.data if at < len(row.cells)}

    def _look(self, cell: str, at: int) -> Looks:
        is_quantile_name = cell.endswith("%") and not any("%" in row[at] for row in self.rows)
        return Looks.TEXT if is_quantile_name else looks(cell, self.missing)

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
        return all_missing or self.shares_data(row)

    def shares_data(self, row: Row) -> bool:
        """Whether some cell is what its column holds, whatever the row's width."""
        return any(look is self.data[at] for at, look in self._looks(row).items())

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
    at = above.index(header)
    # pandas writes the name of the index on a row of its own, below several rows of names.
    last = above[-1]
    index_name = last.cells[0] if last.filled == 1 < len(last.cells) == body.width else ""

    def upper(at: int) -> Row | None:
        is_next = at and (index_name or above[at - 1].line == above[at].line - 1)
        return above[at - 1] if is_next and not asked and above[at - 1] in candidates else None

    if not (asked or upper(at)) and body.width == 1 and nearly_a_number(header.cells[0]):
        return Header(None, header.line - 1)
    while row := upper(at):
        single = index_name and body.width == 2
        if not (single or _describes(above[at], row) or _may_be_stray(above[at], row)):
            break
        at -= 1
    lower = list(takewhile(lambda row: _continues_header(row, body), above[at + 1 :]))
    names = _told_apart(above[at].cells, [row.cells for row in lower if not _is_units(row)])
    if index_name and last in lower:
        names[0] = index_name
    return Header(names, (lower or [above[at]])[-1].line)


def _describes(row: Row, upper: Row) -> bool:
    """Whether a row says something of the columns, such as units, and ``upper`` names them."""
    names_time = [any(TIME_NAME.fullmatch(plain_name(c)) for c in r.cells) for r in (row, upper)]
    if any(names_time) and not all(names_time):
        return (names_time[1] and upper.filled == row.filled) or _is_units(row)
    cells = [cell for cell in row.cells if cell]
    return _is_units(row) or (len(set(cells)) < len(cells) and upper.filled == row.filled)


def _continues_header(row: Row, body: Body) -> bool:
    """A row with no data in any of several columns is no sample, unless it repeats one word."""
    if _is_units(row):
        return row.cells != ["-"]
    is_varied = len(set(row.cells)) > 1 and len(row.cells) == body.width
    return is_varied and len(body.data) > 1 and not body.has_data(row)


def _told_apart(names: list[str], lower: list[list[str]]) -> list[str]:
    """Where names repeat, the rows below complete them, as a ticker does `Close`."""
    for cells in lower:
        counts = Counter(names)
        names = [
            f"{name} {cells[at]}".strip() if counts[name] > 1 and at < len(cells) else name
            for at, name in enumerate(names)
        ]
    return list(names)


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
            names = (cell.isdecimal() or looks(cell) not in DATA for cell in others)
            if any(map(str.isdigit, name)) or not all(names):
                raise InputError(
                    f"{unit} {row.line}: {name[:60]!r} is stray text among numbers, or begins a "
                    "header; mend it, or set header: true or skip_rows"
                )
            return Header(row.cells, row.line)
        start = row.line - 1
    if _counts_up(numbers, body):
        if len(numbers) > 3 and 1500 < int(numbers[0]) < 2100:
            return Header(first.cells, first.line)  # years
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
