"""Where the table lies in a text file that also has notes, repeated headers or other tables.

A stretch is a run of rows of data. It ends at a comment, at words that follow an empty line, or
at a repeat of the header. Stretches are one table if their first column runs on, in order.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice

from lrdbench.core.errors import InputError
from lrdbench.readers.formats.delimiters import split
from lrdbench.readers.formats.header import HEAD_ROWS, Body, Row
from lrdbench.readers.formats.lines import Line, is_empty, lines_before, read_lines
from lrdbench.readers.spelling import Looks

# After a line end: a comment, or an empty line and then one that does not begin as a number does.
_BREAK = rb"""[ \t]*+[#%]++(?:[ \t]|$)|[ \t,;|"]*+\n(?![ \t"]*+[-+.]?\d|[ \t,;|"]*+$)"""
# A table with fewer rows than this, beside a longer one, is a list of settings or a summary.
_LEAST_ROWS = 32
_FOOTER_LINES = 40
_EDGE_ROWS = 3


@dataclass(frozen=True)
class Section:
    # The file up to the table's end, with whatever interrupts the table turned into comments.
    data: bytes
    # The lines that belong to earlier tables, or that the user skips.
    lines_above: int
    footer: list[str] = field(default_factory=list)
    rows_below: int = 0
    warnings: list[str] = field(default_factory=list)


@dataclass
class Stretch:
    # The lines between the stretch before and this one.
    heading: list[Line]
    start: int
    end: int

    @property
    def titles(self) -> list[Line]:
        return [line for line in self.heading if line.has_content]


def find_section(data: bytes, skip: int, delimiter: str, body: Body, unit: str) -> Section:
    if not body.data:
        return Section(data, skip)
    return _Finder(data, delimiter, body, unit).section(skip)


@dataclass
class _Finder:
    data: bytes
    delimiter: str
    body: Body
    unit: str

    def section(self, skip: int) -> Section:
        tables: list[list[Stretch]] = []
        for stretch in self._stretches(skip):
            if tables and self._runs_on(tables[-1], stretch):
                tables[-1].append(stretch)
            else:
                tables.append([stretch])
        if not tables:
            return Section(self.data, skip)
        sizes = [self.data.count(b"\n", table[0].start, table[-1].end) for table in tables]
        at = next(at for at, size in enumerate(sizes) if size >= min(_LEAST_ROWS, max(sizes)))
        table = tables[at]
        if at + 1 < len(tables) and not self._is_sorted(self._keys(table[-1])):
            raise self._second_table(tables[at + 1][0])
        end = self._end_of_rows(table[-1])
        below = [line for line in self.data[end:].split(b"\n") if line.strip(b' \t,;|"')]
        footer = [line.decode() for line in below[:_FOOTER_LINES]]
        above = self._number(tables[at - 1][-1].end) - 1 if at else skip
        warnings = []
        is_notes = (
            len(below) <= _FOOTER_LINES and sum(map(_is_mostly_numbers, footer)) <= _EDGE_ROWS
        )
        if len(tables) > 1 or not is_notes:
            warnings.append(
                f"other_table: the file holds more than one table; {self.unit}s "
                f"{self._number(table[0].start)} to {self._number(end - 1)} were read, and "
                "skip_rows or skip_footer would choose another"
            )
        return Section(self._commented(table, end), above, footer, len(below), warnings)

    def _row(self, line: Line) -> Row:
        return Row(line.number, next(split([line.text], self.delimiter)))

    def _is_clean(self, line: Line) -> bool:
        return line.has_content and self.body.is_clean(self._row(line))

    def _number(self, offset: int) -> int:
        return self.data.count(b"\n", 0, offset) + 1

    def _stretches(self, skip: int) -> Iterator[Stretch]:
        at, breaks = 0, None
        while stretch := self._next_stretch(at, skip):
            if breaks is None:
                headers = [line for line in stretch.titles[-_EDGE_ROWS:] if len(line.text) < 2000]
                repeats = b"".join(b"|" + re.escape(h.text.encode()) + b"$" for h in headers)
                breaks = re.compile(rb"\n(?=" + _BREAK + repeats + b")", re.MULTILINE)
            stretch.end = self._next_break(stretch.start, breaks)
            yield stretch
            at, skip = stretch.end, 0

    def _next_stretch(self, start: int, skip: int) -> Stretch | None:
        heading: list[Line] = []
        titles = 0
        for line in read_lines(self.data, start, skip):
            if self._is_clean(line):
                return Stretch(heading, line.start, len(self.data))
            heading.append(line)
            if (titles := titles + (line.has_content and not self._has_data(line))) > HEAD_ROWS:
                break
        return None

    def _next_break(self, start: int, breaks: re.Pattern[bytes]) -> int:
        quotes = 0
        for found in breaks.finditer(self.data, start):
            quotes, start = quotes + self.data.count(b'"', start, found.end()), found.end()
            line = next((x for x in read_lines(self.data, start) if not is_empty(x.text)), None)
            if line and not quotes % 2 and (line.is_comment or not self._has_data(line)):
                return start
        return len(self.data)

    def _has_data(self, line: Line) -> bool:
        return line.has_content and self.body.has_data(self._row(line))

    def _key(self, line: Line) -> float | None:
        """What orders the rows: the first column, or the dates if they are written year first."""
        if self.body.width == 1:
            return None
        dated = [at for at, kind in self.body.data.items() if kind is Looks.DATE]
        at, cells = min(dated or self.body.data), self._row(line).cells
        cell = cells[at] if at < len(cells) else ""
        if dated:
            cell = re.sub(r"\D", "", cell)[:14] if re.match(r"\d{4}\D", cell) else ""
        try:
            return float(cell.replace(",", "."))
        except ValueError:
            return None

    def _keys(self, stretch: Stretch) -> list[float | None]:
        """Those of a few rows at each end."""
        first = islice(read_lines(self.data, stretch.start), _EDGE_ROWS)
        last = islice(lines_before(self.data, stretch.end, stretch.start), _FOOTER_LINES)
        lines = [line for line in first if line.start < stretch.end and self._is_clean(line)]
        lines += islice(filter(self._is_clean, last), _EDGE_ROWS)
        return [self._key(line) for _, line in sorted({x.start: x for x in lines}.items())]

    @staticmethod
    def _is_sorted(keys: list[float | None]) -> bool:
        known = [key for key in keys if key is not None]
        ordered = sorted(known) in (known, known[::-1])
        return len(known) == len(keys) and len(set(known)) > 1 and ordered

    def _runs_on(self, table: list[Stretch], stretch: Stretch) -> bool:
        before, after = self._keys(table[-1]), self._keys(stretch)
        known = {line.text.strip() for line in table[0].titles}
        titles = [x for x in stretch.titles if not (self._has_data(x) or x.text.strip() in known)]
        if self._is_sorted(before + after):
            return not any(self.body.is_names(self._row(line)) for line in titles)
        # Between comments alone, nothing less shows a second table than the same times again.
        starts_again = self._is_sorted(before) and before[:_EDGE_ROWS] == after[:_EDGE_ROWS]
        starts_again &= len(before) > _EDGE_ROWS and before[-1] == after[-1]
        return not titles and not starts_again

    def _second_table(self, stretch: Stretch) -> InputError:
        line = (stretch.titles or stretch.heading)[0]
        rows = sum(not is_empty(text) for text in self.data[line.start :].decode().split("\n"))
        number = self._number(line.start)
        return InputError(
            f"{self.unit} {number}: a second table seems to begin at {line.text.strip()[:60]!r}. "
            f"If the rows below continue the first, delete what stands between; if not, leave out "
            f"{rows} more rows with skip_footer to read the first, or set skip_rows: {number - 1}"
        )

    def _end_of_rows(self, stretch: Stretch) -> int:
        """Notes may follow the last row with no empty line between."""
        end = stretch.end
        for line in islice(lines_before(self.data, end, stretch.start), _FOOTER_LINES):
            if line.has_content and not self._is_note(line, self._keys(stretch)):
                break
            end = line.start
        splits_a_cell = self.data.count(b'"', stretch.start, end) % 2
        return stretch.end if splits_a_cell else end

    def _is_note(self, line: Line, keys: list[float | None]) -> bool:
        """``keys`` are those of the rows that lead up to it."""
        row = self._row(line)
        is_full = len(row.cells) == self.body.width
        if not self.body.shares_data(row):
            is_prose = self.body.width > 1 and (row.filled == 1 or self.delimiter == " ")
            first_is_label = 0 not in self.body.data and len(row.cells[0].split()) < 3
            return not (first_is_label or self.body.has_data(row)) and (is_prose or not is_full)
        if is_full or self.body.data.get(0) is not Looks.NUMBER or not self._is_sorted(keys):
            return False
        # A short row of numbers is a row of data only if its first cell is the next in turn.
        *_, before, last = (key or 0.0 for key in keys)
        key, step = self._key(line), last - before
        return key is not None and bool(step) and not 0 < (key - last) / step < 100

    def _commented(self, table: list[Stretch], end: int) -> bytes:
        first = table[0]
        # One line of numbers that is no row, such as the first and last year, may open the table.
        opening = [x for x in first.titles[-1:] if self._has_data(x)]
        lines = [x for x in opening if self._is_note(x, self._keys(first)[::-1])]
        for stretch in table[1:]:
            if stretch.titles:
                lines += [line for line in stretch.heading if not self._has_data(line)]
        pieces, at = [], 0
        for line in lines:
            pieces += [self.data[at : line.start], b"#\n" * (line.text.count("\n") + 1)]
            at = line.end
        return b"".join([*pieces, self.data[at:end]])


def _is_mostly_numbers(line: str) -> bool:
    return sum(map(str.isdigit, line)) > sum(map(str.isalpha, line))
