"""A comparison of two runs, as sentences, tables and a page."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from lrdbench.core.results import GLOBAL
from lrdbench.evaluation.comparison import ESTIMATE, RunComparison
from lrdbench.evaluation.monte_carlo import FEWEST_REPLICATES
from lrdbench.report import wording
from lrdbench.report.blocks import (
    Facts,
    PageSection,
    Paragraph,
    Picture,
    TextCell,
    TextTable,
    quantity,
    rows_that_fit,
    whole,
)
from lrdbench.report.figures.charts import Chart, Dots, first_panels
from lrdbench.report.html.metric_tables import name_cell
from lrdbench.report.html.page import document
from lrdbench.report.views.study import Study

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
            f"{word} on {wording.listing(map(_words, own.itertuples()), 8)}"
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
        text = f"{changed:,} of {wording.count(comparison.records, 'fit')} changed. {verdict}"
        yield Paragraph(text, f"{name}:")
    if same := [name for name, changed in comparison.changed.items() if not changed]:
        yield Paragraph(f"{wording.listing(same, 20)}.", "The same estimates in both runs:")


def overall_table(comparison: RunComparison, study: Study) -> TextTable:
    rows = comparison.table[comparison.table["stratum"] == GLOBAL]
    rows = rows.sort_values(
        "estimator_name", key=lambda names: names.map(study.position), kind="stable"
    )
    return _table("Means over strata", rows, study)


def page(comparison: RunComparison, study: Study, second: str, csv_name: str) -> str:
    """The HTML page. ``study`` is the first run, and ``second`` is the other run's id."""
    table, first = comparison.table, study.run.run_id
    summary: list[Any] = [Facts([("A", first), ("B", second)]), *findings(comparison)]
    summary += [Paragraph(note, caution=True) for note in comparison.notes]
    summary += [*_picture(table, study), overall_table(comparison, study)]
    sections = [PageSection("summary", "Summary", _HOW_TO_READ, summary)]

    changed = table[(table["stratum"] != GLOBAL) & (table["difference"] != 0)]
    if len(changed) and len(study.run.strata) > 1:
        clearest_first = (changed["difference"] / changed["mcse"].fillna(1)).abs()
        changed = changed.loc[clearest_first.sort_values(ascending=False, kind="stable").index]
        by_stratum = _table("Differences by stratum", changed, study)
        text = (
            f"The clearest differences come first, and rows without one are left out. {csv_name}, "
            f"beside this page, has all {wording.count(len(table), 'row')}."
        )
        sections.append(PageSection("strata", "By stratum", text, [by_stratum]))
    paired = wording.count(len(comparison.changed), "estimator")
    synopsis = f"{paired} paired on {wording.count(comparison.records, 'series', 'series')}"
    return document(f"From {first} to {second}", synopsis, "", sections, files=[])


def _words(row: Any) -> str:
    words = wording.metric_words(row.metric_name)
    return words if pd.isna(row.nominal) else f"{words} at {wording.level(row.nominal)}"


def _table(caption: str, rows: pd.DataFrame, study: Study) -> TextTable:
    labels, body = study.design.labels(), []
    by_stratum = (rows["stratum"] != GLOBAL).any()
    for row in rows.head(rows_that_fit(8)).itertuples():
        a, b = (wording.number(value, 4) for value in (row.value_a, row.value_b))
        difference, error = wording.rounded(row.difference, row.mcse)
        body.append(
            [
                name_cell(study, row.estimator_name),
                *([TextCell(labels[row.stratum])] if by_stratum else []),
                TextCell(wording.metric_title(row.metric_name, row.nominal)),
                quantity(a, row.value_a),
                quantity(b, row.value_b),
                quantity(difference, row.difference, error and f"± {error}"),
                TextCell(row.better.upper()),
                whole(row.n),
            ]
        )
    columns = ["Estimator", *["Stratum"] * int(by_stratum), "Metric", "A", "B"]
    return TextTable(caption, [*columns, f"B {wording.MINUS} A", "Better", "Replicates"], body)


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
