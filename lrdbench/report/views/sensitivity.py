"""What a study says of estimators' settings: how far they move estimates, and which are best."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from lrdbench.core.estimands import Role
from lrdbench.evaluation.monte_carlo import FEWEST_REPLICATES
from lrdbench.manifest.outline import EstimatorOutline
from lrdbench.report.html.blocks import Paragraph
from lrdbench.report.views.counts import over_strata
from lrdbench.report.views.ranking import (
    Contest,
    contenders,
    like_for_like,
    rank_among,
)
from lrdbench.report.views.strata import plain
from lrdbench.report.views.study import Study
from lrdbench.report.views.wording import (
    SENSITIVITY,
    count,
    listing,
    metric_words,
    number,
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
    lead = f"This study is about sensitivity to {listing(keys) or 'estimators’ settings'}."  # noqa: RUF001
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


def _best(study: Study, sweep: Sweep, ranked: list[Contest]) -> Iterator[Paragraph]:
    names = [member.name for member in sweep.members]
    contest = next((each for each in ranked if each.scale == study.scale[names[0]]), None)
    if contest is None:
        if study.simulated and sweep.members[0].estimand.role is Role.VALUE:
            yield Paragraph("list rmse or mae in metrics.", f"To name the best for {sweep.name},")
        return
    overall = study.overall(contest.metric).set_index("estimator")
    scored = [name for name in names if name in overall.index]
    if not (complete := like_for_like(study, contest.metric, scored)):
        return
    board = rank_among(study, contest.metric, complete)
    best, *close = dict.fromkeys([board["estimator_name"].iloc[0], *contenders(board)])
    strata = study.by_stratum(contest.metric).query("estimator in @complete")
    figure = with_error(overall.loc[best, "value"], overall.loc[best, "mcse"])
    text = f"Its {metric_words(contest.metric)} is {figure}"
    text += f", averaged over {over_strata(study, strata)}." if len(strata) > len(complete) else "."
    lead = f"{sweep.name} is best at {sweep.setting(best)}."
    if study.replicates < FEWEST_REPLICATES or board["rank_low"].isna().any():
        lead = f"{sweep.name} did best at {sweep.setting(best)}, on too few replicates to rely on."
    elif close:
        others = "; ".join(map(sweep.setting, close[:5])) + "; and more" * (len(close) > 5)
        lead = f"{sweep.name} did best at {sweep.setting(best)}, but not clearly."
        text += f" Within Monte Carlo error of it: {others}."
    elif len(complete) > 1:
        text += " On the same series, the gap to the next is beyond Monte Carlo error."
    text += _edge(sweep, best) + _by_stratum(sweep, board, strata)
    if left_out := [sweep.setting(name) for name in names if name not in complete]:
        text += f" Not compared, for want of the same strata: {'; '.join(left_out[:5])}."
    yield Paragraph(text, lead)


def _edge(sweep: Sweep, best: str) -> str:
    chosen = next(member.grid for member in sweep.members if member.name == best)
    edges = []
    for key in sweep.keys:
        values = [member.grid[key] for member in sweep.members]
        numeric = all(type(value) in (int, float) for value in values)
        if numeric and len(set(values)) > 2 and chosen[key] in (min(values), max(values)):
            edges.append(key)
    return f" That is an end of the grid of {listing(edges)}; beyond it may be better." * bool(
        edges
    )


def _by_stratum(sweep: Sweep, board: pd.DataFrame, rows: pd.DataFrame) -> str:
    """Whether some stratum clearly prefers another value. The unpaired error errs towards no."""
    best = board["estimator_name"].iloc[0]
    means = rows.groupby("estimator")["value"].mean()
    sign = 1 if rows.empty or means[best] <= means.mean() else -1
    own = rows[rows["estimator"] == best].set_index("stratum").reindex(rows["stratum"])
    gain = sign * (own["value"].to_numpy() - rows["value"])
    better = rows[gain > 3 * np.hypot(own["mcse"].to_numpy(), rows["mcse"])]
    if better.empty:
        return ""
    commonest = sweep.setting(better["estimator"].mode().iloc[0])
    strata = count(better["stratum"].nunique(), "stratum", "strata")
    return f" In {strata} another value is clearly better, most often {commonest}."
