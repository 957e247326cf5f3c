"""The section on the size and power of hypothesis tests."""

from lrdbench.core.phrases import listing
from lrdbench.report.blocks import (
    PageSection,
    Paragraph,
)
from lrdbench.report.html.metric_tables import estimators_across, overall_table
from lrdbench.report.views.rejections import tables, tests_by_null
from lrdbench.report.views.study import Study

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
    section.blocks.extend(
        estimators_across(study, *table, "tables/size_and_power.csv") for table in tables(study)
    )
    if "long memory" in tests and any(c.spec.shifts_mean is None for c in study.outline.cells):
        section.blocks.append(Paragraph(_UNDECLARED))
    return section
