"""The tables that ``report.tables`` asks for, ready to be set on the page or in LaTeX."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from lrdbench.manifest.exhibits import RESULT_KEYS, exhibit_names, key_title, table_key
from lrdbench.manifest.report_keys import PaperTable
from lrdbench.report.views.exhibits import Selection, select
from lrdbench.report.views.rejections import SIZE, oversized_tests
from lrdbench.report.views.study import Study
from lrdbench.report.views.value_texts import with_texts
from lrdbench.report.wording import metric_title

Texts = tuple[str, ...]


@dataclass(frozen=True)
class Pivot:
    name: str
    caption: str
    notes: list[str]
    row_titles: Texts
    rows: list[Texts]
    columns: list[Texts]
    # Metric rows, with ``row`` and ``column`` (positions), ``text``, ``error`` and ``bold``.
    cells: pd.DataFrame
    # The same values for a CSV file, with a column for each key.
    tidy: pd.DataFrame

    def path(self, suffix: str) -> str:
        return f"latex/table_{self.name}.{suffix}"


def pivots(study: Study) -> list[Pivot]:
    tables = study.outline.settings.report.tables
    return [_pivot(study, *pair) for pair in zip(tables, exhibit_names(tables), strict=True)]


def _pivot(study: Study, table: PaperTable, name: str) -> Pivot:
    down, across = (
        [table_key(key, study.run.strata) for key in side] for side in (table.rows, table.columns)
    )
    chosen = select(study, table, down + across)
    down = chosen.added + down
    across += chosen.unshown(down + across)
    if not down and "estimator" in across:
        down.append(across.pop(across.index("estimator")))
    (row, rows), (column, columns) = chosen.places(down, False), chosen.places(across, True)
    cells, notes = with_texts(study, chosen.cells, table.digits, table.errors)
    cells = cells.assign(row=row, column=column, bold=False)
    if table.bold and len(cells):
        # A grid's parameter tells rivals apart only where it stands beside their names.
        fixed = across if "estimator" in down else down if "estimator" in across else []
        cells["bold"] = _best(
            chosen, cells["text"], [key for key in fixed if key not in RESULT_KEYS]
        )
    if cells["bold"].any():
        notes.append("The best estimator in each setting is in bold.")
    return Pivot(
        name,
        chosen.caption(down + across),
        chosen.remarks + notes,
        tuple(study.labels(key_title(key)) for key in down) or ("",),
        [texts or ("",) for texts in rows],
        [texts or (study.labels(metric_title(table.metric[0])),) for texts in columns],
        cells,
        chosen.tidy,
    )


def _best(chosen: Selection, texts: pd.Series, fixed: list[str]) -> pd.Series:
    """The cells that are nearest their metric's ideal among their rivals, or that read the same."""
    study, cells = chosen.study, chosen.cells
    loss = pd.Series(np.nan, cells.index)
    for metric, rows in cells.groupby("metric", observed=True):
        loss.update(study.loss(str(metric), rows["own_value"], rows["nominal"]))
    liberal = cells["estimator"].isin(oversized_tests(study).index) & cells["metric"].ne(SIZE)
    rivals = [
        *(cells[key] for key in ("group", "metric", "nominal")),
        cells["estimator"].map(study.scale),
        *(chosen.keys[key] for key in fixed),
    ]
    loss = loss.mask(cells["incomplete"] | liberal)
    grouped = loss.groupby(rivals, dropna=False, observed=True)
    is_best = (grouped.transform("min") == loss) & (grouped.transform("size") > 1)
    alike = is_best.groupby([*rivals, texts], dropna=False, observed=True)
    return alike.transform("any") & loss.notna()
