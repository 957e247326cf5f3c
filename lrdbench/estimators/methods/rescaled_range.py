"""Hurst's rescaled range."""

import math
from functools import lru_cache

import numpy as np

from lrdbench.core.arrays import Batch
from lrdbench.estimators.kernels.fluctuations import rescaled_range
from lrdbench.estimators.registry import Fit, estimator
from lrdbench.estimators.scales import Scale, ScaleList, ScaleRatio, ScaleRule, power_law_fit

_SCALES = ScaleRule(8, lambda n, first: n // 2, ratio=1.5, floor=8, shortest=2)


@estimator(
    "RS",
    cites="hurst1951 anis1976",
    family="temporal",
    tag="rs",
    min_length=64,
    check=_SCALES.check,
    cost=lambda n: 3e-9 * n * np.log2(n),
)
def rs(
    x: Batch,
    *,
    min_scale: Scale | None = None,
    max_scale: Scale | None = None,
    scale_ratio: ScaleRatio | None = None,
    scales: ScaleList | None = None,
    use_anis_lloyd_correction: bool = False,
) -> Fit:
    """Rescaled range analysis.

    In each block of length s, R is the range of the partial sums about the block's mean and S
    is the population standard deviation. H is the slope of ln mean(R/S) on ln s; constant
    blocks are left out of the mean.

    - `min_scale` (8; a smaller one is raised to 8), `max_scale` (n/2), `scale_ratio` (1.5): the
      geometric range of scales.
    - `scales`: an explicit increasing list instead; none may exceed n/2.
    - `use_anis_lloyd_correction`: divide R/S by its expectation for Gaussian white noise, and
      add 1/2 to the slope.

    Hurst (1951); Anis and Lloyd (1976). Uncorrected, it reads about 0.56 on white noise of
    length 1024, and it understates a high H. Short-range correlation inflates it.
    """
    s = _SCALES.scales(x.shape[1], scales, min_scale, max_scale, scale_ratio)
    ratio = rescaled_range(x, s)
    if not use_anis_lloyd_correction:
        return power_law_fit(s, ratio, "rescaled range R/S")
    expected = [_white_noise_ratio(scale) for scale in s.tolist()]
    return power_law_fit(s, ratio / expected, "R/S over its white-noise mean", offset=0.5)


@lru_cache(maxsize=4096)
def _white_noise_ratio(s: int) -> float:
    i = np.arange(1, s)
    gamma_ratio = math.exp(math.lgamma((s - 1) / 2) - math.lgamma(s / 2))
    return gamma_ratio / math.sqrt(math.pi) * float(np.sqrt((s - i) / i).sum())
