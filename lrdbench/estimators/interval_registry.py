"""What an interval method declares and returns. ``ci_method`` names one."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from lrdbench.core.arrays import Batch, Mask, Vector
from lrdbench.core.registry import Component, Registry
from lrdbench.estimators.registry import Method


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
    """``function(points)`` takes `PointEstimates` and returns `Bounds`."""

    # The method and its assumption, as shown beside an interval. It may name the ``{model}`` that
    # is simulated, or what the estimator itself ``{assumes}``.
    basis: str
    # Why it does not suit an estimator; None if it does.
    objection: Callable[[Method], str | None] = lambda method: None
    # The names in `Bounds.columns`. Every run has these columns, empty for other methods.
    columns: tuple[str, ...] = ()


INTERVALS = Registry("interval method", IntervalMethod, "lrdbench.estimators.intervals")
interval_method = INTERVALS.register


def interval_columns() -> list[str]:
    return sorted({name for method in INTERVALS for name in method.columns}, reverse=True)
