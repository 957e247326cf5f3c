"""Resampling replicates within strata. Estimators and the copies of a series stay together."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from lrdbench.core.identity import derive_seed
from lrdbench.evaluation.fits import Fits
from lrdbench.evaluation.summaries import Means, Sample
from lrdbench.evaluation.terms import Grid, Positions, Resample, Rule

_WEIGHTS_AT_ONCE = 2**18


@dataclass(frozen=True)
class _Block:
    """The strata that are made from one source, and so have the same units."""

    strata: Positions
    # (unit, stratum)
    records: Positions
    # Derived from the source, so that a block's resamples do not depend on the other blocks.
    seed: int

    def resamples(self, stratum: int, draws: int, step: int) -> Iterator[Resample]:
        records = self.records[:, np.searchsorted(self.strata, stratum)]
        for weights in _weights(len(records), draws, self.seed, step):
            yield Resample(records, weights)


class Resampler:
    """Gives every sample the same resamples. Strata with one unit are left out."""

    def __init__(self, fits: Fits) -> None:
        self._blocks = list(_blocks(fits))
        self._block_of = {stratum: block for block in self._blocks for stratum in block.strata}

    def means(
        self, samples: Sequence[Sample], draws: int
    ) -> Iterator[tuple[Positions, list[Means]]]:
        """Some strata at a time, and for each sample their (part, stratum, draw, column)."""
        for block in self._blocks:
            averaged = iter(_means(block, [s for s in samples if not s.statistics], draws))
            each = [
                self._statistics(block, sample, draws) if sample.statistics else next(averaged)
                for sample in samples
            ]
            yield block.strata, each

    def _statistics(self, block: _Block, sample: Sample, draws: int) -> Means:
        strata, step = [], max(1, _WEIGHTS_AT_ONCE // len(block.records))
        for stratum in block.strata:
            needed = [s for s in (stratum, *sample.references(stratum)) if s in self._block_of]
            streams = [self._block_of[s].resamples(s, draws, step) for s in needed]
            pieces = [
                sample.summarise(stratum, dict(zip(needed, resamples, strict=True)))
                for resamples in zip(*streams, strict=True)
            ]
            strata.append(np.concatenate(pieces, axis=1))
        stacked = np.stack(strata, axis=1)
        return Means(stacked[:-1], stacked[-1])


def resampling_seed(fits: Fits) -> int:
    seed = fits.manifest.settings.uncertainty.seed
    return fits.manifest.global_seed if seed is None else seed


def _blocks(fits: Fits) -> Iterator[_Block]:
    by_first_unit: dict[int, list[int]] = {}
    for stratum, records in enumerate(fits.members):
        if len(records) > 1:
            by_first_unit.setdefault(fits.unit[records[0]], []).append(stratum)
    for strata in by_first_unit.values():
        source = fits.manifest.cells[strata[0]].source
        yield _Block(
            np.array(strata),
            np.column_stack([fits.members[stratum] for stratum in strata]),
            derive_seed(resampling_seed(fits), "replicates", source.identity),
        )


def _means(block: _Block, samples: Sequence[Sample], draws: int) -> list[Means]:
    if not samples:
        return []
    stacked = [
        np.concatenate([sample.parts[:, block.records], sample.counted[None, block.records]])
        for sample in samples
    ]
    by_unit = [np.moveaxis(stack, 1, 0) for stack in stacked]
    sums = [s.transpose(1, 2, 0, 3) for s in resampled_sums(by_unit, draws, block.seed)]
    return [Means(total[:-1] / total[-1], total[-1]) for total in sums]


def _weights(size: int, draws: int, seed: int, step: int) -> Iterator[Grid]:
    """How often each unit is drawn, ``step`` draws at a time, which does not affect them."""
    rng = np.random.default_rng(seed)
    for start in range(0, draws, step):
        count = min(step, draws - start)
        picks = rng.integers(size, size=(count, size)) + size * np.arange(count)[:, None]
        yield np.bincount(picks.ravel(), minlength=picks.size).reshape(picks.shape)


def resampled_sums(arrays: Sequence[Grid], draws: int, seed: int) -> list[Grid]:
    """Sums over the first axis, resampled with replacement: that axis becomes one of draws."""
    size = len(arrays[0])
    flat = np.concatenate([array.reshape(size, -1) for array in arrays], axis=1)
    weights = _weights(size, draws, seed, step=max(1, _WEIGHTS_AT_ONCE // size))
    sums = np.concatenate([some.astype(np.float64) @ flat for some in weights])
    pieces = np.split(sums, np.cumsum([array[0].size for array in arrays])[:-1], axis=1)
    return [piece.reshape(draws, *a.shape[1:]) for piece, a in zip(pieces, arrays, strict=True)]


class GlobalDraws:
    """The resampled global values, gathered some strata at a time."""

    def __init__(self, rule: Rule) -> None:
        self._rule = rule
        self._sums: dict[int, tuple[Grid, Grid]] = {}

    def add(self, strata: Positions, means: Means) -> None:
        shares, weights = means.weighted(self._rule)
        for group, own in self._rule.groups(strata):
            share, weight = self._sums.get(group, (0.0, 0.0))
            self._sums[group] = share + shares[:, own].sum(axis=1), weight + weights[own].sum(0)

    def values(self) -> Grid:
        """(draw, column)"""
        averages = [shares / weight for shares, weight in self._sums.values()]
        return self._rule.combine(np.fmax.reduce(averages))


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
