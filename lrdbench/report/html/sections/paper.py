"""The tables that ``report.tables`` asks for. The figures of ``report.figures`` join them."""

from collections.abc import Sequence
from typing import Any

from lrdbench.report.blocks import Link, PageSection, Paragraph, TextCell, TextTable, rows_that_fit
from lrdbench.report.views.paper_tables import Pivot
from lrdbench.report.views.study import Study


def paper(study: Study, pivots: Sequence[Pivot]) -> PageSection:
    blocks: list[Any] = []
    for pivot in pivots:
        if pivot.cells.empty:
            empty = "its metric has no value for those estimators and strata."
            blocks.append(Paragraph(empty, f"The table {pivot.name} is empty:", caution=True))
        else:
            link = Link(f"In LaTeX, with the label tab:{pivot.name}", f"../{pivot.path('tex')}")
            blocks += [_table(pivot), link]
    title = "Your tables and figures" if study.outline.settings.report.figures else "Your tables"
    return PageSection("tables", title, "", blocks)


def _table(pivot: Pivot) -> TextTable:
    headings = [*pivot.row_titles, *(", ".join(filter(None, texts)) for texts in pivot.columns)]
    found = {
        (cell.row, cell.column): TextCell(
            cell.text, cell.value, cell.error and f"± {cell.error}", bold=cell.bold
        )
        for cell in pivot.cells.itertuples()
    }
    body = [
        [*map(TextCell, texts)]
        + [found.get((row, column), TextCell("")) for column in range(len(pivot.columns))]
        for row, texts in enumerate(pivot.rows[: rows_that_fit(len(headings))])
    ]
    notes = list(pivot.notes)
    if pivot.cells["error"].any():
        notes.append("Values are given ± their Monte Carlo standard error.")
    source, labels = pivot.path("csv"), len(pivot.row_titles)
    return TextTable(
        pivot.caption, headings, body, len(pivot.rows), source, " ".join(notes), labels
    )
