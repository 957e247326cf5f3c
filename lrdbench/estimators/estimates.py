"""The results for a batch of series."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from lrdbench.core.arrays import Batch, Mask, Vector
from lrdbench.estimators.configured import Estimator

Rows = np.ndarray


@dataclass
class Estimates:
    """The results for a batch, on the scale of the estimator's estimand."""

    size: int
    levels: tuple[float, ...]
    point: Vector = field(init=False)
    stderr: Vector = field(init=False)
    runtime_seconds: Vector = field(init=False)
    interval_seconds: Vector = field(init=False)
    low: Batch = field(init=False)
    high: Batch = field(init=False)
    # Those of `Estimator.columns`, NaN where a row has no value.
    columns: dict[str, Vector] = field(default_factory=dict)
    # These three are by row, and hold only the rows that have any.
    failures: dict[int, str] = field(default_factory=dict)
    warnings: dict[int, list[str]] = field(default_factory=dict)
    diagnostics: dict[int, dict[str, Any]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.point, self.stderr = np.full((2, self.size), np.nan)
        self.runtime_seconds, self.interval_seconds = np.zeros((2, self.size))
        self.low, self.high = np.full((2, self.size, len(self.levels)), np.nan)

    @classmethod
    def blank(cls, estimator: Estimator, size: int) -> "Estimates":
        columns = {name: np.full(size, np.nan) for name in estimator.columns}
        return cls(size, estimator.shared.ci_levels, columns)

    def fail(self, rows: Rows, reason: str) -> None:
        self.failures.update(dict.fromkeys(rows.tolist(), reason))
        for values in (self.point, self.stderr, self.low, self.high, *self.columns.values()):
            values[rows] = np.nan
        for row in rows.tolist():
            self.warnings.pop(row, None)

    def put(self, rows: Rows, other: "Estimates") -> None:
        """Take these rows from the results of a batch of them alone."""
        for name in ("point", "stderr", "runtime_seconds", "interval_seconds", "low", "high"):
            getattr(self, name)[rows] = getattr(other, name)
        for name, values in other.columns.items():
            self.columns[name][rows] = values
        for name in ("failures", "warnings", "diagnostics"):
            for index, row in enumerate(rows.tolist()):
                getattr(self, name).pop(row, None)
                if index in getattr(other, name):
                    getattr(self, name)[row] = getattr(other, name)[index]

    def warn(self, rows: Rows, warnings: Mapping[str, Mask]) -> None:
        for warning, mask in warnings.items():
            for row in rows[mask].tolist():
                self.warnings.setdefault(row, []).append(warning)
