"""Metric rows as tables of the page: one column per metric, and strata as readable columns."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from lrdbench.core.identity import slug
from lrdbench.core.parameters import plain
from lrdbench.core.phrases import listing
from lrdbench.report.blocks import TextCell, TextTable, counted, measured, rows_that_fit, whole
from lrdbench.report.views.counts import over_strata, usual_count
from lrdbench.report.views.missing import incomplete
from lrdbench.report.views.study import Study
from lrdbench.report.wording import INCOMPLETE, INCOMPLETE_NOTE, is_scaled, metric_title
from lrdbench.runs.layout import METRICS_CSV

# Past this many observed series, a table has a row for each group of them.
_MAX_SERIES = 200
_FEWER = "A value from fewer series than the last column gives is followed by its own count."


def name_cell(study: Study, name: str) -> TextCell:
    return TextCell(study.title_of(name), swatch=study.position.get(name))


def key_cell(value: Any) -> TextCell:
    if pd.isna(value):
        return TextCell("")
    return TextCell(plain(value), None if isinstance(value, str) else value)


def overall_table(study: Study, caption: str, metrics: Sequence[str]) -> TextTable | None:
    """One row per estimator, with its means over all strata."""
    parts = [study.overall(metric).assign(group=0) for metric in metrics]
    table = _table(study, caption, parts, pd.DataFrame(index=[0]))
    if table and study.simulated and study.design.kinds["Kind"].nunique() > 1:
        rows = pd.concat(map(study.by_stratum, metrics))
        mixture = f"Means over {over_strata(study, rows)}." if len(rows) else ""
        table = replace(table, note=f"{mixture} {table.note}".strip())
    return table


def stratum_table(study: Study, caption: str, metrics: Sequence[str]) -> TextTable | None:
    """A row for each stratum and estimator; None if that would repeat `overall_table`."""
    if len(study.design.cells) == 1:
        return None
    if not study.simulated and len(study.design.cells) > _MAX_SERIES:
        return _grouped_table(
            study, caption.removesuffix(" by series").removesuffix(" by stratum"), metrics
        )
    parts = [study.by_stratum(metric).rename(columns={"stratum": "group"}) for metric in metrics]
    return _table(study, caption, parts, study.design.table)


def _grouped_table(study: Study, what: str, metrics: Sequence[str]) -> TextTable | None:
    """A row per group of series: with thousands, the first rows would show only a few subjects."""
    design = study.design
    keys = [*design.groupings[:1], *(["Correction"] if "Correction" in design.table else [])]
    caption = f"{what}: means by {listing(map(str.lower, keys))}"
    return pooled_table(study, caption, metrics, design.table[keys]) if keys else None


def pooled_table(
    study: Study, caption: str, metrics: Sequence[str], groups: pd.DataFrame
) -> TextTable | None:
    """A row for each estimator and each distinct row of ``groups``, which is by stratum."""
    parts = [study.pooled(metric, groups) for metric in metrics]
    described = groups.drop_duplicates().reset_index(drop=True)
    if (table := _table(study, caption, parts, described)) is None:
        return None
    values = pd.concat(parts, ignore_index=True).rename(
        columns={"n": "n_series", "strata": "n_strata"}
    )
    numbers = ["estimator", "metric", "nominal", "value", "mcse", "n_series", "n_strata"]
    values = described.loc[values["group"]].set_axis(values.index).assign(**values[numbers])
    return replace(table, source=f"html/{slug(caption)}.csv", values=values)


def estimators_across(study: Study, caption: str, rows: pd.DataFrame, source: str) -> TextTable:
    """One row per stratum and one column per estimator, as in a paper."""
    wide = rows.pivot(index="stratum", columns="estimator", values=["value", "mcse", "n"])
    names = sorted(rows["estimator"].unique(), key=study.position.__getitem__)
    shown = wide.head(rows_that_fit(study.design.table.shape[1] + len(names)))
    design = study.design.table.loc[shown.index].dropna(axis=1, how="all")
    if "long_memory" in rows:
        design["Long memory"] = rows.groupby("stratum")["long_memory"].first()
    columns = [list(map(key_cell, values)) for _, values in design.items()]
    usual = shown["n"].max(axis=1)
    for name in names:
        cells = measured(shown["value"][name], shown["mcse"][name])
        columns.append(counted(cells, shown["n"][name], usual))
    body = list(zip(*columns, map(whole, usual), strict=True))
    headings = [*design, *names, "Series"]
    return TextTable(caption, headings, body, len(wide), source, labels=design.shape[1])


def _table(
    study: Study, caption: str, parts: list[pd.DataFrame], groups: pd.DataFrame
) -> TextTable | None:
    if not sum(map(len, parts)):
        return None
    rows = pd.concat(parts, ignore_index=True)
    index = rows[["group", "estimator"]].drop_duplicates()
    order = np.lexsort((index["estimator"].map(study.position).to_numpy(float), index["group"]))
    kept = index.iloc[order[: rows_that_fit(groups.shape[1] + len(parts) + 2)]]
    shown = list(zip(kept["group"], kept["estimator"], strict=True))
    rows = rows[rows["group"] <= shown[-1][0]]

    described = groups.loc[kept["group"]].dropna(axis=1, how="all")
    columns = {key: list(map(key_cell, values)) for key, values in described.items()}
    columns["Estimator"] = [name_cell(study, name) for _, name in shown]
    scales = [study.scale.get(name, "") for _, name in shown]
    if len(set(scales)) > 1 and any(map(is_scaled, rows["metric"].unique())):
        columns["Units"] = list(map(TextCell, scales))
    # An observed series is its own stratum, and has no replicates to count.
    rows = rows.assign(usual=usual_count(rows, ["group", "estimator"]) * study.simulated)
    cells, notes = _value_cells(rows)
    by_title: dict[str, dict[tuple[int, str], TextCell]] = defaultdict(dict)
    for row, cell in zip(
        rows[["metric", "nominal", "group", "estimator"]].to_numpy(), cells, strict=True
    ):
        by_title[metric_title(row[0], row[1])][row[2], row[3]] = cell
    for title, found in by_title.items():
        columns[title] = [found.get(key, TextCell("")) for key in shown]
    if study.simulated:
        counts = rows.groupby(["group", "estimator"], observed=True)["usual"].max().to_dict()
        columns["Series"] = [whole(counts[key]) for key in shown]
    body = list(zip(*columns.values(), strict=True))
    return TextTable(caption, list(columns), body, len(index), METRICS_CSV, " ".join(notes))


def _value_cells(rows: pd.DataFrame) -> tuple[list[TextCell], list[str]]:
    """A cell for each metric row, and the footnotes that they need.

    Rows of one ``group`` are compared with each other. ``usual`` is each row's count of series.
    """
    rows, found = rows.reset_index(drop=True), [TextCell("")] * len(rows)
    notes: list[str] = []
    for _, alike in rows.groupby(["metric", "nominal"], dropna=False, observed=True):
        cells = counted(measured(alike["value"], alike["mcse"]), alike["n"], alike["usual"])
        for at, cell, marked in zip(alike.index, cells, incomplete(alike), strict=True):
            found[at] = cell._replace(text=INCOMPLETE + cell.text) if marked else cell
            notes = [INCOMPLETE_NOTE] if marked else notes
    return found, notes + ([_FEWER] if (rows["n"] < rows["usual"]).any() else [])
