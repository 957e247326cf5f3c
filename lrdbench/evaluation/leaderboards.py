"""Weighted-rank leaderboards, and how far each rank could move with other replicates."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from lrdbench.core.errors import InputError
from lrdbench.core.estimands import convert_spread
from lrdbench.core.results import Evidence
from lrdbench.evaluation.fits import Fits
from lrdbench.evaluation.like_for_like import failed_shares, shared_within, tiers
from lrdbench.evaluation.measurement import Measurement, measure, request_for
from lrdbench.evaluation.resampling import GlobalDraws, Resampler
from lrdbench.evaluation.summaries import Means, Sample
from lrdbench.evaluation.tables import TEXT, Coded, LongTable
from lrdbench.evaluation.terms import Grid
from lrdbench.manifest.outline import StudyDescription
from lrdbench.manifest.settings import Leaderboard

RANK_RESAMPLES = 1000
# Values that agree to this many decimals tie: 0.94 and 0.96 are equally far from 0.95.
_DECIMALS = 12
_COLUMNS = {
    "leaderboard": TEXT,
    "estimator_name": TEXT,
    "rank": np.int64,
    "score": np.float64,
    "rank_low": "Int64",
    "rank_high": "Int64",
    "share_first": np.float64,
}


@dataclass(frozen=True)
class _Component:
    """One metric for each estimator, averaged over its levels."""

    value: Grid
    # Lower is better. Row 0 is the data; the other rows, if any, are resamples.
    loss: Grid
    # The share of series without a value.
    failed: Grid


def rank(evidence: Evidence, manifest: StudyDescription) -> pd.DataFrame:
    """The manifest's leaderboards, one after another."""
    return _table(Fits(evidence, manifest), manifest.settings.leaderboards)


def rank_by(evidence: Evidence, manifest: StudyDescription, board: Leaderboard) -> pd.DataFrame:
    """One leaderboard, which need not be in the manifest."""
    return _table(Fits(evidence, manifest), [board])


def board_names(boards: Sequence[Leaderboard]) -> list[str]:
    """The ``leaderboard`` column: a board without a name is called after its position."""
    return [board.name or f"leaderboard_{number}" for number, board in enumerate(boards, 1)]


@np.errstate(all="ignore")
def _table(fits: Fits, boards: Sequence[Leaderboard]) -> pd.DataFrame:
    labels = list(dict.fromkeys(label for board in boards for label in board.component_metrics))
    components = _components(fits, labels) if labels else {}
    table = LongTable(
        _COLUMNS
        | {
            f"{kind}__{label}": np.float64
            for kind in ("metric", "loss", "rank")
            for label in labels
        }
        | {"target_estimand": TEXT, "tied": np.bool_, "share_outright": np.float64}
        | {f"failed__{label}": np.float64 for label in labels}
    )
    for name, board in zip(board_names(boards), boards, strict=True):
        own = {label: components[label] for label in board.component_metrics}
        ranks = {label: _component_ranks(component) for label, component in own.items()}
        score, places = _places(board, ranks)
        numbers = {"rank": places[0], "score": score[0], **_stability(score, places)}
        numbers["tied"] = pd.Series(score[0]).duplicated(keep=False).to_numpy()
        for label, component in own.items():
            numbers[f"metric__{label}"] = component.value
            numbers[f"loss__{label}"] = component.loss[0]
            numbers[f"failed__{label}"] = component.failed
            numbers[f"rank__{label}"] = ranks[label][0]
        order = np.lexsort((fits.names, places[0]))
        table.add(
            order.size,
            leaderboard=name,
            estimator_name=Coded(fits.names, order),
            target_estimand=Coded([estimand.value for estimand in fits.estimands], order),
            **{column: vector[order] for column, vector in numbers.items()},
        )
    return table.frame()


