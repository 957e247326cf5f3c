"""What an interval method declares, is given and returns. ``ci_method`` names one."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from lrdbench.core.arrays import Batch, Mask, Vector
from lrdbench.core.estimands import Kind
from lrdbench.core.registry import Component, Registry

if TYPE_CHECKING:
    from lrdbench.estimators.configured import Estimator
    from lrdbench.estimators.registry import Method


@dataclass(frozen=True, kw_only=True)
class Fitted:
    """The series that have an estimate, and their estimates on the method's own scale."""

    estimator: Estimator
    x: Batch
    kind: Kind
    seeds: Sequence[int]
    point: Vector
    stderr: Vector
    # The interval that came with each fit, as in `Bounds`.
    low: Batch
    high: Batch
    # A calibration table that was made beforehand.
    table: Any = None


@dataclass(frozen=True)
class Bounds:
    """A row a series and a column a level, on the method's own scale; NaN where there is none."""

    low: Batch
    high: Batch
    # More columns of the results, on the scale that was asked for.
    columns: Mapping[str, Vector] = field(default_factory=dict)
    warnings: Mapping[str, Mask] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True, eq=False)
class IntervalMethod(Component):
    """``function(fitted)`` returns `Bounds`."""

    # Why it does not suit an estimator; None if it does.
    objection: Callable[[Method], str | None] = lambda method: None
    # The names in `Bounds.columns`. Every run has these columns, empty for other methods.
    columns: tuple[str, ...] = ()


INTERVALS = Registry("interval method", IntervalMethod, "lrdbench.estimators.intervals")
interval_method = INTERVALS.register


def interval_columns() -> list[str]:
    return sorted({name for method in INTERVALS for name in method.columns}, reverse=True)
