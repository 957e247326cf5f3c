"""A comparison of two runs, as sentences, tables and a page."""

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import quote

import pandas as pd

from lrdbench.core.parameters import plain
from lrdbench.core.phrases import count, listing
from lrdbench.core.results import GLOBAL
from lrdbench.core.shareable import abridged, without_folders
from lrdbench.evaluation.comparison import ESTIMATE, RunComparison
from lrdbench.evaluation.monte_carlo import FEWEST_REPLICATES
from lrdbench.report import wording
from lrdbench.report.blocks import (
    Columns,
    Link,
    PageSection,
    Paragraph,
    Picture,
    TextCell,
    TextTable,
    quantity,
    rows_that_fit,
    table_of,
    whole,
)
from lrdbench.report.figures.charts import Chart, Dots, first_panels
from lrdbench.report.html.metric_tables import name_cell
from lrdbench.report.html.page import document
from lrdbench.report.views.study import Study
from lrdbench.runs.inputs import read_inputs
from lrdbench.runs.layout import REPORT

_HOW_TO_READ = (
    "A difference is B minus A ± its Monte Carlo standard error, on the series where both runs "
    "have a value. “Better” names a run whose advantage has a 95% interval that excludes zero; "
    "for bias and coverage, that is the one nearer the ideal. About one in twenty rows without a "
    "real difference gets such a mark by chance."
)


def findings(comparison: RunComparison) -> Iterator[Paragraph]:
    """A sentence for each estimator whose fits changed, and one for the rest."""
    overall = comparison.table[comparison.table["stratum"] == GLOBAL]
    for name, changed in comparison.changed.items():
        rows = overall[overall["estimator_name"] == name]
        verdicts = [
            f"{word} on {listing(map(_words, own.itertuples()), 8)}"
            for side, word in (("b", "better"), ("a", "worse"))
            if len(own := rows[rows["better"] == side])
        ]
        if not (changed or verdicts):
            continue
        if verdicts:
            verdict = f"B is {', and '.join(verdicts)}."
        elif rows["mcse"].isna().all() or rows["n"].max() < FEWEST_REPLICATES:
            verdict = "Without a truth and enough replicates, neither run can be called better."
        else:
            verdict = "Overall, no metric differs by more than Monte Carlo error."
        text = f"{changed:,} of {count(comparison.records, 'estimate')} changed. {verdict}"
        yield Paragraph(text, f"{name}:")
    if same := [name for name, changed in comparison.changed.items() if not changed]:
        yield Paragraph(f"{listing(same, 20)}.", "The same estimates in both runs:")


def overall_table(comparison: RunComparison, study: Study) -> TextTable:
    rows = comparison.table[comparison.table["stratum"] == GLOBAL]
    rows = rows.sort_values(
        "estimator_name", key=lambda names: names.map(study.position), kind="stable"
    )
    return _table("Means over strata", rows, study)


def page(comparison: RunComparison, study: Study, second: Study, path: Path) -> str:
    """``study`` is run A and ``second`` run B. The page will lie at ``path``."""
    table, csv_name = comparison.table, path.with_suffix(".csv").name
    summary: list[Any] = [
        Link(f"{side}: {run.run_id}", quote(os.path.relpath(run.path / REPORT, path.parent)))
        for side, run in (("A", study.run), ("B", second.run))
    ]
    summary += findings(comparison)
    summary += [Paragraph(note, caution=True) for note in comparison.notes]
    summary += [*_picture(table, study), replace(overall_table(comparison, study), source=csv_name)]
    summary.insert(2, _what_differs(study, second))
    sections = [PageSection("summary", "Summary", _HOW_TO_READ, summary)]

    changed = table[(table["stratum"] != GLOBAL) & (table["difference"] != 0)]
    if len(changed) and len(study.run.strata) > 1:
        clearest_first = (changed["difference"] / changed["mcse"].fillna(1)).abs()
        changed = changed.loc[clearest_first.sort_values(ascending=False, kind="stable").index]
        by_stratum = replace(_table("Differences by stratum", changed, study), source=csv_name)
        text = (
            f"The clearest differences come first, and rows without one are left out. {csv_name}, "
            f"beside this page, has all {count(len(table), 'row')}."
        )
        sections.append(PageSection("strata", "By stratum", text, [by_stratum]))
    paired = count(len(comparison.changed), "estimator")
    synopsis = f"{paired} paired on {count(comparison.records, 'series', 'series')}"
    title = f"From {study.run.run_id} to {second.run.run_id}"
    return document(title, synopsis, "", sections, files=[csv_name], root="")


