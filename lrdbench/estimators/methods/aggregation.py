"""Estimators that watch block means settle as the blocks grow."""

from typing import Any

from lrdbench.core.arrays import Batch
from lrdbench.estimators.kernels.fluctuations import block_mean_spread
from lrdbench.estimators.registry import Fit, estimator
from lrdbench.estimators.scales import Scale, ScaleList, ScaleRatio, ScaleRule, power_law_fit

_SCALES = ScaleRule(2, lambda n, first: max(first + 2, n // 4), ratio=1.5, floor=2)
_TRAITS: dict[str, Any] = {
    "family": "temporal",
    "min_length": 64,
    "check": _SCALES.check,
    "cost": lambda n: 1e-8 * n,
}


@estimator("AbsoluteMoment", cites="taqqu1995", tag="absolute_moment", **_TRAITS)
def absolute_moment(
    x: Batch,
    *,
    min_scale: Scale | None = None,
    max_scale: Scale | None = None,
    scale_ratio: ScaleRatio | None = None,
    scales: ScaleList | None = None,
) -> Fit:
    """Absolute moments of the aggregated series.

    F(s) is the mean absolute deviation of the means of blocks of length s, and H is 1 plus the
    slope of ln F on ln s.

    - `min_scale` (2, at least 2), `max_scale` (n/4, at most n/2), `scale_ratio` (1.5): the
      geometric range of scales.
    - `scales`: an explicit increasing list instead; none may exceed n/2.

    Taqqu, Teverovsky and Willinger (1995), who discard both ends of the plot. The default keeps
    scales with as few as four blocks, and so reads low under strong memory, as `Variance` does.
    """
    s = _SCALES.scales(x.shape[1], scales, min_scale, max_scale, scale_ratio)
    deviation = block_mean_spread(x, s, power=1)
    return power_law_fit(s, deviation, "mean absolute deviation of block means", offset=1)


@estimator("Variance", cites="taqqu1995", tag="variance", **_TRAITS)
def variance(
    x: Batch,
    *,
    min_scale: Scale | None = None,
    max_scale: Scale | None = None,
    scale_ratio: ScaleRatio | None = None,
    scales: ScaleList | None = None,
) -> Fit:
    """Variance of the aggregated series.

    F(s) is the sample variance of the means of blocks of length s, and H is 1 plus half the
    slope of ln F on ln s.

    - `min_scale` (2, at least 2), `max_scale` (n/4, at most n/2), `scale_ratio` (1.5): the
      geometric range of scales.
    - `scales`: an explicit increasing list instead; none may exceed n/2.

    Taqqu, Teverovsky and Willinger (1995), who discard both ends of the plot. The default keeps
    scales with as few as four blocks, whose variance about the sample mean falls short under
    long memory: the estimate is biased low, the more so as H nears 1.
    """
    s = _SCALES.scales(x.shape[1], scales, min_scale, max_scale, scale_ratio)
    blocks = x.shape[1] // s
    spread = block_mean_spread(x, s, power=2) * (blocks / (blocks - 1))
    return power_law_fit(s, spread, "variance of block means", offset=1, factor=0.5)
