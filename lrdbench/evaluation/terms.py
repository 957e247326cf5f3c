"""What a metric returns: a term for each record, and the rule that summarises them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

# Unless stated, a row a record and a column an estimator.
Grid = NDArray[Any]
Positions = NDArray[np.intp]


@dataclass(frozen=True, kw_only=True)
class Rule:
    """A stratum's value is ``combine(transform(means))``, with a mean for each part.

    A balanced-global row averages over strata between the two steps. Both functions are
    differentiated by a complex step, so they must accept complex numbers.
    """

    transform: Callable[[Grid], Grid] = lambda means: means
    combine: Callable[[Grid], Grid] = lambda parts: parts[0]
    # Weights strata by their number of records, and gives the global row only.
    pooled: bool = False
    # The ``aggregation`` of stratum rows and of the global row.
    within: str = "mean_within_stratum"
    across: str = "mean_over_strata"
    # Columns of the aggregate table that show the mean of each part.
    part_means: tuple[str, ...] = ()


def distance(x: Grid, target: float) -> Grid:
    """``abs(x - target)``, in the form that a complex step can differentiate."""
    return np.where(x.real < target, target - x, x - target)


@dataclass(frozen=True)
class Terms:
    # NaN is a null row, which is counted as missing.
    values: Grid
    # False where there is no row at all. Broadcast against ``values``, as the masks below are.
    present: Grid | bool = True
    # ``missing_reason`` -> where it holds. A null row gets the first that does.
    reasons: Mapping[str, Grid | bool] = field(default_factory=dict)
    # The ``estimator_name`` of each column; the enrolled estimators if None.
    names: Sequence[str] | None = None
    rule: Rule = field(default_factory=Rule)
    # What is averaged in place of ``values``. Unless pooled, these are per-record columns too.
    parts: Mapping[str, Grid] = field(default_factory=dict)
    # What a leaderboard minimises, where the metric's own value would mislead.
    loss: Rule | None = None
    # The record that each record is compared with; -1 for none.
    partner: Positions | None = None
    # More columns for the global row, with an entry for each name.
    totals: Mapping[str, Grid] = field(default_factory=dict)


def where_defined(values: Grid, partner: Positions | None = None) -> Terms:
    """For metrics that give no row, instead of a null one, where they cannot be computed."""
    return Terms(values, np.isfinite(values), partner=partner)


def of_partner(values: Grid, partner: Positions) -> Grid:
    """The row of each record's partner; NaN where it has none."""
    return np.where(partner[:, None] >= 0, values[partner], np.nan)


def error_ratio(error: Grid, reference: Grid) -> Grid:
    """NaN where the reference error is too near zero to divide by."""
    return np.where(reference < 1e-12, np.nan, error / reference)
