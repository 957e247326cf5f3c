"""What a metric returns: a term for each record, and the rule that summarises them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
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
    # Each stratum's group. The global row, the only one, takes the largest of the groups' averages.
    worst_of: Positions | None = None
    # The ``aggregation`` of stratum rows and of the global row.
    within: str = "mean_within_stratum"
    across: str = "mean_over_strata"
    # Columns of the aggregate table that show the mean of each part.
    part_means: tuple[str, ...] = ()

    @property
    def has_stratum_rows(self) -> bool:
        return not self.pooled and self.worst_of is None

    def of_difference(self) -> "Rule":
        """For two sets of parts, one after the other: the first's value minus the second's."""
        return replace(
            self,
            transform=lambda x: np.concatenate([self.transform(half) for half in np.split(x, 2)]),
            combine=lambda x: np.subtract(*(self.combine(half) for half in np.split(x, 2))),
        )

    def groups(self, strata: Positions) -> Iterator[tuple[int, Grid | slice]]:
        """Each group that is averaged on its own, and which of these strata are in it."""
        if self.worst_of is None:
            yield 0, slice(None)
        else:
            own = self.worst_of[strata]
            yield from ((group, own == group) for group in np.unique(own))


@dataclass(frozen=True)
class Resample:
    """Records of one stratum, and how often each is in each draw: (draw, record)."""

    records: Positions
    weights: Grid
    is_observed: bool = False

    @classmethod
    def observed(cls, records: Positions) -> "Resample":
        """The stratum as it is: one draw, with every record once."""
        return cls(records, np.ones((1, len(records)), np.intp), is_observed=True)

    def where(self, kept: Grid) -> "Resample":
        if kept.all():
            return self
        return replace(self, records=self.records[kept], weights=self.weights[:, kept])

    def order_statistics(self, values: Grid, *ranks: Grid) -> list[Grid]:
        """In each draw, the value that has ``rank`` others before it. ``values`` is by record."""
        own = values[self.records]
        order = np.argsort(own)
        seen = self.weights[:, order].cumsum(axis=1)
        return [own[order[(seen > rank[:, None]).argmax(axis=1)]] for rank in ranks]


# One estimator's value in each draw, from a stratum's records and from its reference stratum's.
Statistic = Callable[[Resample, Resample | None], Grid]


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
    # Where a fit counts as having succeeded, for a ranking; by default, where its row has a value.
    answered: Grid | None = None
    # The record that each record is compared with; -1 for none.
    partner: Positions | None = None
    # More columns for the global row, with an entry for each name.
    totals: Mapping[str, Grid] = field(default_factory=dict)
    # For a summary that is not a function of means: one per column, in place of the mean. It
    # gets the records whose row is not null, and its errors come from resampling them.
    statistics: Sequence[Statistic] = ()
    # (stratum, column): another stratum whose records the statistics need too; -1 for none.
    reference: Positions | None = None
    # Caps the resamples behind errors and ranks, where the statistics are slow.
    most_draws: int | None = None
    # (stratum, column) -> why it has no value. The statistics fill it in as they are computed.
    failures: Mapping[tuple[int, int], str] = field(default_factory=dict)


def where_defined(values: Grid, partner: Positions | None = None) -> Terms:
    """For metrics that give no row, instead of a null one, where they cannot be computed."""
    return Terms(values, np.isfinite(values), partner=partner)


def of_partner(values: Grid, partner: Positions) -> Grid:
    """The row of each record's partner; NaN where it has none."""
    return np.where(partner[:, None] >= 0, values[partner], np.nan)


def error_ratio(error: Grid, reference: Grid) -> Grid:
    """NaN where the reference error is too near zero to divide by."""
    return np.where(reference < 1e-12, np.nan, error / reference)
