"""How often hypothesis tests reject: their size under the null, and their power elsewhere."""

from dataclasses import replace
from functools import partial

import numpy as np

from lrdbench.core.estimands import Role
from lrdbench.core.metric_traits import Topic
from lrdbench.evaluation.fits import Fits
from lrdbench.evaluation.hypotheses import matching_nulls, null_holds
from lrdbench.evaluation.registry import SYNTHETIC, metric
from lrdbench.evaluation.terms import Grid, Resample, Rule, Terms, distance

rejection_metric = partial(
    metric, topic=Topic.TESTS, roles=(Role.P_VALUE,), unit="1", has_record_rows=False
)
derived_metric = partial(
    rejection_metric,
    modes=SYNTHETIC,
    requires_truth=True,
    needs=("rejection_rate",),
    derived_from="rejection_rate",
    automatic=True,
)


@rejection_metric(
    "rejection_rate",
    symbol="Rej",
    order=4,
    per_level=True,
    level_key="alpha",
    ideal="level",
    loss_words="penalised miss rate",
    loss_note=(
        "Tests are ranked by their penalised miss rate, 1 - power * alpha / size, in which a size "
        "below alpha counts as alpha; without alternatives, by the distance of size from alpha."
    ),
)
def rejection_rate(fits: Fits, level: float, *, shifts_mean: dict[str, bool] = {}) -> Terms:  # noqa: B006
    """The share of a test's valid fits whose p-value is at most `alpha`, which may be a list.

    Each alpha is a row's `nominal`. Listing this metric also gives `empirical_size`,
    `empirical_power` and `size_adjusted_power`. Its own global row mixes size with power, so a
    leaderboard does not use it: it ranks by 1 - power * alpha / size, where a stratum's size
    counts as at least alpha, and so rejecting too often gains nothing.

    - `shifts_mean`: for tests whose null is `long_memory`, the names of your own generators and
      operators, each with whether it adds level shifts or a trend.
    """
    rejected, holds = _rejected(fits, level), null_holds(fits)[fits.stratum]
    parts = {"rejected": rejected, "null": holds == 1, "alternative": holds == 0}

    def by_hypothesis(means: Grid) -> Grid:
        rate, null, alternative = means
        at_least_alpha = np.where(rate.real > level, rate, level)
        of_nulls = null * np.array([at_least_alpha, distance(rate, level), np.ones_like(rate)])
        return np.array([rate * alternative, alternative, *of_nulls])

    def penalised_misses(sums: Grid) -> Grid:
        powers, alternatives, sizes, size_errors, nulls = sums
        misses = 1 - powers / alternatives * level / (sizes / nulls)
        return np.where(alternatives.real > 0, misses, size_errors / nulls)

    loss = Rule(transform=by_hypothesis, combine=penalised_misses)
    return Terms(rejected, parts=parts, loss=loss)


@derived_metric("empirical_size", symbol="Size", words="size", order=1, ideal="level")
def empirical_size(fits: Fits, level: float) -> Terms:
    """`rejection_rate` in the strata where the test's null hypothesis is true.

    A leaderboard uses the mean over those strata of its distance from alpha.
    """
    loss = Rule(transform=partial(distance, target=level))
    return Terms(_rejected(fits, level), null_holds(fits)[fits.stratum] == 1, loss=loss)


@derived_metric(
    "empirical_power", symbol="Power", words="power", order=2, maximise=True, can_rank=False
)
def empirical_power(fits: Fits, level: float) -> Terms:
    """`rejection_rate` in the strata where the test's null hypothesis is false.

    It cannot rank tests, since one that always rejects would win. Rank on `rejection_rate` or on
    `size_adjusted_power`.
    """
    return Terms(_rejected(fits, level), null_holds(fits)[fits.stratum] == 0)


@derived_metric(
    "size_adjusted_power", symbol="AdjPower", words="size-adjusted power", order=3, maximise=True
)
def size_adjusted_power(fits: Fits, level: float) -> Terms:
    """Power when the critical value comes from a matching null stratum, so that size is alpha.

    A p-value rejects if, among itself and the R of the null stratum, it is in the lowest
    alpha (R + 1); ties and fractions share the rejection. That needs R of at least 1 / alpha - 1.
    `mcse` includes the error of the critical value.
    """
    reference = np.column_stack([matching_nulls(fits, own) for own in null_holds(fits).T])
    return replace(
        Terms(fits.point, (reference >= 0)[fits.stratum]),
        rule=Rule(within="critical_value_from_null_stratum"),
        statistics=[partial(_adjusted_power, column, level) for column in fits.point.T],
        reference=reference,
        answered=fits.valid,
    )


def _rejected(fits: Fits, alpha: float) -> Grid:
    return np.where(fits.valid, fits.point <= alpha, np.nan)


def _adjusted_power(p_values: Grid, alpha: float, own: Resample, null: Resample | None) -> Grid:
    known = null and null.where(np.isfinite(p_values[null.records]))
    if known is None or alpha * (len(known.records) + 1) < 1 - 1e-9:
        return np.full(len(own.weights), np.nan)
    order = np.argsort(p_values[known.records])
    ordered = p_values[known.records][order]
    counts = np.pad(known.weights[:, order].cumsum(axis=1), ((0, 0), (1, 0)))
    below, at_most = (
        counts[:, np.searchsorted(ordered, p_values[own.records], side)]
        for side in ("left", "right")
    )
    rejected = ((alpha * (counts[:, -1:] + 1) - below) / (at_most - below + 1)).clip(0, 1)
    return (own.weights * rejected).sum(axis=1) / own.weights.sum(axis=1)
