"""Metric rows as tables of the page: a column a metric, and strata as readable columns."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from lrdbench.report.blocks import Cell, Table, measured, rows_that_fit, whole
from lrdbench.report.design import plain
from lrdbench.report.study import Study
from lrdbench.report.wording import is_scaled, metric_title

METRICS_CSV = "tables/per_stratum_metrics.csv"
_PARTIAL = "†"


def name_cell(study: Study, name: str) -> Cell:
    return Cell(study.title_of(name), swatch=study.position.get(name))


def key_cell(value: Any) -> Cell:
    if pd.isna(value):
        return Cell("")
    return Cell(plain(value), None if isinstance(value, str) else value)


def overall_table(study: Study, caption: str, metrics: Sequence[str]) -> Table | None:
    """A row an estimator: its means over all strata."""
    parts = []
    for metric in metrics:
        rows, keys = study.overall(metric), ["estimator", "nominal"]
        strata = study.by_stratum(metric).groupby(keys, dropna=False).size().rename("strata")
        parts.append(rows.merge(strata.reset_index(), on=keys, how="left").assign(group=0))
    return _table(study, caption, parts, pd.DataFrame(index=[0]))


def stratum_table(study: Study, caption: str, metrics: Sequence[str]) -> Table | None:
    """A row for each stratum and estimator; None if that would repeat `overall_table`."""
    if len(study.design.cells) == 1:
        return None
    parts = [study.by_stratum(metric).rename(columns={"stratum": "group"}) for metric in metrics]
    return _table(study, caption, parts, study.design.table)


def pooled_table(
    study: Study, caption: str, metrics: Sequence[str], groups: pd.DataFrame
) -> Table | None:
    """A row for each estimator and each distinct row of ``groups``, which is by stratum."""
    parts = [study.pooled(metric, groups) for metric in metrics]
    described = groups.drop_duplicates().reset_index(drop=True)
    return _table(study, caption, parts, described)


def _table(
    study: Study, caption: str, parts: list[pd.DataFrame], groups: pd.DataFrame
) -> Table | None:
    parts = [part for part in parts if len(part)]
    if not parts:
        return None
    keys = ["group", "estimator"]
    index = pd.concat(part[keys] for part in parts).drop_duplicates()
    index = index.assign(order=index["estimator"].map(study.position)).sort_values(
        ["group", "order"]
    )
    total = len(index)
    index = index.head(rows_that_fit(groups.shape[1] + len(parts) + 2))
    shown = list(zip(index["group"], index["estimator"], strict=True))
    groups = groups.loc[index["group"].unique()].dropna(axis=1, how="all")
    parts = [part[part["group"].isin(groups.index)] for part in parts]

    columns = {
        str(key): [key_cell(value) for value in groups[key].loc[index["group"]]] for key in groups
    }
    columns["Estimator"] = [name_cell(study, name) for name in index["estimator"]]
    scales = [study.scale.get(name, "") for name in index["estimator"]]
    scaled = any(is_scaled(metric) for part in parts for metric in part["metric"].head(1))
    if scaled and len(set(scales)) > 1:
        columns["Units"] = [Cell(scale) for scale in scales]
    for part in parts:
        for (metric, nominal), rows in part.groupby(["metric", "nominal"], dropna=False):
            cells = _cells(rows)
            columns[metric_title(metric, nominal)] = [cells.get(key, Cell("")) for key in shown]
    if study.simulated and "n" in parts[0]:
        counts = pd.concat(parts).groupby(keys)["n"].min().astype(float).to_dict()
        columns["Replicates"] = [whole(counts[key]) for key in shown]
    partial = any(
        cell.key is not None and cell.text.endswith(_PARTIAL)
        for cells in columns.values()
        for cell in cells
    )
    note = f"{_PARTIAL} A mean over fewer strata than others in its column, so not comparable."
    body = list(zip(*columns.values(), strict=True))
    return Table(caption, list(columns), body, total, METRICS_CSV, note if partial else "")


def _cells(rows: pd.DataFrame) -> dict[tuple[int, str], Cell]:
    partial = pd.Series(False, index=rows.index)
    if "strata" in rows:
        partial = rows["strata"] < rows.groupby("group")["strata"].transform("max")
    return {
        (row.group, row.estimator): measured(row.value, row.mcse, _PARTIAL * row.partial)
        for row in rows.assign(partial=partial).itertuples()
    }
