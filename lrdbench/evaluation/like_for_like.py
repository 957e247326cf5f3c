"""Failing must not win a rank, so estimators are compared only on series that both have."""

import numpy as np

from lrdbench.evaluation.summaries import sum_by
from lrdbench.evaluation.terms import Grid, Positions

# Estimators whose shares of failed series differ by no more than this are equally reliable.
TOLERATED_FAILURES = 0.01 + 1e-9


def failed_shares(answered: Grid, stratum: Positions) -> Grid:
    """Of the records that any column answers, the share that each does not, as a mean of strata."""
    possible = sum_by(stratum, answered.max(axis=1, keepdims=True, initial=False))
    scored = possible[:, 0] > 0
    return (1 - sum_by(stratum, answered)[scored] / possible[scored]).sum(0) / max(scored.sum(), 1)


def tiers(failed: Grid) -> Positions:
    """0 for the most reliable columns, 1 for the most reliable of the rest, and so on."""
    tier = np.zeros(failed.size, np.intp)
    rest = np.ones(failed.size, bool)
    while rest.any():
        rest &= failed > failed[rest].min() + TOLERATED_FAILURES
        tier += rest
    return tier


def shared_within(tier: Positions, answered: Grid) -> Grid:
    """For each column, the records that every column of its tier answers."""
    shared = np.zeros(answered.shape, bool)
    for each in np.unique(tier):
        shared[:, tier == each] = answered[:, tier == each].all(axis=1, keepdims=True)
    return shared
