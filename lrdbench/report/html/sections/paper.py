"""The tables that ``report.tables`` asks for."""

from collections.abc import Sequence
from typing import Any

from lrdbench.report.blocks import (
    Link,
    PageSection,
    Paragraph,
    TextCell,
    TextTable,
    rows_that_fit,
    whole,
)
from lrdbench.report.html.metric_tables import value_cells
from lrdbench.report.views.counts import usual_count
from lrdbench.report.views.paper_tables import Pivot
from lrdbench.report.views.study import Study


def paper(study: Study, pivots: Sequence[Pivot]) -> PageSection:
    text = "Values are given ± their Monte Carlo standard error." * study.simulated
    blocks: list[Any] = []
    for pivot in pivots:
        if pivot.cells.empty:
            empty = "its metric has no value for those estimators and strata."
            blocks.append(Paragraph(empty, f"The table {pivot.name} is empty:", caution=True))
        else:
            link = Link(f"In LaTeX, with the label tab:{pivot.name}", f"../{pivot.path('tex')}")
            blocks += [_table(study, pivot), link]
    return PageSection("tables", "Your tables", text, blocks)


def _table(study: Study, pivot: Pivot) -> TextTable:
    headings = [*pivot.row_titles, *(", ".join(labels) for labels in pivot.columns)]
    labels = pivot.rows[: rows_that_fit(len(headings))]
    rows = pivot.cells[pivot.cells["row"] < len(labels)]
    rows = rows.assign(usual=usual_count(rows, ["row"]) * study.simulated)
    cells, notes = value_cells(rows)
    found = dict(zip(zip(rows["row"], rows["column"], strict=True), cells, strict=True))
    body = [
        [TextCell(text, swatch=study.position.get(text)) for text in texts]
        + [found.get((row, column), TextCell("")) for column in range(len(pivot.columns))]
        for row, texts in enumerate(labels)
    ]
    if study.simulated:
        headings.append("Series")
        for line, count in zip(
            body, rows.groupby("row", observed=True)["usual"].max(), strict=True
        ):
            line.append(whole(count))
    return TextTable(
        pivot.caption,
        headings,
        body,
        len(pivot.rows),
        pivot.path("csv"),
        " ".join(notes),
        labels=len(pivot.row_titles),
    )
