"""How many replicates ``precision`` gave each stratum, and whether they sufficed."""

from lrdbench.report.blocks import (
    HtmlCell,
    HtmlTable,
    Paragraph,
    Section,
    quantity,
    rows_that_fit,
    whole,
)
from lrdbench.report.views.study import Study
from lrdbench.runs import layout
from lrdbench.runs.precision import is_met, precision_sentence, read_precision

_TEXT = (
    "Replicates were added in rounds until every estimator's Monte Carlo error met the target, or "
    "the cap was hit. Contaminated and corrected copies get as many as their source, and it gets "
    "as many as any of them needs."
)
_OUTCOMES = {"cap_hit": "Cap hit", "unknown": "No error could be measured", "met": "Met"}


def precision_finding(study: Study) -> list[Paragraph]:
    rows = read_precision(study.run.path)
    return [Paragraph(precision_sentence(rows), "Precision.", not is_met(rows))] if rows else []


def precision(study: Study) -> Section:
    rows = read_precision(study.run.path)
    rows.sort(key=lambda row: list(_OUTCOMES).index(row["outcome"]))
    columns = ["Stratum", "Pilot", "Replicates", "Largest Monte Carlo error", "Target"]
    body = [
        [
            HtmlCell(row["description"]),
            whole(int(row["pilot_replicates"])),
            whole(int(row["replicates"])),
            quantity(f"{float(row['mcse']):.3g}", float(row["mcse"]))
            if row["mcse"]
            else HtmlCell(""),
            HtmlCell(_OUTCOMES[row["outcome"]]),
        ]
        for row in rows[: rows_that_fit(len(columns))]
    ]
    table = HtmlTable("Replicates by stratum", columns, body, len(rows), layout.PRECISION)
    return Section("precision", "Replicates", _TEXT, [table])
