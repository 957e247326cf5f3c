"""What an interval method is given."""

from collections.abc import Sequence
from dataclasses import dataclass

from lrdbench.core.arrays import Batch, Vector
from lrdbench.core.estimands import Kind
from lrdbench.estimators.configured import Estimator


@dataclass(frozen=True, kw_only=True)
class PointEstimates:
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
    table: Batch | None = None
