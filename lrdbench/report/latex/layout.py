"""A table of any size as booktabs floats that each fit a page of the standard article class."""

import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import NamedTuple

from lrdbench.report.latex.escaping import escape, printable

# In points, at \footnotesize in a 10-point article, whose text block is 345 by 550.
_WIDTH = 345
_LETTER = 5.4
_PADDING = 8
_INDENT = 4
_LINES_A_PAGE = 44
# Names wrap at the first of these that leaves room for all the columns, or else at the last.
_NAME_CHARACTERS = (60, 48, 36, 24)
_HEADING_CHARACTERS = 14
# LaTeX stops when too many floats are waiting for a page.
_FLOATS_WAITING = 12
MAX_FLOATS = 60


class LatexRow(NamedTuple):
    # Rows that follow each other in one group stand under it as a heading.
    group: str
    name: str
    cells: Sequence[str]


@dataclass(frozen=True)
class LatexTable:
    caption: str
    # The heading of the names, and then of each column of cells.
    columns: Sequence[str]
    rows: Sequence[LatexRow]
    # The file that has every row.
    source: str
    # Whether rows were already left out.
    shortened: bool = False
    label: str = ""
    # How many of a row's first cells are labels too, which every part of the table repeats.
    label_cells: int = 0
    # A heading above each column of cells, which neighbours share; none if empty.
    spans: Sequence[str] = ()


def typeset(tables: Sequence[LatexTable], nothing: str) -> str:
    """``nothing`` is said in place of a table that has no rows."""
    floats = [text for table in tables if table.rows for text in _floats(table)]
    for at in range(_FLOATS_WAITING, len(floats), _FLOATS_WAITING):
        floats[at] = "\\clearpage\n" + floats[at]
    empty = rf"\begin{{tabular}}{{l}} \toprule {escape(nothing)} \\ \bottomrule \end{{tabular}}"
    return "% Needs \\usepackage{booktabs}.\n" + ("\n".join(floats) or empty)


def _floats(table: LatexTable) -> Iterator[str]:
    for characters in _NAME_CHARACTERS:
        runs, fits = _column_runs(table, characters)
        if fits:
            break
    pieces = [(columns, rows) for columns in runs for rows in _pages(table, columns, characters)]
    caption = table.caption
    if table.shortened or len(pieces) > MAX_FLOATS:
        caption += f" Shortened; every row is in {table.source}."
    pieces = pieces[:MAX_FLOATS]
    for number, (columns, rows) in enumerate(pieces, 1):
        part = f" Part {number} of {len(pieces)}." if len(pieces) > 1 else ""
        shown = [*range(table.label_cells), *columns]
        headings = [_stacked(table.columns[1 + at], _HEADING_CHARACTERS, "r") for at in shown]
        label = table.label and rf"\label{{{table.label}{f':{number}' * (number > 1)}}}"
        lines = [
            r"\begin{table}[htbp]",
            r"\centering\footnotesize\setlength{\tabcolsep}{4pt}",
            rf"\caption{{{escape(caption + part)}}}{label}\smallskip",
            rf"\begin{{tabular}}{{l{'l' * table.label_cells}{'r' * len(columns)}}}",
            r"\toprule",
            *_spans(table, columns),
            " & ".join([escape(table.columns[0]), *headings]) + r" \\",
            *_body(rows, shown, table.label_cells, characters),
            r"\bottomrule",
            r"\end{tabular}",
            r"\end{table}",
        ]
        yield "\n".join(lines) + "\n"


def _spans(table: LatexTable, columns: range) -> Iterator[str]:
    cells, rules, start = [""] * (1 + table.label_cells), "", 2 + table.label_cells
    for text, alike in groupby(table.spans[columns.start : columns.stop]):
        width = len(list(alike))
        heading = _stacked(text, _HEADING_CHARACTERS * width, "c")
        cells.append(rf"\multicolumn{{{width}}}{{c}}{{{heading}}}")
        rules += rf"\cmidrule(lr){{{start}-{start + width - 1}}}"
        start += width
    if rules:
        yield " & ".join(cells) + r" \\ " + rules