def _what_differs(a: Study, b: Study) -> TextTable | Paragraph:
    first, second = _ingredients(a), _ingredients(b)
    rows = [
        [TextCell(without_folders(text)) for text in (key, first.get(key, ""), second.get(key, ""))]
        for key in first | second
        if first.get(key) != second.get(key)
    ]
    if not rows:
        return Paragraph("Their settings, files and package versions are the same.")
    return TextTable("What differs", ["", "A", "B"], rows[: rows_that_fit(3)], len(rows))


def _ingredients(study: Study) -> dict[str, str]:
    """The manifest's settings, the hash of each file that the run read, and its packages."""
    inputs = read_inputs(study.run.path)
    versions = study.run.environment.get("package_versions", {})
    return {
        **dict(_leaves(study.outline.settings.model_dump(mode="json"), "")),
        **{f"file {file.path}": file.sha256[:12] for file in (inputs.files if inputs else ())},
        **{f"package {name}": version for name, version in versions.items()},
    }


def _leaves(node: Any, key: str) -> Iterator[tuple[str, str]]:
    if isinstance(node, list) and node and all(isinstance(item, dict) for item in node):
        names = [item.get("name") or item.get("family") for item in node]
        # By name, so that one added entry does not shift all the others.
        node = dict(
            zip(
                names if len({*names, None}) > len(node) else range(1, len(node) + 1),
                node,
                strict=False,
            )
        )
    if isinstance(node, dict):
        for name, value in node.items():
            yield from _leaves(value, f"{key}.{name}".removeprefix("."))
    elif node not in (None, [], ""):
        yield key, abridged(plain(node), 200)


def _words(row: Any) -> str:
    words = wording.metric_words(row.metric_name)
    return words if pd.isna(row.nominal) else f"{words} at {wording.level(row.nominal)}"


def _table(caption: str, rows: pd.DataFrame, study: Study) -> TextTable:
    def difference(row: Any) -> TextCell:
        text, error = wording.rounded(row.difference, row.mcse)
        return quantity(text, row.difference, error and f"± {error}")

    columns: Columns = {
        "Estimator": lambda row: name_cell(study, row.estimator_name),
        "Stratum": lambda row: study.design.labels()[row.stratum],
        "Metric": lambda row: wording.metric_title(row.metric_name, row.nominal),
        "A": lambda row: quantity(wording.number(row.value_a, 4), row.value_a),
        "B": lambda row: quantity(wording.number(row.value_b, 4), row.value_b),
        f"B {wording.MINUS} A": difference,
        "Better": lambda row: row.better.upper(),
        "Replicates": lambda row: whole(row.n),
    }
    if (rows["stratum"] == GLOBAL).all():
        del columns["Stratum"]
    return table_of(caption, list(rows.itertuples()), columns)


def _picture(table: pd.DataFrame, study: Study) -> Iterator[Picture]:
    from lrdbench.report.figures.drawing.canvas import draw

    titles = list(map(wording.metric_title, table["metric_name"], table["nominal"]))
    names = {"estimator_name": "estimator", "difference": "value"}
    rows = table[[*names, "ci_low", "ci_high", "stratum", "metric_name"]].assign(panel=titles)
    rows = rows.rename(columns=names | {"ci_low": "low", "ci_high": "high"})
    moved = rows.loc[rows["value"] != 0, "panel"]
    rows, shortened = first_panels(rows[rows["panel"].isin(moved)])
    if (overall := rows["stratum"] == GLOBAL).any():
        dots = Dots(
            rows=rows[overall],
            cloud=rows[~overall],
            x_label=f"B {wording.MINUS} A",
            guides=dict.fromkeys(titles, 0.0),
            share_x=False,
        )
        caption = (
            "Large marks are means over strata, with 95% intervals; faint ticks are strata. "
            f"“{wording.metric_title(ESTIMATE)}” is the mean estimate itself.{shortened}"
        )
        files = draw(Chart(caption, [dots]), study.position, ["png"])
        yield Picture("differences", "What changed", caption, "summary", files)
