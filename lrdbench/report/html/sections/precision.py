"""How many replicates ``precision`` gave each stratum, and whether they sufficed."""

from lrdbench.report.blocks import Columns, PageSection, Paragraph, measured, table_of, whole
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


def precision(study: Study) -> PageSection:
    rows = read_precision(study.run.path)
    rows.sort(key=lambda row: list(_OUTCOMES).index(row["outcome"]))
    columns: Columns = {
        "Stratum": lambda row: row["description"],
        "Pilot": lambda row: whole(int(row["pilot_replicates"])),
        "Replicates": lambda row: whole(int(row["replicates"])),
        "Largest Monte Carlo error": lambda row: measured([float(row["mcse"] or "nan")], [0])[0],
        "Target": lambda row: _OUTCOMES[row["outcome"]],
    }
    table = table_of("Replicates by stratum", rows, columns, layout.PRECISION)
    return PageSection("precision", "Replicates", _TEXT, [table])
