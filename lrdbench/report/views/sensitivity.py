"""What a study says of estimators' settings: how far they move estimates, and which are best."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from lrdbench.core.estimands import Role
from lrdbench.core.parameters import plain
from lrdbench.core.phrases import count, listing
from lrdbench.evaluation.measurement import metric_of
from lrdbench.evaluation.monte_carlo import FEWEST_REPLICATES
from lrdbench.manifest.outline import EstimatorOutline
from lrdbench.report.blocks import Paragraph
from lrdbench.report.views.counts import over_strata
from lrdbench.report.views.ranking import (
    Contest,
    contenders,
    rank_among,
)
from lrdbench.report.views.rejections import ADJUSTED, main_alpha, oversized_tests
from lrdbench.report.views.study import Study, lags
from lrdbench.report.wording import (
    DRIFTS,
    ERRORS,
    SENSITIVITY,
    base_metric,
    level,
    metric_words,
    nearest_95,
    number,
    percent,
    with_error,
)

# Estimators whose best values are spelt out in the summary.
_MOST = 8


@dataclass(frozen=True)
class Sweep:
    """One estimator, or one variant of it, at every point of its grid."""

    name: str
    members: list[EstimatorOutline]

    @property
    def keys(self) -> list[str]:
        """The parameters that vary."""
        first = self.members[0].grid
        return [key for key in first if any(m.grid[key] != first[key] for m in self.members)]

    def setting(self, name: str) -> str:
        grid = next(member.grid for member in self.members if member.name == name)
        return ", ".join(f"{key} = {plain(grid[key])}" for key in self.keys)


def sweeps(study: Study) -> list[Sweep]:
    found = defaultdict(list)
    for each in study.outline.estimators:
        if each.grid:
            found[each.name_without(each.grid)].append(each)
    return [Sweep(name, members) for name, members in found.items() if len(members) > 1]


def sensitivity(study: Study, ranked: list[Contest]) -> Iterator[Paragraph]:
    swept = sweeps(study)
    if swept or study.has(*SENSITIVITY):
        yield from _spread(study, swept)
    for sweep in swept[:_MOST]:
        yield from _best(study, sweep, ranked)
    if more := swept[_MOST:]:
        yield Paragraph(f"The tables below have the other {count(len(more), 'grid')}.")


def _spread(study: Study, swept: list[Sweep]) -> Iterator[Paragraph]:
    keys = dict.fromkeys(key for sweep in swept for key in sweep.keys)
    subject = listing(keys) or "the settings of estimators"
    lead = f"This study is about sensitivity to {subject}."
    if study.has(*SENSITIVITY):
        metric = (study.among("max_variant_drift") or study.among(*SENSITIVITY))[0]
        rows = study.overall(metric).sort_values("value", ascending=False)
        each = [f"{with_error(r.value, r.mcse)} for {r.estimator}" for r in rows.itertuples()]
        what = "range" if metric.startswith("max") else "standard deviation"
        measure = f"mean {what}"
    else:
        ranges = {sweep.name: _median_range(study, sweep) for sweep in swept}
        known = pd.Series(ranges).dropna().sort_values(ascending=False)
        each = [f"{number(value, 2)} for {name}" for name, value in known.items()]
        measure = "median range"
    text = f"Over an estimator's variants, the {measure} of the estimates of one series is "
    yield Paragraph(f"{text}{listing(each, _MOST)}." if each else "", lead)


def _median_range(study: Study, sweep: Sweep) -> float:
    if sweep.members[0].estimand.role is not Role.VALUE:
        return np.nan
    points = study.run.estimates["point"].to_numpy(float).reshape(-1, len(study.names))
    own = points[:, [study.position[member.name] for member in sweep.members]]
    own = own[np.isfinite(own).sum(axis=1) > 1]
    return float(np.median(np.nanmax(own, axis=1) - np.nanmin(own, axis=1))) if len(own) else np.nan


def _criterion(study: Study, names: list[str], ranked: list[Contest]) -> str | None:
    """The summary's own metric, or else the first that is scored against the truth."""
    headline = [each.metric for each in ranked if each.scale == study.scale[names[0]]]
    if study.estimand[names[0]].role is Role.P_VALUE:
        # Judged by unadjusted power, the setting that rejects too often would win.
        headline, others = study.among(ADJUSTED), []
    else:
        traits = {request.label: metric_of(request) for request in study.outline.metrics}
        own = {
            r.label
            for r in study.outline.metrics
            if r.function and not r.lacks_direction(study.by_stratum(r.label)["value"])
        }
        others = [k for k, m in traits.items() if m.can_rank and (m.requires_truth or k in own)]
    scored = (m for m in (*headline, *others) if study.overall(m)["estimator"].isin(names).any())
    return next(scored, None) if study.simulated else None