def _body(
    rows: Sequence[LatexRow], columns: list[int], labels: int, characters: int
) -> Iterator[str]:
    group, name = None, rows[0].name
    for row in rows:
        if labels and row.name != name:
            name = row.name
            yield r"\addlinespace"
        if row.group != group:
            group = row.group
            yield r"\midrule"
            for line in _group_lines(row):
                yield rf"\multicolumn{{{len(columns) + 1}}}{{l}}{{\itshape {escape(line)}}} \\"
        cells = (
            _stacked(row.cells[at], characters, "l") if at < labels else _cell(row.cells[at])
            for at in columns
        )
        yield " & ".join([_stacked(row.name, characters, "l"), *cells]) + r" \\"


def _cell(text: str) -> str:
    """A line break in a cell is kept."""
    lines = r" \\ ".join(map(escape, text.split("\n")))
    return rf"\begin{{tabular}}[t]{{@{{}}r@{{}}}}{lines}\end{{tabular}}" if "\n" in text else lines


def parts_across(table: LatexTable) -> int:
    """Into how many tables its columns would be split."""
    return len(_column_runs(table, _NAME_CHARACTERS[-1])[0]) if table.rows else 1


def _wrapped(text: str, characters: int) -> list[str]:
    return textwrap.wrap(
        printable(text), characters, max_lines=8, placeholder="…", break_on_hyphens=False
    )


def _group_lines(row: LatexRow) -> list[str]:
    return _wrapped(row.group, int(_WIDTH / _LETTER))


def _stacked(text: str, characters: int, side: str) -> str:
    lines = [escape(line) for line in _wrapped(text, characters)]
    if len(lines) < 2:
        return "".join(lines)
    place, between = ("t", r" \\ \enspace ") if side == "l" else ("b", r" \\ ")
    inner = between.join(lines)
    return rf"\begin{{tabular}}[{place}]{{@{{}}{side}@{{}}}}{inner}\end{{tabular}}"


def _widest(texts: Sequence[str], characters: int) -> float:
    lines = (line for text in texts for line in _wrapped(text, characters))
    return max((sum(map(_advance, line)) for line in lines), default=0)


def _advance(character: str) -> float:
    """An upper bound on the width of a character, in points."""
    if character in " .,:;()il":
        return 3.4
    if character.isdigit() and character.isascii():
        return 4.3
    if character in "MWmw%&@ÆŒæœ—…":
        return 8.8
    return 4.8 if "a" <= character <= "z" else 6.8


def _column_runs(table: LatexTable, characters: int) -> tuple[list[range], bool]:
    """Runs of columns that fit beside the names, and whether all of them do at once."""
    names = list({table.columns[0], *(row.name for row in table.rows)})
    room = _WIDTH - _widest(names, characters) - _PADDING - _INDENT
    starts, used = [table.label_cells], 0.0
    for at, heading in enumerate(table.columns[1:]):
        longest = max((line for row in table.rows for line in row.cells[at].split("\n")), key=len)
        headings = _widest([heading, *table.spans[at : at + 1]], _HEADING_CHARACTERS)
        if at < table.label_cells:
            labels = list({row.cells[at] for row in table.rows})
            room -= max(headings, _widest(labels, characters)) + _PADDING + _INDENT
            continue
        width = max(headings, _widest([longest], 80)) + _PADDING
        if used + width > room and at > starts[-1]:
            starts.append(at)
            used = 0.0
        used += width
    runs = [range(start, stop) for start, stop in pairwise([*starts, len(table.columns) - 1])]
    return runs, len(runs) == 1 and used <= room


def _pages(table: LatexTable, columns: range, characters: int) -> Iterator[list[LatexRow]]:
    page: list[LatexRow] = []
    used = 0
    for row in (row for row in table.rows if any(row.cells[at] for at in columns)):
        labels = [row.name, *row.cells[: table.label_cells]]
        lines = max(1, *(len(_wrapped(label, characters)) for label in labels))
        lines = max(lines, *(row.cells[at].count("\n") + 1 for at in columns))
        lines += bool(table.label_cells and page and page[-1].name != row.name)
        heading = len(_group_lines(row)) + 1
        if page and used + lines + heading > _LINES_A_PAGE:
            yield page
            page, used = [], 0
        used += lines + (heading if not page or page[-1].group != row.group else 0)
        page.append(row)
    if page:
        yield page
