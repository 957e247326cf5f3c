"""Percentile intervals from the circular block bootstrap."""

from contextlib import suppress

import numpy as np

from lrdbench.core.arrays import Batch, Vector
from lrdbench.core.estimands import Kind, convert_spread
from lrdbench.core.identity import derive_seed
from lrdbench.estimators.configured import Estimator
from lrdbench.estimators.interval_registry import Bounds, interval_method
from lrdbench.estimators.intervals.points import PointEstimates
from lrdbench.estimators.kernels.resampling import circular_blocks
from lrdbench.estimators.registry import Unfittable
from lrdbench.numerics.rows import chunks, partial_sums

_LEAST_DRAWS = 5


@interval_method(
    "block_bootstrap",
    cites="politis1992",
    basis="block bootstrap, assuming no dependence between blocks",
    columns=("bootstrap_point_std",),
)
def block_bootstrap(points: PointEstimates) -> Bounds:
    """Percentiles of the estimates on series that are resampled in blocks."""
    estimator, x, kind = points.estimator, points.x, points.kind
    levels = np.array(estimator.shared.ci_levels)
    quantiles = np.concatenate([(1 - levels) / 2, (1 + levels) / 2])
    bounds = np.full((len(x), quantiles.size), np.nan)
    spread = np.full(len(x), np.nan)
    discarded = np.zeros(len(x), dtype=bool)
    n = x.shape[1] - (kind is Kind.PATH)
    block = estimator.shared.bootstrap_block_len or max(4, n // 10)
    if block >= n:
        # A single block only rotates the series, which says nothing of sampling error.
        warnings = {"bootstrap_block_not_shorter_than_series": ~discarded}
        return Bounds(bounds[:, : levels.size], bounds[:, levels.size :], warnings=warnings)
    for row, seed in enumerate(points.seeds):
        draws = _resampled_estimates(estimator, x[row], kind, block, seed)
        kept = draws[np.isfinite(draws)]
        discarded[row] = kept.size < draws.size
        if kept.size >= 2:
            spread[row] = kept.std()
        if kept.size >= _LEAST_DRAWS:
            bounds[row] = np.quantile(kept, quantiles)
    low, high = np.hsplit(bounds, 2)
    if not (estimator.simulated or estimator.shared.asks_for_interval):
        low, high = np.minimum(low, points.point[:, None]), np.maximum(high, points.point[:, None])
    return Bounds(
        low,
        high,
        columns={"bootstrap_point_std": convert_spread(spread, *estimator.scales)},
        warnings={"bootstrap_draws_discarded": discarded},
    )


def _resampled_estimates(
    estimator: Estimator, series: Vector, kind: Kind, block: int, seed: int
) -> Vector:
    rng = np.random.default_rng(seed)
    increments = np.diff(series) if kind is Kind.PATH else series
    stays_path = kind is Kind.PATH and estimator.method.takes is Kind.PATH
    estimates = np.full(estimator.n_bootstrap, np.nan)
    for piece in chunks(estimates.size, increments.size):
        drawn = circular_blocks(increments, block, piece.stop - piece.start, rng)
        given = (partial_sums(drawn, centre=False), kind) if stays_path else (drawn, Kind.NOISE)
        draws = range(estimates.size)[piece] if estimator.method.seeded else ()
        seeds = [derive_seed(seed, draw) for draw in draws]
        # Numerical trouble discards these draws, with a warning; it must not stop a campaign.
        with suppress(ArithmeticError, ValueError, Unfittable):
            points = estimator.apply(*given, seeds).point
            estimates[piece] = np.where(_constant(drawn), np.nan, points)
    return estimates


def _constant(x: Batch) -> np.ndarray:
    suspects = x[:, 0] == x[:, -1]
    suspects[suspects] = np.ptp(x[suspects], axis=1) == 0
    return suspects