def _standing(study: Study, metric: str, rows: pd.DataFrame) -> tuple[list[str], bool]:
    """The best, and then those within Monte Carlo error of it; and whether that error is known."""
    request = next((r for r in study.outline.metrics if r.label == metric and r.function), None)
    if request is None:
        board = rank_among(study, metric, list(rows.index))
        close = dict.fromkeys([board["estimator_name"].iloc[0], *contenders(board)])
        return list(close), bool(board["rank_low"].notna().all())
    # A user's metric cannot be resampled without its code. Unpaired errors tend to find more ties.
    strata = study.by_stratum(metric)
    loss = (
        study.loss(metric, strata["value"], strata["nominal"]).groupby(strata["estimator"]).mean()
    )
    loss = loss[rows.index].sort_values()
    reach = 2 * np.hypot(rows["mcse"], rows["mcse"][loss.index[0]])[loss.index]
    return list(loss.index[~(loss - loss.iloc[0] > reach)]), bool(reach.notna().all())


def _best(study: Study, sweep: Sweep, ranked: list[Contest]) -> Iterator[Paragraph]:
    names = [member.name for member in sweep.members]
    if (metric := _criterion(study, names, ranked)) is None:
        return
    overall = study.overall(metric)
    nominal = main_alpha(overall) if metric == ADJUSTED else nearest_95(overall["nominal"])
    overall = overall[overall["nominal"].isna() | overall["nominal"].eq(nominal)]
    overall = overall[overall["estimator"].isin(names)].set_index("estimator")
    liberal = oversized_tests(study).filter(items=names)
    sizes = "; ".join(f"{sweep.setting(name)} ({percent(size)})" for name, size in liberal.items())
    too_often = f" Rejects a true null too often: {sizes}." if sizes else ""
    overall = overall.drop(liberal.index, errors="ignore")
    # Settings compare with each other, even if another estimator fails less than all of them.
    overall = overall[~lags(overall["answered"], overall["metric"])]
    if overall.empty:
        if too_often:
            yield Paragraph(too_often.strip(), f"{sweep.name} holds its size at no setting.", True)
        return
    complete = list(overall.index)
    (best, *close), known = _standing(study, metric, overall)
    strata = study.by_stratum(metric).query("estimator in @complete")
    figure = with_error(overall.loc[best, "value"], overall.loc[best, "mcse"])
    at = "" if np.isnan(nominal) else f" at {level(nominal)}"
    text = f"Its {metric_words(metric)}{at} is {figure}"
    several = strata["stratum"].nunique() > 1
    text += f", averaged over {over_strata(study, strata)}." if several else "."
    lead = f"{sweep.name} is best at {sweep.setting(best)}."
    if study.replicates < FEWEST_REPLICATES or not known:
        lead = f"{sweep.name} did best at {sweep.setting(best)}, on too few replicates to rely on."
    elif close:
        others = "; ".join(map(sweep.setting, close[:5])) + ("; and more" if len(close) > 5 else "")
        lead = f"{sweep.name} did best at {sweep.setting(best)}, but not clearly."
        text += f" Within Monte Carlo error of it: {others}."
    elif len(complete) > 1:
        text += " The gap to the next is beyond Monte Carlo error."
    text += _edge(sweep, best)
    if base_metric(metric) in (*ERRORS, *DRIFTS):
        text += _by_stratum(sweep, best, strata)
    if left_out := [sweep.setting(n) for n in names if n not in complete and n not in liberal]:
        text += f" Not compared, for failing on more series: {'; '.join(left_out[:5])}."
    yield Paragraph(text + too_often, lead)


def _edge(sweep: Sweep, best: str) -> str:
    chosen = next(member.grid for member in sweep.members if member.name == best)
    edges = []
    for key in sweep.keys:
        values = [member.grid[key] for member in sweep.members]
        numeric = all(type(value) in (int, float) for value in values)
        if numeric and len(set(values)) > 2 and chosen[key] in (min(values), max(values)):
            edges.append(key)
    return (
        f" That is an end of the grid of {listing(edges)}; beyond it may be better."
        if edges
        else ""
    )


def _by_stratum(sweep: Sweep, best: str, rows: pd.DataFrame) -> str:
    """Whether another value is lower in some stratum, by three unpaired standard errors."""
    own = rows[rows["estimator"] == best].set_index("stratum").reindex(rows["stratum"])
    gain = own["value"].to_numpy() - rows["value"]
    better = rows[gain > 3 * np.hypot(own["mcse"].to_numpy(), rows["mcse"])]
    better = better[~better["incomplete"]]
    if better.empty:
        return ""
    commonest = sweep.setting(better["estimator"].mode().iloc[0])
    strata = count(better["stratum"].nunique(), "stratum", "strata")
    return f" In {strata} another value is clearly better, most often {commonest}."
