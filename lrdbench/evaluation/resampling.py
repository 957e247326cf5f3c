"""Resampling replicates within strata. Estimators and the copies of a series stay together."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from lrdbench.core.identity import derive_seed
from lrdbench.evaluation.fits import Fits
from lrdbench.evaluation.summaries import Means, Sample
from lrdbench.evaluation.terms import Grid, Positions, Rule

_WEIGHTS_AT_ONCE = 2**18


@dataclass(frozen=True)
class Block:
    """The strata that are made from one source, and so have the same units."""

    strata: Positions
    # (unit, stratum)
    records: Positions
    # From the source, so that a block's resamples do not depend on which others there are.
    seed: int

    def resample(self, samples: Sequence[Sample], draws: int) -> list[Means]:
        """Means with the axes (part, stratum, draw, column), from the same draws for each."""
        stacked = [
            np.concatenate([sample.parts[:, self.records], sample.counted[None, self.records]])
            for sample in samples
        ]
        by_unit = [np.moveaxis(stack, 1, 0) for stack in stacked]
        sums = [s.transpose(1, 2, 0, 3) for s in resampled_sums(by_unit, draws, self.seed)]
        return [Means(total[:-1] / total[-1], total[-1]) for total in sums]


def blocks(fits: Fits, seed: int) -> Iterator[Block]:
    """The blocks that have more than one unit."""
    sizes = np.bincount(fits.stratum)
    starts = sizes.cumsum() - sizes
    order = np.lexsort((fits.unit, fits.stratum))
    by_first_unit: dict[int, list[int]] = {}
    for stratum in np.flatnonzero(sizes > 1).tolist():
        by_first_unit.setdefault(fits.unit[order[starts[stratum]]], []).append(stratum)
    for strata in by_first_unit.values():
        records = order[starts[strata] + np.arange(sizes[strata[0]])[:, None]]
        source = fits.manifest.cells[strata[0]].source
        yield Block(np.array(strata), records, derive_seed(seed, "replicates", source.identity))


def resampled_sums(arrays: Sequence[Grid], draws: int, seed: int) -> list[Grid]:
    """Sums over the first axis, resampled with replacement: that axis becomes one of draws."""
    size, rng = len(arrays[0]), np.random.default_rng(seed)
    flat = np.concatenate([array.reshape(size, -1) for array in arrays], axis=1)
    sums = np.empty((draws, flat.shape[1]))
    step = max(1, _WEIGHTS_AT_ONCE // size)
    for start in range(0, draws, step):
        count = min(step, draws - start)
        picks = rng.integers(size, size=(count, size)) + size * np.arange(count)[:, None]
        weights = np.bincount(picks.ravel(), minlength=picks.size).reshape(picks.shape)
        sums[start : start + count] = weights.astype(np.float64) @ flat
    pieces = np.split(sums, np.cumsum([array[0].size for array in arrays])[:-1], axis=1)
    return [piece.reshape(draws, *a.shape[1:]) for piece, a in zip(pieces, arrays, strict=True)]


class GlobalDraws:
    """The resampled balanced-global values, gathered block by block."""

    def __init__(self, rule: Rule) -> None:
        self._rule = rule
        self._shares: Grid | float = 0.0
        self._weight: Grid | float = 0.0

    def add(self, means: Means) -> None:
        shares, weights = means.weighted(self._rule)
        self._shares += shares.sum(axis=1)
        self._weight += weights.sum(axis=0)

    def values(self) -> Grid:
        """(draw, column)"""
        return self._rule.combine(np.divide(self._shares, self._weight))


def percentiles(draws: Grid, shares: Grid) -> Grid:
    """Linearly interpolated quantiles over the first axis, of the draws that have a value.

    ``np.nanquantile`` gives the same, through a Python loop over the other axes.
    """
    ordered = np.sort(np.where(np.isfinite(draws), draws, np.nan), axis=0)
    last = np.maximum(np.isfinite(draws).sum(axis=0) - 1, 0)
    position = np.multiply.outer(shares, last)
    below, above = (
        np.take_along_axis(ordered, side(position).astype(np.intp), axis=0)
        for side in (np.floor, np.ceil)
    )
    return below + (above - below) * (position % 1)
