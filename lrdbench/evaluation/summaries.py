"""From terms to stratum and balanced-global values, with their Monte Carlo errors.

Every value is a smooth function of stratum means, so one delta method serves all metrics.
Arrays of means have the parts on their first axis and the strata on their second.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from lrdbench.evaluation.terms import Grid, Positions, Rule

_STEP = 1e-100


@dataclass(frozen=True)
class Sample:
    # (part, record, column), zero where not counted.
    parts: Grid
    counted: Grid
    rule: Rule


def sum_by(group: Positions, values: Grid) -> Grid:
    """Add up the rows of each group. No column's sum depends on which others there are."""
    groups, width = group.max() + 1, values.shape[1]
    cell = (group[:, None] * width + np.arange(width)).ravel()
    return np.bincount(cell, values.ravel(), groups * width).reshape(groups, width)


@dataclass(frozen=True)
class Means:
    """The mean of each part in each stratum, and how many terms it has. NaN with none."""

    parts: Grid
    counts: Grid

    @classmethod
    def of(cls, sample: Sample, stratum: Positions) -> "Means":
        counts = sum_by(stratum, sample.counted)
        return cls(np.array([sum_by(stratum, part) for part in sample.parts]) / counts, counts)

    def by_stratum(self, rule: Rule) -> Grid:
        return _finite(rule.combine(rule.transform(self.parts)))

    def weighted(self, rule: Rule) -> tuple[Grid, Grid]:
        """What each stratum adds to the global row, and its weight there."""
        transformed = rule.transform(self.parts)
        available = np.isfinite(transformed).all(axis=0)
        weights = np.where(available, self.counts if rule.pooled else 1.0, 0.0)
        return np.where(available, transformed, 0) * weights, weights

    def averaged(self, rule: Rule) -> Grid:
        shares, weights = self.weighted(rule)
        # In order, not pairwise, so that a column's last digit does not depend on the others.
        return shares.cumsum(axis=1)[:, -1] / weights.sum(axis=0)

    def overall(self, rule: Rule) -> Grid:
        return _finite(rule.combine(self.averaged(rule)))


def monte_carlo_errors(
    sample: Sample, means: Means, stratum: Positions, unit: Positions
) -> tuple[Grid, Grid]:
    """Standard errors of the stratum values and of the global ones.

    The global error adds up the influence of a unit's copies before squaring it. It is unknown
    if a stratum that it includes has only one term.
    """
    rule, counts = sample.rule, means.counts
    if counts.max(initial=0) < 2:
        return np.full(counts.shape, np.nan), np.full(counts.shape[1], np.nan)
    residuals = sample.parts - means.parts[:, stratum]
    slopes = rule.transform(means.parts + 1j * _STEP).imag / _STEP / np.sqrt(counts * (counts - 1))

    def influence(gradient: Grid, counted: Grid) -> Grid:
        return np.where(counted, ((gradient * slopes)[:, stratum] * residuals).sum(axis=0), 0)

    own = influence(_gradient(rule.combine, rule.transform(means.parts)), sample.counted)
    within = np.sqrt(sum_by(stratum, own**2))
    weights = means.weighted(rule)[1]
    gradient = _gradient(rule.combine, means.averaged(rule))[:, None] * weights / weights.sum(0)
    shared = influence(gradient, sample.counted & (weights > 0)[stratum])
    across = np.sqrt((sum_by(unit, shared) ** 2).sum(axis=0))
    return (
        np.where(np.isnan(means.by_stratum(rule)), np.nan, _finite(within)),
        np.where(np.isnan(means.overall(rule)), np.nan, _finite(across)),
    )


def _gradient(function: Callable[[Grid], Grid], parts: Grid) -> Grid:
    """By complex step, which is exact to rounding and needs no second formula."""
    steps = 1j * _STEP * np.eye(len(parts)).reshape(len(parts), -1, *[1] * (parts.ndim - 1))
    return np.array([function(parts + step).imag / _STEP for step in steps])


def _finite(values: Grid) -> Grid:
    return np.where(np.isfinite(values), values, np.nan)
