"""The section on differences between conditions, and its sentences in the summary."""

from collections.abc import Iterator

from lrdbench.report.blocks import Columns, PageSection, Paragraph, TextCell, quantity, table_of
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
    columns: Columns = {
        "Estimator": lambda r: TextCell(words.name(r), swatch=study.position[r.estimator_name]),
        "Contrast": words.pair,
        "Means": lambda r: ", ".join(number(mean) or "none" for mean in (r.mean_b, r.mean_a)),
        "Difference": lambda r: quantity(
            beside_span(r.difference, r.ci_low, r.ci_high), r.difference
        ),
        "Interval": lambda r: quantity(span(r.ci_low, r.ci_high), r.ci_low),
        "p": lambda r: quantity(number(r.p_value, 2), r.p_value),
    }
    if several:
        columns["p, Holm"] = lambda r: quantity(number(r.p_holm, 2), r.p_holm)
    columns["Subjects"] = lambda r: words.subjects(r).replace(" subjects", "")
    holm = "Holm's p-value allows for an estimator's other contrasts." if several else ""
    note = " ".join(filter(None, [holm, *table["note"].unique()[:10]]))
    contrasts = table_of("Contrasts", list(table.itertuples()), columns, layout.CONTRASTS, note)
    return PageSection("conditions", "Between conditions", _INTRODUCTION, [contrasts])
