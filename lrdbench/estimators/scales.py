"""The scales at which a fluctuation is measured, and the line through the measurements."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import Annotated

import numpy as np
from pydantic import AfterValidator, Field

from lrdbench.core.arrays import Batch, Lengths
from lrdbench.core.durations import TakesUnit
from lrdbench.core.limits import MAX_SERIES_LENGTH
from lrdbench.core.parameters import Params
from lrdbench.estimators.kernels.regression import log_log_slope
from lrdbench.estimators.registry import Fit, Scaling, Unfittable, require_length

LEAST_SCALES = 3
MAX_SCALES = 4096
# The ratio that steps through every integer.
EVERY_SCALE = 1.0
_TOO_MANY = f"every_scale gives more than {MAX_SCALES:,} scales; lower max_scale"


def increasing(values: tuple[int, ...]) -> tuple[int, ...]:
    if any(a >= b for a, b in pairwise(values)):
        raise ValueError("must be in increasing order, without repeats")
    return values


Scale = Annotated[int, Field(ge=1, le=MAX_SERIES_LENGTH // 2), TakesUnit]
ScaleRatio = Annotated[float, Field(ge=1.01, le=1000)]
ScaleList = Annotated[
    tuple[Scale, ...],
    Field(min_length=LEAST_SCALES, max_length=MAX_SCALES),
    AfterValidator(increasing),
]


@lru_cache(maxsize=256)
def geometric_scales(first: int, last: int, ratio: float) -> tuple[int, ...]:
    scales: list[int] = []
    # Twice the limit is enough to show that it is passed.
    while first <= last and len(scales) < 2 * MAX_SCALES:
        scales.append(first)
        first = max(first + 1, round(ratio * first))
    return tuple(scales)


@dataclass(frozen=True)
class ScaleRule:
    """How one estimator turns ``min_scale``, ``max_scale`` or ``scales`` into a list."""

    # The default ``min_scale``.
    first: int
    # The default ``max_scale``, from n and the first scale.
    last: Callable[[int, int], int]
    ratio: float
    # A smaller ``min_scale`` is raised to this.
    floor: int = 1
    # No shorter block has a fluctuation to measure.
    shortest: int = 1
    # The fewest scales that the parameters may ask for.
    least: int = LEAST_SCALES

    def check(self, params: Params) -> None:
        smallest = self._smallest(params.get("detrend_order"))
        ranged = [params.get(key) for key in ("min_scale", "max_scale", "scale_ratio")]
        if params.get("every_scale"):
            ranged[-1] = EVERY_SCALE
        if params["scales"] is not None:
            if any(value is not None for value in ranged):
                raise ValueError("scales lists every scale: leave out the keys that give a range")
            if params["scales"][0] < smallest:
                raise ValueError(f"scales must be at least {smallest}")
            if len(params["scales"]) < self.least:
                raise ValueError(f"scales must list at least {self.least}")
        elif params["max_scale"] is not None:
            found = self._grid(MAX_SERIES_LENGTH, smallest, *ranged)
            if len(found) < self.least:
                raise ValueError(
                    f"min_scale to max_scale holds only the scales {found}; "
                    f"the fit needs {self.least}"
                )
            if len(found) > MAX_SCALES:
                raise ValueError(_TOO_MANY)

    def scales(
        self,
        n: int,
        explicit: tuple[int, ...] | None,
        min_scale: int | None,
        max_scale: int | None,
        ratio: float | None = None,
        *,
        detrend_order: int | None = None,
        least: int = LEAST_SCALES,
    ) -> Lengths:
        """The scales for a series of length n. Raises `TooShort`."""
        if explicit is not None:
            require_length(n, lambda length: explicit[-1] <= length // 2)
            return np.array(explicit)
        settings = self._smallest(detrend_order), min_scale, max_scale, ratio
        require_length(n, lambda length: len(self._grid(length, *settings)) >= least)
        found = self._grid(n, *settings)
        if len(found) > MAX_SCALES:
            raise Unfittable(f"too_many_scales: {_TOO_MANY}")
        return np.array(found)

    def _smallest(self, detrend_order: int | None) -> int:
        # A polynomial passes exactly through a shorter block.
        return self.shortest if detrend_order is None else detrend_order + 2

    def _grid(
        self, n: int, smallest: int, first: int | None, last: int | None, ratio: float | None
    ) -> list[int]:
        first = max(first or self.first, self.floor)
        last = min(last or self.last(n, first), n // 2)
        return [s for s in geometric_scales(first, last, ratio or self.ratio) if s >= smallest]


def power_law_fit(
    scales: Lengths,
    values: Batch,
    y_label: str,
    *,
    x_label: str = "scale s",
    offset: float = 0.0,
    factor: float = 1.0,
    least: int = LEAST_SCALES,
) -> Fit:
    """``offset + factor * b``; b is the log-log slope of the positive values on the scales."""
    x = scales.astype(float)
    return Fit(
        offset + factor * log_log_slope(x, values, least=least),
        warnings={
            "scales_without_fluctuation_dropped": np.count_nonzero(values > 0, axis=1) < x.size
        },
        diagnostics={"n_scales": x.size, "min_scale": int(x[0]), "max_scale": int(x[-1])},
        scaling=lambda: Scaling(x, values, x_label, y_label),
    )
