"""Estimators that measure how far the profile strays from a local trend."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from lrdbench.core.arrays import Batch
from lrdbench.estimators.kernels.detrending import detrended_fluctuation, detrended_variance
from lrdbench.estimators.kernels.fluctuations import moving_average_variance
from lrdbench.estimators.kernels.gapped import detrended_shortfall, straight_filled
from lrdbench.estimators.registry import Fit, estimator
from lrdbench.estimators.scales import (
    EVERY_SCALE,
    Scale,
    ScaleList,
    ScaleRatio,
    ScaleRule,
    power_law_fit,
)

Order = Annotated[int, Field(ge=0, le=10)]
Windows = Literal["forward", "half_overlap", "forward_strict"]
Average = Literal["root_mean_square", "mean_of_rms"]

_LONGEST_MEAN_GAP = 16
DFA_SCALES = ScaleRule(16, lambda n, first: max(first + 4, n // 4), ratio=1.25)
_DMA_SCALES = ScaleRule(8, DFA_SCALES.last, ratio=1.25)
_RESIDUAL_SCALES = ScaleRule(8, lambda n, first: max(first + 2, n // 4), ratio=1.5, floor=2)


@estimator(
    "DFA",
    has_gap_form=lambda params, _: (
        params["average"] != "mean_of_rms" and params["detrend_order"] > 0
    ),
    cites="peng1994 kantelhardt2001",
    family="temporal",
    tag="dfa",
    min_length=64,
    check=DFA_SCALES.check,
    cost=lambda n: 1.5e-9 * n * np.log2(n),
)
def dfa(
    x: Batch,
    *,
    min_scale: Scale | None = None,
    max_scale: Scale | None = None,
    scales: ScaleList | None = None,
    detrend_order: Order = 1,
    both_ends: bool = False,
    every_scale: bool = False,
    windows: Windows = "forward",
    average: Average = "root_mean_square",
) -> Fit:
    """Detrended fluctuation analysis.

    The profile (partial sums of the centred series) is cut into blocks of length s, and a
    polynomial is fitted to each. F(s) is the root mean square of all residuals, and H is the
    slope of ln F on ln s.

    - `min_scale` (16), `max_scale` (n/4, at most n/2): scales grow by a factor of 1.25 between
      them. Those below `detrend_order` + 2 are skipped.
    - `scales`: an explicit increasing list instead; none may exceed n/2.
    - `detrend_order`: the degree of the polynomials. Order p removes trends of degree p - 1 in
      the series.
    - `both_ends`: also count blocks from the end, so that the remainder is used.
    - `every_scale`: every integer from `min_scale` to `max_scale`, as in studies of heart rate
      (alpha1 is 4 to 16 beats, and alpha2 is 16 to 64).
    - `windows`: `forward` blocks follow one another. With `half_overlap`, one starts every
      floor(s/2) samples. As in neurokit2 and crosci, a block that would end on the very last
      sample is then left out. `forward_strict` is `forward` with that same rule, as in crosci.
    - `average`: with `mean_of_rms`, F(s) is the mean of the blocks' own root mean squares, as in
      studies of EEG envelopes (Hardstone et al. 2012). Loud blocks then count for less.

    Short gaps are filled by lines, and F² is corrected by the structure function of the values that
    are present (Løvsletten 2017).

    Peng et al. (1994). The default is one forward pass, where Kantelhardt et al. (2001) use both
    ends. Short-range correlation biases the small scales; the large ones rest on few blocks.
    """
    ratio = EVERY_SCALE if every_scale else None
    s = DFA_SCALES.scales(
        x.shape[1], scales, min_scale, max_scale, ratio, detrend_order=detrend_order
    )
    filled = straight_filled(x) if np.isnan(x[:1]).any() else x
    fluctuation = detrended_fluctuation(filled, s, detrend_order, both_ends, windows, average)
    if filled is not x:
        # Lines across longer gaps would swamp the fluctuations that are left.
        missing = np.isnan(x[0])
        if missing.sum() > _LONGEST_MEAN_GAP * np.count_nonzero(np.diff(missing)) / 2:
            return Fit(np.full(len(x), np.nan))
        squares = fluctuation**2 + detrended_shortfall(x, filled, s, detrend_order)
        fluctuation = np.sqrt(np.maximum(squares, 0))
    return power_law_fit(s, fluctuation, "fluctuation F(s)")


@estimator(
    "DMA",
    cites="alessio2002",
    family="temporal",
    tag="dma",
    min_length=64,
    check=_DMA_SCALES.check,
    cost=lambda n: 2.5e-9 * n * np.log2(n),
)
def dma(
    x: Batch,
    *,
    min_scale: Scale | None = None,
    max_scale: Scale | None = None,
    scales: ScaleList | None = None,
) -> Fit:
    """Detrending moving average.

    F(s) is the root mean square distance of the profile from the mean of its last s values, and
    H is the slope of ln F on ln s.

    - `min_scale` (8), `max_scale` (n/4, at most n/2): scales grow by a factor of 1.25 between
      them.
    - `scales`: an explicit increasing list instead; none may exceed n/2.

    Alessio et al. (2002). The average looks backward, so a trend in the series is not removed,
    and the estimate falls short as H nears 1.
    """
    s = _DMA_SCALES.scales(x.shape[1], scales, min_scale, max_scale)
    return power_law_fit(s, np.sqrt(moving_average_variance(x, s)), "fluctuation F(s)")


@estimator(
    "VarianceResidual",
    cites="taqqu1995",
    family="temporal",
    tag="variance_residual",
    min_length=64,
    check=_RESIDUAL_SCALES.check,
    cost=lambda n: 1.5e-9 * n * np.log2(n),
)
def variance_residual(
    x: Batch,
    *,
    min_scale: Scale | None = None,
    max_scale: Scale | None = None,
    scale_ratio: ScaleRatio | None = None,
    scales: ScaleList | None = None,
    detrend_order: Order = 1,
) -> Fit:
    """Variance of the residuals of the detrended profile.

    The profile is detrended in blocks of length s, as in `DFA`. F(s) is the mean over blocks of
    the residual sum of squares over s - 1, and H is half the slope of ln F on ln s.

    - `min_scale` (8, at least 2), `max_scale` (n/4, at most n/2), `scale_ratio` (1.5): the
      geometric range of scales. Those below `detrend_order` + 2 are skipped.
    - `scales`: an explicit increasing list instead; none may exceed n/2.
    - `detrend_order`: the degree of the polynomials.

    Taqqu, Teverovsky and Willinger (1995). It differs from `DFA` only in its scales and its
    divisor, so agreement between the two is no independent confirmation.
    """
    s = _RESIDUAL_SCALES.scales(
        x.shape[1], scales, min_scale, max_scale, scale_ratio, detrend_order=detrend_order
    )
    variance = detrended_variance(x, s, detrend_order) * (s / (s - 1))
    return power_law_fit(s, variance, "residual variance", factor=0.5)
