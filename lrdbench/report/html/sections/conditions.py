"""The section on differences between conditions, and its sentences in the summary."""

from collections.abc import Iterator

from lrdbench.report.blocks import (
    PageSection,
    Paragraph,
    TextCell,
    TextTable,
    quantity,
    rows_that_fit,
)
from lrdbench.report.views import contrasts as words
from lrdbench.report.views.study import Study
from lrdbench.report.wording import beside_span, number, span
from lrdbench.runs import layout

_INTRODUCTION = (
    "The subject is the unit. A subject's channels, windows and sessions are not independent, so "
    "their estimates are averaged first. Subjects who are in both conditions are compared with "
    "themselves. Intervals are 95% t intervals, each for its own contrast."
)


def contrast_findings(study: Study) -> Iterator[Paragraph]:
    return (Paragraph(text, lead) for lead, text in words.sentences(study.contrasts))


def conditions(study: Study) -> PageSection:
    table = study.contrasts
    several = bool(table["p_holm"].fillna(0).ne(table["p_value"].fillna(0)).any())
    columns = ["Estimator", "Contrast", "Means", "Difference", "Interval", "p"]
    columns += [*["p, Holm"] * several, "Subjects"]
    body = [
        [
            TextCell(words.name(row), swatch=study.position[row.estimator_name]),
            TextCell(words.pair(row)),
            TextCell(", ".join(number(mean) or "none" for mean in (row.mean_b, row.mean_a))),
            quantity(beside_span(row.difference, row.ci_low, row.ci_high), row.difference),
            quantity(span(row.ci_low, row.ci_high), row.ci_low),
            *(quantity(number(p, 2), p) for p in (row.p_value, *[row.p_holm] * several)),
            TextCell(words.subjects(row).replace(" subjects", "")),
        ]
        for row in table.head(rows_that_fit(len(columns))).itertuples()
    ]
    holm = "Holm's p-value allows for an estimator's other contrasts." * several
    note = " ".join(filter(None, [holm, *table["note"].unique()[:10]]))
    contrasts = TextTable("Contrasts", columns, body, len(table), layout.CONTRASTS, note)
    return PageSection("conditions", "Between conditions", _INTRODUCTION, [contrasts])