def _components(fits: Fits, labels: Sequence[str]) -> dict[str, _Component]:
    measurements = [m for label in labels for m in measure(fits, request_for(label, fits.manifest))]
    for measurement in measurements:
        if not measurement.metric.can_rank:
            raise InputError(f"{measurement.label} cannot rank estimators")
    levels: dict[str, list[Grid]] = {label: [] for label in labels}
    values, failed, samples = zip(
        *(_like_for_like(each, fits) for each in measurements), strict=True
    )
    resampled = _resample(fits, samples)
    for each, value, own, sample, draws in zip(
        measurements, values, failed, samples, resampled, strict=True
    ):
        loss = np.vstack([Means.of(sample, fits).overall(sample.rule), draws])
        if each.metric.scaled:  # an error in beta is twice the same error in H
            loss /= [convert_spread(1.0, e.common_scale, e) for e in fits.estimands]
        if request_for(each.label, fits.manifest).lacks_direction(value):
            loss[:] = np.nan
        rows = pd.DataFrame(np.vstack([value, own, loss]), columns=list(each.names))
        levels[each.label].append(rows.reindex(columns=fits.names).to_numpy())
    averages = {
        label: np.nansum(rows, axis=0) / np.isfinite(rows).sum(axis=0)
        for label, rows in levels.items()
    }
    return {label: _Component(rows[0], rows[2:], rows[1]) for label, rows in averages.items()}


def _like_for_like(measurement: Measurement, fits: Fits) -> tuple[Grid, Grid, Sample]:
    """The global value, the share of failures, and the sample that the loss is taken on."""
    means, rule = Means.of(measurement.sample, fits), measurement.terms.rule
    answered = measurement.answered
    if measurement.terms.failures:  # a user's metric may itself fail in a stratum
        answered = answered & np.isfinite(means.by_stratum(rule))[fits.stratum]
    failed = failed_shares(answered, fits.stratum)
    sample = measurement.sample.only(shared_within(tiers(failed), answered))
    failed = np.where(measurement.present.any(axis=0), failed, np.nan)
    return means.overall(rule), failed, replace(sample, rule=measurement.loss)


def _resample(fits: Fits, samples: Sequence[Sample]) -> list[Grid]:
    """(draw, column) for each; no draws if a stratum has one unit, since its error is unknown."""
    if np.bincount(fits.stratum).min() < 2:
        return [np.empty((0, sample.counted.shape[1])) for sample in samples]
    totals = [GlobalDraws(sample.rule) for sample in samples]
    draws = min(sample.draws(RANK_RESAMPLES) for sample in samples)
    for strata, resampled in Resampler(fits).means(samples, draws):
        for total, means in zip(totals, resampled, strict=True):
            total.add(strata, means)
    return [total.values() for total in totals]


def _component_ranks(component: _Component) -> Grid:
    """By tier, then by loss. Ties share their mean rank, and a missing value comes after all."""
    loss, size = component.loss.round(_DECIMALS), component.loss.shape[1]
    order = pd.DataFrame(loss).rank(axis=1) + size * tiers(np.nan_to_num(component.failed, nan=1))
    return order.rank(axis=1).fillna(size + 1).to_numpy()


def _places(board: Leaderboard, ranks: dict[str, Grid]) -> tuple[Grid, Grid]:
    score = np.round(sum(board.weights[label] * ranks[label] for label in ranks), _DECIMALS)
    order = _competition_ranks(score)
    if board.tie_break_rule != "none":
        tie_break = ranks.get(board.tie_break_rule, ranks[board.component_metrics[0]])
        order = _competition_ranks(order * (score.shape[1] + 2) + tie_break)
    return score, order


def _competition_ranks(values: Grid) -> Grid:
    return pd.DataFrame(values).rank(axis=1, method="min").to_numpy(np.int64)


def _stability(score: Grid, places: Grid) -> dict[str, Grid]:
    """The central 95% of resampled ranks, widened to hold the observed one, and first places.

    A tie-break is no evidence that one estimator is better, so equal scores share their places.
    """
    if len(places) == 1:
        return {}
    best, worst = _competition_ranks(score), _last_place_of_equals(score, places)
    first = best[1:] == 1
    winners = first.sum(axis=1, keepdims=True)
    return {
        "rank_low": np.minimum(np.quantile(best[1:], 0.025, axis=0, method="lower"), best[0]),
        "rank_high": np.maximum(np.quantile(worst[1:], 0.975, axis=0, method="higher"), worst[0]),
        "share_first": (first / winners).mean(axis=0),
        "share_outright": (first & (winners == 1)).mean(axis=0),
    }


def _last_place_of_equals(score: Grid, places: Grid) -> Grid:
    last = pd.DataFrame(score).rank(axis=1, method="max").to_numpy(np.int64) - 1
    return np.take_along_axis(np.sort(places, axis=1), last, axis=1)
