"""From terms (what each record contributes) to stratum and balanced-global values.

Arrays of means have the parts on their first axis and the strata on their second.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from lrdbench.evaluation.fits import Fits
from lrdbench.evaluation.terms import Grid, Positions, Resample, Rule, Statistic


@dataclass(frozen=True)
class Sample:
    # (part, record, column), zero where not counted.
    parts: Grid
    counted: Grid
    rule: Rule
    # (part, column): what is computed in each stratum in place of the mean, if anything.
    statistics: Sequence[Sequence[Statistic]] = ()
    # As in `Terms`, but (part, stratum, column).
    reference: Positions | None = None
    most_draws: int | None = None

    def draws(self, wanted: int) -> int:
        return min(wanted, self.most_draws or wanted)

    def references(self, stratum: int) -> list[int]:
        """The other strata that the statistics of this one need."""
        others = [] if self.reference is None else np.unique(self.reference[:, stratum]).tolist()
        return [other for other in others if other >= 0]

    def summarise(self, stratum: int, resamples: Mapping[int, Resample]) -> Grid:
        """(part, draw, column): the statistics of one stratum, and then the counts as a part."""
        resample = resamples[stratum]
        counted = self.counted[resample.records]
        found = np.full((len(self.statistics) + 1, len(resample.weights), counted.shape[1]), np.nan)
        # Differences name an estimator many times, mostly on the same records.
        known: dict[tuple[Statistic, bytes], Grid] = {}
        for column, mask in enumerate(counted.T):
            own = resample.where(mask)
            counts = found[-1, :, column] = own.weights.sum(axis=1)
            for part, statistics in enumerate(self.statistics if mask.any() else ()):
                key = statistics[column], mask.tobytes()
                if key not in known:
                    other = -1 if self.reference is None else self.reference[part, stratum, column]
                    values = statistics[column](own, resamples.get(other))
                    known[key] = np.where(counts > 0, values, np.nan)
                found[part, :, column] = known[key]
        return found

    def only(self, kept: Grid) -> "Sample":
        """Without the other terms, which are by (record, column)."""
        return replace(self, parts=self.parts * kept, counted=self.counted & kept)

    def differences(self, left: Positions, right: Positions) -> "Sample":
        """Columns ``left`` minus columns ``right``, each pair on the records where both count."""

        def sides(array: Grid) -> Grid:
            return np.concatenate([array[:, :, left], array[:, :, right]])

        both = self.counted[:, left] & self.counted[:, right]
        parts = sides(self.parts)
        parts *= both
        statistics = [[row[at] for at in side] for side in (left, right) for row in self.statistics]
        reference = None if self.reference is None else sides(self.reference)
        return Sample(
            parts, both, self.rule.of_difference(), statistics, reference, self.most_draws
        )


def sum_by(group: Positions, values: Grid) -> Grid:
    """Add up the rows of each group. No column's sum depends on which others there are."""
    groups, width = group.max() + 1, values.shape[1]
    cell = (group[:, None] * width + np.arange(width)).ravel()
    return np.bincount(cell, values.ravel(), groups * width).reshape(groups, width)


def squared_deviations(values: Grid, group: Positions) -> Grid:
    """Terms whose mean in a group is its sample variance. NaN is left out, and stays NaN."""
    counts = sum_by(group, np.isfinite(values))
    centres = sum_by(group, np.where(np.isfinite(values), values, 0)) / counts
    return (values - centres[group]) ** 2 * (counts / (counts - 1))[group]


@dataclass(frozen=True)
class Means:
    """The mean or statistic of each part in each stratum, and its count of terms. NaN with none."""

    parts: Grid
    counts: Grid

    @classmethod
    def of(cls, sample: Sample, fits: Fits) -> "Means":
        counts = sum_by(fits.stratum, sample.counted)
        if not sample.statistics:
            sums = np.array([sum_by(fits.stratum, part) for part in sample.parts])
            return cls(sums / counts, counts)
        observed = dict(enumerate(map(Resample.observed, fits.members)))
        found = [sample.summarise(stratum, observed)[:-1] for stratum in observed]
        return cls(np.concatenate(found, axis=1), counts)

    def by_stratum(self, rule: Rule) -> Grid:
        return finite(rule.combine(rule.transform(self.parts)))

    def weighted(self, rule: Rule) -> tuple[Grid, Grid]:
        """What each stratum adds to the global row, and its weight there."""
        transformed = rule.transform(self.parts)
        available = np.isfinite(transformed).all(axis=0)
        weights = np.where(available, self.counts if rule.pooled else 1.0, 0.0)
        return np.where(available, transformed, 0) * weights, weights

    def averaged(self, rule: Rule) -> Grid:
        shares, weights = self.weighted(rule)
        # Summed in order, not pairwise, so that a column's rounding does not depend on the others.
        averages = [
            shares[:, own].cumsum(axis=1)[:, -1] / weights[own].sum(axis=0)
            for _, own in rule.groups(np.arange(len(weights)))
        ]
        return np.fmax.reduce(averages)

    def overall(self, rule: Rule) -> Grid:
        return finite(rule.combine(self.averaged(rule)))


def finite(values: Grid) -> Grid:
    return np.where(np.isfinite(values), values, np.nan)
