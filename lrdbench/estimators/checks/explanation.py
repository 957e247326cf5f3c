"""The warnings of `estimate`, each with a note that gives the particulars.

The checks on values are made here because the file reader makes them for a campaign.
"""

import numpy as np

from lrdbench.core.arrays import Batch, Vector
from lrdbench.core.estimands import Kind
from lrdbench.estimators.checks.fits import range_cuts
from lrdbench.estimators.checks.notes import note
from lrdbench.estimators.configured import Estimator
from lrdbench.estimators.estimates import Estimates
from lrdbench.numerics.rows import chunks
from lrdbench.numerics.suspicions import flat_stretch, missing_codes, worth_checking


def warnings_with_notes(
    estimator: Estimator, x: Batch, kind: Kind, out: Estimates
) -> dict[int, dict[str, str]]:
    """Row -> code -> note, for the rows that have warnings. Faults of the data come first."""
    found: dict[int, dict[str, str]] = {}
    if x.shape[1] >= 4:
        for piece in chunks(*x.shape):
            suspect = worth_checking(x[piece], *out.extremes[:, piece])
            for row in (piece.start + np.flatnonzero(suspect)).tolist():
                found[row] = _value_notes(x[row])
    notes: dict[str, str] = {}  # the same for every row, as all have one length
    for row, codes in out.warnings.items():
        for code in codes:
            if code not in notes:
                notes[code] = _particulars(code, estimator, x.shape[1], kind, out, row) + note(code)
            found.setdefault(row, {})[code] = notes[code]
    return found


def _value_notes(series: Vector) -> dict[str, str]:
    if not np.isfinite(series).all() or series.min() == series.max():
        return {}  # the fit has failed, and says why
    checks = {"likely_missing_code": missing_codes, "flat_stretch": flat_stretch}
    findings = {code: check(series, "index {}".format) for code, check in checks.items()}
    return {code: f"{'; '.join(each)}. {note(code)}" for code, each in findings.items() if each}


def _particulars(
    code: str, estimator: Estimator, n: int, kind: Kind, out: Estimates, row: int
) -> str:
    if code == "scale_range_cut":
        cuts = range_cuts(estimator, n, estimator.kind_of(kind), out.diagnostics[row])
        return f"On {n:,} points, {' and '.join(cuts)}. "
    return ""
