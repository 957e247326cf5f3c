"""What every interval method returns."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from lrdbench.core.arrays import Batch, Mask, Vector


@dataclass(frozen=True)
class Bounds:
    """A row a series and a column a level, on the method's own scale; NaN where there is none."""

    low: Batch
    high: Batch
    bootstrap_std: Vector | None = None
    point_corrected: Vector | None = None
    warnings: Mapping[str, Mask] = field(default_factory=dict)
