"""The scale at which DFA's slope changes."""

from dataclasses import replace
from functools import lru_cache, partial

import numpy as np

from lrdbench.core.arrays import Batch, Lengths, Vector
from lrdbench.core.estimands import Estimand
from lrdbench.core.parameters import NonNegative, Probability
from lrdbench.estimators.kernels.detrending import detrended_fluctuation
from lrdbench.estimators.methods.detrended import Average, Order, Windows
from lrdbench.estimators.registry import AT_BOUND, Fit, estimator
from lrdbench.estimators.scales import EVERY_SCALE, Scale, ScaleList, ScaleRule, power_law_fit
from lrdbench.numerics.gaussian import fgn_autocovariance, stationary_gaussian
from lrdbench.numerics.rows import chunks

_SCALES = ScaleRule(4, lambda n, first: n // 10, ratio=1.2, least=8)
_CANDIDATES = 256
_NULL_SERIES = 199
# Simulated series are cut to this many of the largest scale; errors then fall as 1 / sqrt(n).
_NULL_WINDOWS = 32

# The arguments of `detrended_fluctuation` after the scales.
Convention = tuple[int, bool, str, str]


class _BrokenLines:
    """Least-squares fits of two lines that meet, at each of many places."""

    def __init__(self, scales: Lengths) -> None:
        u = np.log(scales)
        # Each point counts for the stretch of ln s about it, however the scales are spaced.
        root = np.sqrt(np.gradient(u))
        inner = max(u[2], u[0] + (u[-1] - u[0]) / 8), min(u[-3], u[-1] - (u[-1] - u[0]) / 8)
        self.places = np.linspace(*inner, _CANDIDATES)
        line = np.column_stack([root, root * u])
        hinges = root[:, None] * np.maximum(u[:, None] - self.places, 0)
        to_line = np.linalg.pinv(line)
        bends = hinges - line @ (to_line @ hinges)
        self._sizes = (bends**2).sum(axis=0)
        # Weights on ln F that give the single line's slope, and the change of slope at each place.
        self.to_slope, self.to_change = to_line[1] * root, root[:, None] * bends / self._sizes
        self.share_above = to_line[1] @ hinges

    def best(self, changes: Batch) -> Lengths:
        return (changes**2 * self._sizes).argmax(axis=1)


@lru_cache(maxsize=64)
def _single_power_law(
    scales: tuple[int, ...], convention: Convention, n: int, slope: float
) -> tuple[Vector, Vector, Vector]:
    """For fGn, or fBm if the slope is above 1: the mean and SD of the change of slope at each
    place, and each simulated series' standardised change at its own best place."""
    s, rngs = np.array(scales), np.random.default_rng(0).spawn(_NULL_SERIES)
    lines, curves = _BrokenLines(s), []
    for piece in chunks(len(rngs), n):
        x = stationary_gaussian(rngs[piece], partial(fgn_autocovariance, slope % 1), n)
        curves.append(detrended_fluctuation(x.cumsum(axis=1) if slope > 1 else x, s, *convention))
    changes = np.log(np.vstack(curves)) @ lines.to_change
    mean, spread, best = changes.mean(axis=0), changes.std(axis=0), lines.best(changes)
    return mean, spread, np.abs((changes - mean) / spread)[np.arange(len(rngs)), best]


@estimator(
    "DFACrossover",
    cites="peng1995 kantelhardt2001",
    family="temporal",
    tag="dfa_crossover",
    estimand=Estimand.CROSSOVER,
    columns=("slope_below", "slope_above", "crossover_pvalue"),
    min_length=128,
    check=_SCALES.check,
    contract_params={"alpha": 1, "min_change": 0},
    n_bootstrap=0,
    cost=lambda n: 2e-8 * n * np.log2(n),
)
def dfa_crossover(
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
    alpha: Probability = 0.05,
    min_change: NonNegative = 0.1,
) -> Fit:
    """The scale, in samples, at which the slope of `DFA` changes, with the slope on each side.

    Two lines that meet are fitted to ln F against ln s by least squares, with equal weight for
    equal stretches of ln s. The estimate is where they meet. The columns `slope_below` and
    `slope_above` are their slopes.

    Two lines always fit better than one, and DFA bends at small scales even for a single power
    law. So the bend is compared with those of 199 simulated series of fGn (or of fBm, above a
    slope of 1) with the same overall slope. A series gets no estimate, and the reason
    `no_crossover`, unless `crossover_pvalue` is at most `alpha` and the change of slope differs
    from the simulated mean by at least `min_change`.

    - `min_scale` (4), `max_scale` (n/10, at most n/2): scales grow by a factor of 1.2 between
      them. At least 8 are needed.
    - `scales`, `detrend_order`, `both_ends`, `every_scale`, `windows`, `average`: as for `DFA`.

    Peng et al. (1995). The scale is DFA's own: it is several times the correlation time that
    causes it, and grows with `detrend_order` (Kantelhardt et al. 2001). A trend or a cycle also
    makes a crossover. Resampled blocks destroy the larger scales, so `n_bootstrap` is 0 by default.
    """
    n, convention = x.shape[1], (detrend_order, both_ends, windows, average)
    ratio = EVERY_SCALE if every_scale else None
    s = _SCALES.scales(
        n, scales, min_scale, max_scale, ratio, detrend_order=detrend_order, least=_SCALES.least
    )
    fluctuation = detrended_fluctuation(x, s, *convention)
    lines, logs = _BrokenLines(s), np.log(fluctuation)
    logs -= logs[:, :1]
    slopes, changes = logs @ lines.to_slope, logs @ lines.to_change
    best = lines.best(changes)
    change = changes[np.arange(len(x)), best]
    below = slopes - change * lines.share_above[best]

    length = min(n, _NULL_WINDOWS * int(s[-1]))
    pvalues, found, failures = np.full(len(x), np.nan), np.zeros(len(x), dtype=bool), {}
    for row in np.flatnonzero(np.isfinite(slopes)).tolist():
        nearest = (np.clip(np.floor(10 * slopes[row]), 0, 19) + 0.5) / 10
        mean, spread, null = _single_power_law(tuple(s.tolist()), convention, length, nearest)
        excess = abs(change[row] - mean[best[row]])
        size = excess / spread[best[row]] * np.sqrt(n / length)
        pvalues[row] = (1 + np.count_nonzero(null >= size)) / (1 + null.size)
        found[row] = pvalues[row] <= alpha and excess >= min_change
        failures[row] = f"no_crossover: one power law explains the scales from {s[0]} to {s[-1]}"
    return replace(
        power_law_fit(s, fluctuation, "fluctuation F(s)"),
        point=np.where(found, np.exp(lines.places[best]), np.nan),
        warnings={AT_BOUND: (best == 0) | (best == _CANDIDATES - 1)},
        columns={"slope_below": below, "slope_above": below + change, "crossover_pvalue": pvalues},
        failure=failures,
    )
