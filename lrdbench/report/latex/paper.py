"""The tables that ``report.tables`` asks for, each a file with a label."""

from dataclasses import replace

from lrdbench.report.latex.layout import LatexRow, LatexTable, parts_across, typeset
from lrdbench.report.latex.values import MAX_ROWS, value_texts
from lrdbench.report.views.paper_tables import Pivot
from lrdbench.report.views.study import Study


def paper_table(study: Study, pivot: Pivot) -> str:
    texts, note = value_texts(study, pivot.cells)
    places = zip(pivot.cells["row"], pivot.cells["column"], strict=True)
    found = dict(zip(places, texts, strict=True))
    width = len(pivot.columns)
    body = [
        LatexRow("", name, [*labels, *(found.get((row, column), "") for column in range(width))])
        for row, (name, *labels) in enumerate(pivot.rows[:MAX_ROWS])
    ]
    more_labels = len(pivot.row_titles) - 1
    # An estimator's name goes above those of its variants, which would not fit beside it.
    columns = [
        labels[0].split("::", 1) if len(labels) == 1 and labels[0] in study.position else labels
        for labels in pivot.columns
    ]
    stacked = any(len(labels) > 1 for labels in columns)
    table = LatexTable(
        f"{pivot.caption} {note}".strip(),
        [*pivot.row_titles, *(", ".join(labels[stacked:]) for labels in columns)],
        body,
        pivot.path("csv"),
        shortened=len(pivot.rows) > MAX_ROWS,
        label=f"tab:{pivot.name}",
        label_cells=more_labels,
        spans=[""] * more_labels + [labels[0] for labels in columns] if stacked else (),
    )
    # Errors go under their values if that keeps more of the table together.
    narrow = replace(table, rows=[_errors_below(row, more_labels) for row in body])
    table = min(table, narrow, key=parts_across)
    return typeset([table], "This metric has no value for those estimators and strata.")


def _errors_below(row: LatexRow, labels: int) -> LatexRow:
    values = (cell.replace(" (", "\n(") for cell in row.cells[labels:])
    return row._replace(cells=[*row.cells[:labels], *values])
