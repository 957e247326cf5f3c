"""`EstimateResult`: one fit, as `estimate` returns and prints it."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class EstimateResult:
    """What `estimate` returns. Printing it shows the estimate and any notes.

    A number that could not be computed, or was not asked for, is None.

    Attributes
    ----------
    point
        The estimate of the quantity that ``estimand`` names.
    ci_low, ci_high
        Its 95% interval.
    stderr
        Its standard error, if the estimator has one.
    valid
        Whether there is an estimate.
    failure_reason
        Why there is none.
    warnings
        Codes for what may be wrong with the series or the fit.
    diagnostics
        Details of the fit, such as the scales that were used.
    point_corrected
        The estimate corrected for bias, where the interval is calibrated by simulation.
    intervals
        ``(low, high)`` for each of ``ci_levels`` that has an interval.
    estimand
        The symbol of the quantity: ``"H"``, ``"d"``, ``"beta"`` and so on.
    notes
        For each code in ``warnings``, in the same order, what it means and what to do.
    ci_basis
        How the interval was made, and what it assumes.

    Examples
    --------
    >>> from lrdbench import estimate, simulate
    >>> result = estimate(simulate("fGn", n=4096, H=0.7, seed=1), "WhittleFGN", n_bootstrap=0)
    >>> result.valid, round(result.point, 1), result.ci_low
    (True, 0.7, None)
    """

    point: float | None
    ci_low: float | None
    ci_high: float | None
    stderr: float | None
    valid: bool
    failure_reason: str | None
    warnings: tuple[str, ...]
    diagnostics: dict[str, Any]
    point_corrected: float | None
    intervals: dict[float, tuple[float, float]]
    estimand: str = "H"
    notes: tuple[str, ...] = ()
    ci_basis: str | None = None

    def __repr__(self) -> str:
        numbers = {
            self.estimand: self.point,
            "ci_low": self.ci_low,
            "ci_high": self.ci_high,
            "stderr": self.stderr,
            "point_corrected": self.point_corrected,
        }
        shown = [
            f"{name}={_rounded(value)}" for name, value in numbers.items() if value is not None
        ]
        if self.intervals and self.ci_low is None:
            rounded = {
                level: tuple(round(end, 3) for end in ci) for level, ci in self.intervals.items()
            }
            shown.append(f"intervals={rounded}")
        if not self.valid:
            shown += ["valid=False", f"failure_reason={self.failure_reason!r}"]
        lines = [f"  {code}: {note}" for code, note in zip(self.warnings, self.notes, strict=False)]
        basis = [f"  interval: {self.ci_basis}"] if self.ci_basis else []
        return "\n".join([f"EstimateResult({', '.join(shown)})", *basis, *lines])


def _rounded(value: float) -> str:
    return f"{value:.2g}" if 0 < abs(value) < 0.001 else f"{value:.3f}"
