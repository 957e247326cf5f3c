"""The section on the size and power of hypothesis tests."""

import pandas as pd

from lrdbench.report.blocks import (
    PageSection,
    Paragraph,
    TextTable,
    counted,
    measured,
    rows_that_fit,
    whole,
)
from lrdbench.report.html.metric_tables import key_cell, overall_table
from lrdbench.report.views.rejections import tables, tests_by_null
from lrdbench.report.views.study import Study
from lrdbench.report.wording import listing

_NULL_STRATA = {
    "short memory": (
        "true where H is 0.5, whatever short-range dependence or contamination there is, and false "
        "for any other H"
    ),
    "long memory": (
        "true for any H, 0.5 included, unless level shifts, a trend or a cycle move the mean"
    ),
}
_UNDECLARED = (
    "Series from your own generators and operators count as true long memory where H is above "
    "0.5, and otherwise as an imitation. To say otherwise, give rejection_rate shifts_mean."
)


def rejections(study: Study) -> PageSection:
    if not study.simulated:
        table = overall_table(study, "Share of series rejected", study.among("rejection_rate"))
        return PageSection("tests", "Hypothesis tests", "", [table])
    tests = tests_by_null(study)
    text = [
        f"The null hypothesis of {listing(names, 8)} is {null}: {_NULL_STRATA[null]}."
        for null, names in tests.items()
        if null in _NULL_STRATA
    ]
    text.append(
        "Size-adjusted power takes its critical value from the null stratum that matches an "
        "alternative, so it compares tests fairly when their sizes differ."
    )
    section = PageSection("tests", "Size and power", " ".join(text))
    section.blocks.extend(_by_stratum(study, *table) for table in tables(study))
    if "long memory" in tests and any(c.spec.shifts_mean is None for c in study.outline.cells):
        section.blocks.append(Paragraph(_UNDECLARED))
    return section


def _by_stratum(study: Study, caption: str, rows: pd.DataFrame) -> TextTable:
    """One row per stratum and one column per test, as in a paper."""
    wide = rows.pivot(index="stratum", columns="estimator", values=["value", "mcse", "n"])
    names = sorted(rows["estimator"].unique(), key=study.position.__getitem__)
    shown = wide.head(rows_that_fit(study.design.table.shape[1] + len(names)))
    design = study.design.table.loc[shown.index].dropna(axis=1, how="all")
    columns = [list(map(key_cell, values)) for _, values in design.items()]
    usual = shown["n"].max(axis=1)
    for name in names:
        cells = measured(shown["value"][name], shown["mcse"][name])
        columns.append(counted(cells, shown["n"][name], usual))
    body = list(zip(*columns, map(whole, usual), strict=True))
    headings, source = [*design, *names, "Series"], "tables/size_and_power.csv"
    return TextTable(caption, headings, body, len(wide), source, labels=design.shape[1])
