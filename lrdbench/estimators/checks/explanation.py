"""The warnings of `estimate`, each with a note that gives the particulars."""

from lrdbench.core.estimands import Kind
from lrdbench.estimators.checks.fits import range_cuts
from lrdbench.estimators.checks.notes import note
from lrdbench.estimators.configured import Estimator
from lrdbench.estimators.estimates import Estimates


def warnings_with_notes(
    estimator: Estimator, n: int, kind: Kind, out: Estimates
) -> dict[int, dict[str, str]]:
    """Row -> code -> note, for the rows that have warnings."""
    found = {row: {code: note(code) for code in codes} for row, codes in out.warnings.items()}
    for row, notes in found.items():
        if "scale_range_cut" in notes:
            cuts = range_cuts(estimator, n, estimator.kind_of(kind), out.diagnostics[row])
            notes["scale_range_cut"] = f"{' and '.join(cuts)}. {notes['scale_range_cut']}"
    return found
