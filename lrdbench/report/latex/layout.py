"""A table of any size as booktabs floats that each fit a page of the standard article class."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import groupby, product, takewhile
from typing import NamedTuple

from lrdbench.manifest.mathematics import plain_text
from lrdbench.report.latex.escaping import escape, printable
from lrdbench.report.wording import DASH, wrapped

# In points, at \footnotesize in a 10-point article, whose text block is 345 by 550.
_WIDTH = 345
_ADVANCES = {
    ".,:;il": 2.4,
    " fj-": 2.9,
    "()rstI": 3.4,
    "cez": 3.8,
    "0123456789ago": 4.3,
    "bdhknpquvxyS": 4.8,
    "MWm%&@ÆŒæœ—…": 8.8,
}
_PADDING = 8
_INDENT = 4
_LINES_A_PAGE = 42
_GROUP_CHARACTERS = 63
# LaTeX stops when too many floats are waiting for a page.
_FLOATS_WAITING = 12
_MAX_FLOATS = 60
MAX_ROWS = 2000
_NOTE_WIDTH = r"\ifdim\wd0<.6\linewidth .6\linewidth\else\wd0\fi"


class LatexCell(NamedTuple):
    text: str = ""
    error: str = ""
    bold: bool = False


class LatexRow(NamedTuple):
    labels: Sequence[str]
    cells: Sequence[LatexCell]
    # Rows that follow each other in one group stand under it as a heading.
    group: str = ""


@dataclass(frozen=True)
class LatexTable:
    caption: str
    row_titles: Sequence[str]
    # Each column's headings, from the top down. Neighbours share the upper ones.
    columns: Sequence[Sequence[str]]
    rows: Sequence[LatexRow]
    # The file that has every row.
    source: str
    notes: Sequence[str] = ()
    # Whether rows were already left out.
    shortened: bool = False
    label: str = ""


class _Fit(NamedTuple):
    """Where errors stand, and at how many characters labels and headings wrap."""

    errors_below: bool
    labels: int
    headings: int


# From the roomiest to the tightest.
_FITS = [
    _Fit(below, *wraps)
    for below, wraps in product((False, True), ((60, 30), (36, 14), (24, 8), (15, 8)))
]


def typeset(tables: Sequence[LatexTable], nothing: str) -> str:
    """``nothing`` is said in place of a table that has no rows."""
    floats = [text for table in tables if table.rows for text in _floats(table)]
    for at in range(_FLOATS_WAITING, len(floats), _FLOATS_WAITING):
        floats[at] = "\\clearpage\n" + floats[at]
    empty = rf"\begin{{tabular}}{{l}} \toprule {escape(nothing)} \\ \bottomrule \end{{tabular}}"
    return "% Needs \\usepackage{booktabs}.\n" + ("\n".join(floats) or empty)


def _floats(table: LatexTable) -> Iterator[str]:
    fit, runs, overflow = _fitted(table)
    while overflow and len(table.row_titles) > 1:
        table = _first_label_as_group(table)
        fit, runs, overflow = _fitted(table)
    pieces = [(columns, rows) for columns in runs for rows in _pages(table, columns, fit)]
    notes = list(table.notes)
    if any(cell.error for row in table.rows for cell in row.cells):
        notes.append("Monte Carlo standard errors are in parentheses.")
    if table.shortened or len(table.rows) > MAX_ROWS or len(pieces) > _MAX_FLOATS:
        notes.append(f"Shortened; every row is in {table.source}.")
    pieces = pieces[:_MAX_FLOATS]
    for number, (columns, rows) in enumerate(pieces, 1):
        part = f" Part {number} of {len(pieces)}." if len(pieces) > 1 else ""
        suffix = f":{number}" if number > 1 else ""
        label = table.label and rf"\label{{{table.label}{suffix}}}"
        tabular = [
            rf"\begin{{tabular}}{{{'l' * len(table.row_titles)}{'r' * len(columns)}}}",
            r"\toprule",
            *_head(table, columns, fit),
            *_body(rows, columns, fit),
            r"\bottomrule",
            r"\end{tabular}",
        ]
        if notes:  # as wide as the table
            note = rf"\parbox{{{_NOTE_WIDTH}}}{{{escape(' '.join(notes))}}}"
            tabular = [r"\sbox0{%", *tabular[:-1], r"\end{tabular}}\usebox0\par\smallskip", note]
        lines = [
            r"\begin{table}[htbp]",
            r"\centering\footnotesize\setlength{\tabcolsep}{4pt}",
            rf"\caption{{{escape(table.caption + part)}}}{label}\smallskip",
            *tabular,
            r"\end{table}",
        ]
        yield "\n".join(lines) + "\n"


def _first_label_as_group(table: LatexTable) -> LatexTable:
    title, *others = table.row_titles
    rows = [
        LatexRow(
            labels,
            cells,
            ", ".join(filter(None, [group, "" if first == DASH else f"{title} = {first}"])),
        )
        for (first, *labels), cells, group in table.rows
    ]
    return replace(table, row_titles=others, rows=rows)


def _spans(table: LatexTable, columns: Sequence[int], depth: int) -> list[list[int]]:
    """The runs of these columns that share their first ``depth`` headings."""
    return [list(run) for _, run in groupby(columns, lambda at: table.columns[at][:depth])]


def _head(table: LatexTable, columns: list[int], fit: _Fit) -> Iterator[str]:
    for depth in range(1, len(table.columns[0])):
        cells, rules = [""] * len(table.row_titles), ""
        for run in _spans(table, columns, depth):
            text, start = (
                table.columns[run[0]][depth - 1],
                run[0] - columns[0] + len(table.row_titles),
            )
            heading = _stacked(_lines(text, fit.headings * len(run)), "c")
            cells.append(rf"\multicolumn{{{len(run)}}}{{c}}{{{heading}}}")
            rules += text and rf"\cmidrule(lr){{{start + 1}-{start + len(run)}}}"
        yield " & ".join(cells) + r" \\ " + rules
    titles = (_stacked(_lines(title, fit.headings), "l", "b") for title in table.row_titles)
    headings = (_stacked(_lines(table.columns[at][-1], fit.headings), "r") for at in columns)
    yield " & ".join([*titles, *headings]) + r" \\"


def _body(rows: Sequence[LatexRow], columns: list[int], fit: _Fit) -> Iterator[str]:
    above, errors = (
        None,
        {at: max((row.cells[at].error for row in rows), key=len) for at in columns},
    )
    for row in rows:
        repeated = 0
        if above is None or row.group != above.group:
            yield r"\midrule"
            for line in _lines(row.group, _GROUP_CHARACTERS):
                width = len(row.labels) + len(columns)
                yield rf"\multicolumn{{{width}}}{{l}}{{\itshape {escape(line)}}} \\"
        else:
            pairs = zip(row.labels[:-1], above.labels, strict=False)
            repeated = len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))
            if repeated < len(row.labels) - 1:
                yield r"\addlinespace"
        labels = (_stacked(_lines(text, fit.labels), "l", "t") for text in row.labels[repeated:])
        cells = (_cell(row.cells[at], fit, errors[at]) for at in columns)
        yield " & ".join([*[""] * repeated, *labels, *cells]) + r" \\"
        above = row


def _cell(cell: LatexCell, fit: _Fit, usual_error: str) -> str:
    text = rf"\textbf{{{escape(cell.text)}}}" if cell.bold else escape(cell.text)
    if not cell.error:  # in line with the values that have one
        is_padded = text and usual_error and not fit.errors_below
        return rf"{text} \phantom{{({escape(usual_error)})}}" if is_padded else text
    if fit.errors_below:
        return (
            rf"\begin{{tabular}}[t]{{@{{}}r@{{}}}}{text} \\ ({escape(cell.error)})\end{{tabular}}"
        )
    return f"{text} ({escape(cell.error)})"


def _lines(text: str, characters: int) -> list[str]:
    return wrapped(printable(text), characters, 8)


def _stacked(lines: list[str], side: str, place: str = "b") -> str:
    inner = (r" \\ \enspace " if place == "t" else r" \\ ").join(map(escape, lines))
    if len(lines) < 2:
        return inner
    return rf"\begin{{tabular}}[{place}]{{@{{}}{side}@{{}}}}{inner}\end{{tabular}}"


def _widest(texts: set[str], characters: int) -> float:
    widths = (
        sum(map(_advance, plain_text(line))) + _INDENT * (at > 0)
        for text in texts
        for at, line in enumerate(_lines(text, characters))
    )
    return max(widths, default=0) + _PADDING


@cache
def _advance(character: str) -> float:
    """An upper bound on the width of a character, in points."""
    return next((width for alike, width in _ADVANCES.items() if character in alike), 6.8)


def _fitted(table: LatexTable) -> tuple[_Fit, list[list[int]], bool]:
    """The roomiest setting with the fewest parts, their columns, and whether one is too wide."""
    tried = []
    for fit in _FITS:
        runs, overflow = _column_runs(table, fit)
        if len(runs) == 1 and not overflow:
            return fit, runs, overflow
        tried.append((fit, runs, overflow))
    return min(tried, key=lambda each: (each[2], len(each[1])))


def _column_runs(table: LatexTable, fit: _Fit) -> tuple[list[list[int]], bool]:
    """Runs of columns that fit beside the labels, and whether one is too wide even so."""
    rows, room = table.rows[:MAX_ROWS], float(_WIDTH)
    for at, title in enumerate(table.row_titles):
        labels = _widest({row.labels[at] for row in rows}, fit.labels)
        room -= max(_widest({title}, fit.headings), labels)
    own = [max(_cell_width(row.cells[at], fit) for row in rows) for at in range(len(table.columns))]

    def width(columns: list[int], depth: int = 1) -> float:
        if depth > len(table.columns[0]):
            return sum(own[at] for at in columns)
        return sum(
            max(heading, width(run, depth + 1))
            for run in _spans(table, columns, depth)
            for heading in [_widest({table.columns[run[0]][depth - 1]}, fit.headings * len(run))]
        )

    def unbroken(columns: list[int], depth: int) -> Iterator[list[int]]:
        """A group of columns is broken up only if it is too wide on its own."""
        if depth > len(table.columns[0]):
            yield from ([at] for at in columns)
            return
        for run in _spans(table, columns, depth):
            yield from [run] if width(run) <= room else unbroken(run, depth + 1)

    runs: list[list[int]] = []
    for group in unbroken(list(range(len(own))), 1):
        if runs and width(runs[-1] + group) <= room:
            runs[-1] += group
        else:
            runs.append(group)
    return runs, max(map(width, runs)) > room


def _cell_width(cell: LatexCell, fit: _Fit) -> float:
    value = sum(map(_advance, cell.text)) * (1.15 if cell.bold else 1)
    error = sum(map(_advance, cell.error and f" ({cell.error})"))
    return (max(value, error) if fit.errors_below else value + error) + _PADDING


def _pages(table: LatexTable, columns: list[int], fit: _Fit) -> Iterator[list[LatexRow]]:
    page: list[LatexRow] = []
    used = 0
    for row in (row for row in table.rows[:MAX_ROWS] if any(row.cells[at].text for at in columns)):
        lines = max(1 + fit.errors_below, *(len(_lines(text, fit.labels)) for text in row.labels))
        lines += bool(page and page[-1].labels[:-1] != row.labels[:-1])
        heading = len(_lines(row.group, _GROUP_CHARACTERS)) + 1
        if page and used + lines + heading > _LINES_A_PAGE:
            yield page
            page, used = [], 0
        used += lines + (heading if not page or page[-1].group != row.group else 0)
        page.append(row)
    if page:
        yield page
