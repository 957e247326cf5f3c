"""The pieces that the page is made of. The template has a macro for each, by its class's name."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from lrdbench.report.wording import common_decimals, percent, rounded

# A table is cut at whichever it reaches first, which keeps the page to a few megabytes.
MAX_ROWS = 1000
MAX_CELLS = 8000


class TextCell(NamedTuple):
    text: str
    # What it sorts by; a cell without one is text.
    key: float | None = None
    # Its standard error or interval, shown more lightly.
    aside: str = ""
    # The place in the manifest of the estimator that it names.
    swatch: int | None = None
    link: str = ""
    bold: bool = False


def quantity(text: str, key: float, aside: str = "") -> TextCell:
    return TextCell("") if math.isnan(key) else TextCell(text, key, aside)


def measured(values: Iterable[float], errors: Iterable[float]) -> list[TextCell]:
    """A column of values ± their standard errors, with the same decimals all the way down."""
    errors = list(errors)
    decimals, cells = common_decimals(errors), []
    for value, error in zip(values, errors, strict=True):
        text, margin = rounded(value, error, decimals)
        cells.append(quantity(text, value, margin and f"± {margin}"))
    return cells


def counted(
    cells: list[TextCell], counts: Iterable[float], usual: Iterable[float]
) -> list[TextCell]:
    """Add a value's count of series to its cell, if that is below its row's ``usual`` count."""
    return [
        cell._replace(aside=f"{cell.aside} (of {own:,.0f})".strip()) if own < most else cell
        for cell, own, most in zip(cells, counts, usual, strict=True)
    ]


def whole(value: float) -> TextCell:
    return quantity(f"{value:,.0f}", value)


def rows_that_fit(columns: int) -> int:
    return min(MAX_ROWS, max(100, MAX_CELLS // columns))


@dataclass(frozen=True)
class TextTable:
    caption: str
    columns: Sequence[str]
    rows: Sequence[Sequence[TextCell]]
    # How many rows there are in all, and the file that has them, which the table links to.
    total: int = 0
    source: str = ""
    note: str = ""
    # How many leading columns say which row it is; by default, those up to ``Estimator``.
    labels: int = 0
    # Its values, if no file of the run has them; the page then writes them to ``source``.
    values: Any = field(default=None, compare=False)

    @property
    def label_count(self) -> int:
        named = "Estimator" in self.columns
        return self.labels or (self.columns.index("Estimator") + 1 if named else 1)

    @property
    def numeric(self) -> list[bool]:
        return [
            any(cell.key is not None for cell in column) for column in zip(*self.rows, strict=True)
        ]


Columns = dict[str, Callable[[Any], TextCell | str]]


def table_of(
    caption: str,
    rows: Sequence[Any],
    columns: Columns,
    source: str = "",
    note: str = "",
) -> TextTable:
    """The rows that fit. ``columns`` maps each heading to what makes a row's cell."""
    made = ([make(row) for make in columns.values()] for row in rows[: rows_that_fit(len(columns))])
    body = [[TextCell(cell) if isinstance(cell, str) else cell for cell in row] for row in made]
    return TextTable(caption, list(columns), body, len(rows), source, note)


def share(value: float) -> TextCell:
    return quantity(percent(value), value)


class Paragraph(NamedTuple):
    text: str
    # Set in bold before the text.
    lead: str = ""
    caution: bool = False


class Link(NamedTuple):
    text: str
    href: str


class Links(NamedTuple):
    title: str
    links: Sequence[Link]


class Facts(NamedTuple):
    pairs: Sequence[tuple[str, str]]


class Listing(NamedTuple):
    title: str
    text: str


@dataclass(frozen=True)
class Picture:
    name: str
    title: str
    caption: str
    section: str
    # Format -> content.
    files: Mapping[str, bytes]

    def path(self, suffix: str) -> str:
        return f"figures/{self.name}.{suffix}"


@dataclass(frozen=True)
class PageSection:
    id: str
    title: str
    # Says how to read the section; shown only if there are blocks.
    introduction: str = ""
    blocks: list[Any] = field(default_factory=list)
