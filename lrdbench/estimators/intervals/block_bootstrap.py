"""Percentile intervals from the circular block bootstrap."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from lrdbench.core.arrays import Batch, Vector
from lrdbench.core.estimands import Kind
from lrdbench.estimators.configured import Estimator
from lrdbench.estimators.intervals.bounds import Bounds
from lrdbench.estimators.registry import Unfittable
from lrdbench.numerics.resampling import circular_blocks
from lrdbench.numerics.rows import chunks, partial_sums

_LEAST_DRAWS = 5


def block_bootstrap(estimator: Estimator, x: Batch, kind: Kind, seeds: Sequence[int]) -> Bounds:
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
    for row, seed in enumerate(seeds):
        draws = _resampled_estimates(estimator, x[row], kind, block, np.random.default_rng(seed))
        kept = draws[np.isfinite(draws)]
        discarded[row] = kept.size < draws.size
        if kept.size >= 2:
            spread[row] = kept.std()
        if kept.size >= _LEAST_DRAWS:
            bounds[row] = np.quantile(kept, quantiles)
    return Bounds(
        bounds[:, : levels.size],
        bounds[:, levels.size :],
        bootstrap_std=spread,
        warnings={"bootstrap_draws_discarded": discarded},
    )


def _resampled_estimates(
    estimator: Estimator, series: Vector, kind: Kind, block: int, rng: np.random.Generator
) -> Vector:
    increments = np.diff(series) if kind is Kind.PATH else series
    stays_path = kind is Kind.PATH and estimator.method.takes is Kind.PATH
    estimates = np.full(estimator.n_bootstrap, np.nan)
    for piece in chunks(estimates.size, increments.size):
        drawn = circular_blocks(increments, block, piece.stop - piece.start, rng)
        given = (partial_sums(drawn, centre=False), kind) if stays_path else (drawn, Kind.NOISE)
        # Numerical trouble discards these draws, with a warning; it must not stop a campaign.
        with suppress(ArithmeticError, ValueError, Unfittable):
            estimates[piece] = np.where(_constant(drawn), np.nan, estimator.apply(*given).point)
    return estimates


def _constant(x: Batch) -> np.ndarray:
    suspects = x[:, 0] == x[:, -1]
    suspects[suspects] = np.ptp(x[suspects], axis=1) == 0
    return suspects
