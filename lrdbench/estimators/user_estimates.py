"""What a user's estimator may return, and how that becomes a `Fit`."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

import numpy as np

from lrdbench.core.arrays import Batch
from lrdbench.core.estimands import Role
from lrdbench.core.plugins.calling import as_numbers
from lrdbench.estimators.registry import Fit

# The level of an interval that a user's estimator returns.
OWN_LEVEL = 0.95


@dataclass(frozen=True)
class Estimate:
    """What your estimator returns when it has more to say than one number.

    Parameters
    ----------
    point
        The estimate. From a batched function, this and the others hold one value per series.
    stderr
        Its standard error, from which ``ci_method: asymptotic`` makes intervals.
    ci
        Its own 95% interval, ``(low, high)``, which ``ci_method: own`` uses.
    diagnostics
        Names and plain values, kept with the fit.

    Attributes
    ----------
    point, stderr, ci, diagnostics
        The arguments, unchanged.

    Examples
    --------
    >>> from lrdbench import Estimate
    >>> Estimate(0.7, stderr=0.05, ci=(0.6, 0.8), diagnostics={"m": 32}).point
    0.7
    """

    point: Any
    _: KW_ONLY
    stderr: Any = None
    ci: tuple[Any, Any] | None = None
    diagnostics: Mapping[str, Any] | None = None


@dataclass
class UserEstimates:
    """Collects what a user's estimator gives for the rows of a batch."""

    size: int
    role: Role
    # Rows: point, stderr, low and high.
    numbers: Batch = field(init=False)
    failures: dict[int, str] = field(default_factory=dict)
    details: dict[int, dict[str, Any]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.numbers = np.full((4, self.size), np.nan)

    def add(self, rows: range, value: Any) -> None:
        """Raises TypeError or ValueError, and then changes nothing, if the value is malformed."""
        if type(value) in (float, np.float64) and len(rows) == 1:
            self.numbers[0, rows.start] = value
        elif isinstance(value, list | tuple) and any(isinstance(v, Estimate) for v in value):
            if len(value) != len(rows):
                raise TypeError(f"the function must return {_wanted(rows)}, not {len(value)}")
            for row, item in zip(rows, value, strict=True):
                self.add(range(row, row + 1), item)
        else:
            self._add_estimate(rows, value if isinstance(value, Estimate) else Estimate(value))

    def _add_estimate(self, rows: range, estimate: Estimate) -> None:
        point = as_numbers(estimate.point, _wanted(rows), switches=self.role is Role.SCORE)
        if point.size != len(rows):
            raise TypeError(f"the function must return {_wanted(rows)}, not {point.size}")
        if estimate.ci is not None and len(np.atleast_1d(estimate.ci)) != 2:
            raise TypeError("ci must be a pair, (low, high)")
        others = [estimate.stderr, *((None, None) if estimate.ci is None else estimate.ci)]
        numbers = np.full((4, len(rows)), np.nan)
        numbers[0] = point.ravel()
        for target, given in zip(numbers[1:], others, strict=True):
            if given is not None:
                target[:] = as_numbers(given, "numbers for stderr and ci").ravel()
        if (numbers[1] < 0).any():
            raise ValueError("stderr must not be negative")
        if (numbers[2] > numbers[3]).any():
            raise ValueError("ci must be (low, high), in that order")
        if estimate.diagnostics is not None:
            self.details |= _details(rows, estimate.diagnostics)
        self.numbers[:, rows.start : rows.stop] = numbers

    def fit(self) -> Fit:
        point, stderr, low, high = self.numbers
        failures = {
            row: f"non_finite_result: the function returned {point[row]}"
            for row in np.flatnonzero(~np.isfinite(point)).tolist()
        } | self.failures
        if self.role is Role.P_VALUE:
            for row in np.flatnonzero((point < 0) | (point > 1)).tolist():
                failures[row] = f"not_a_p_value: the function returned {point[row]}"
        point[list(failures)] = np.nan

        def interval(levels: Sequence[float]) -> tuple[Batch, Batch]:
            is_own = np.array(levels) == OWN_LEVEL
            return np.where(is_own, low[:, None], np.nan), np.where(is_own, high[:, None], np.nan)

        return Fit(
            point,
            stderr=np.where(np.isfinite(stderr), stderr, np.nan),
            failure=failures,
            interval=interval if np.isfinite(low).any() else None,
            details=self.details,
        )


def _wanted(rows: range) -> str:
    return "one number" if len(rows) == 1 else f"a number for each of {len(rows)} series"


def _details(rows: range, diagnostics: Mapping[str, Any]) -> dict[int, dict[str, Any]]:
    """As JSON would give them back. In a batch, a list with an entry a series is dealt out."""
    if not isinstance(diagnostics, Mapping):
        raise TypeError("diagnostics must map names to values")
    text = json.dumps(dict(diagnostics), default=_plain, ensure_ascii=False)
    plain = json.loads(text.encode(errors="replace"))  # a file's name may hold what UTF-8 cannot
    dealt = [k for k, v in plain.items() if isinstance(v, list) and len(v) == len(rows)]
    return {row: plain | {key: plain[key][at] for key in dealt} for at, row in enumerate(rows)}


def _plain(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else str(value)
