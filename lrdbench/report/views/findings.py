"""The sentences that open the report, each computed from the results."""

from collections.abc import Iterator

import pandas as pd

from lrdbench.core.estimands import Estimand, convert_spread
from lrdbench.core.phrases import count, listing
from lrdbench.core.shareable import abridged, without_folders
from lrdbench.evaluation.aggregation import failed_metrics
from lrdbench.evaluation.monte_carlo import FEWEST_REPLICATES
from lrdbench.report.blocks import Paragraph
from lrdbench.report.views.counts import over_strata
from lrdbench.report.views.failures import failures
from lrdbench.report.views.missing import incomplete
from lrdbench.report.views.ranking import (
    Contest,
    after_for_failing,
    components,
    contenders,
    leaders,
    unreliable,
)
from lrdbench.report.views.rejections import tests_by_null
from lrdbench.report.views.study import Study
from lrdbench.report.views.training_range import INSIDE
from lrdbench.report.wording import (
    CLASSIFICATION,
    DRIFTS,
    ERRORS,
    TESTS,
    base_metric,
    fixed,
    is_scaled,
    level,
    metric_words,
    nearest_95,
    number,
    percent,
    pieces,
    plain_warning,
    with_error,
)

# Coverage is called low when it misses its level by this much, and by three standard errors.
_SHORTFALL = 0.02
_DIRECTION = "A metric of yours with negative values needs ideal or maximise, to say what is best."


def first_place(study: Study, contest: Contest) -> Paragraph:
    overall = study.overall(contest.metric).set_index("estimator")
    board = contest.board[~contest.board["estimator_name"].isin(unreliable(contest.board).index)]
    names, close = list(board["estimator_name"]), contenders(board)
    # On the series that all of them have.
    losses, kind = board[f"loss__{contest.metric}"].abs(), study.estimand[names[0]]
    if is_scaled(contest.metric):
        losses = convert_spread(losses, kind.common_scale, kind)
    values = dict(zip(names, losses, strict=True))
    best = names[0]
    what = metric_words(contest.metric) + (
        f" of {contest.scale}" if is_scaled(contest.metric) else ""
    )
    most = "highest" if contest.metric in CLASSIFICATION else "lowest"

    def value(name: str) -> str:
        return with_error(values[name], overall.loc[name, "mcse"])

    figures = f"{value(best)}{_over_strata(study, contest.metric)}"
    if len(names) == 1:
        lead, text = f"{best}: {what} {figures}.", ""
    elif study.replicates < FEWEST_REPLICATES or contest.board["rank_low"].isna().any():
        lead = "Too few replicates to name a best estimator."
        text = (
            f"In this run {best} has the {most} {what}, {figures}, and {names[1]} is next with "
            f"{value(names[1])}. The smallest stratum has {count(study.replicates, 'replicate')}; "
            f"a comparison needs {FEWEST_REPLICATES} or more."
        )
    elif len(close) > 1:
        lead = f"No clear winner: {listing(close)} are within Monte Carlo error of first place."
        text = f"The {most} {what} is {figures} ({best}), then {value(names[1])} ({names[1]})."
    else:
        first, second = values[best], values[names[1]]
        gap = f"of {percent(1 - first / second)} " if most == "lowest" else ""
        lead = f"{best} has the {most} {what}."
        text = (
            f"It is {figures}, against {value(names[1])} for {names[1]}, the next best. "
            f"Compared on the same series, the gap {gap}is beyond Monte Carlo error."
        )
    fits = study.fits("valid")
    if failed := 1 - fits["valid"][fits["estimator"] == best].mean():
        text += f" For {best} that leaves out the {percent(failed)} of its fits that failed."
    text += after_for_failing(contest.board)
    return Paragraph(text.strip(), lead)


def _over_strata(study: Study, metric: str) -> str:
    rows = study.by_stratum(metric)
    return f" averaged over {over_strata(study, rows)}" if rows["stratum"].nunique() > 1 else ""


def board_standing(study: Study, name: str, board: pd.DataFrame) -> Paragraph:
    """What a leaderboard of the manifest shows, or why its ranking is not conclusive."""
    labels, names = components(board), list(board["estimator_name"])
    scales = dict.fromkeys(study.scale[name] for name in names)
    close, subject = contenders(board), f"Leaderboard “{name}”"
    if not labels:
        return Paragraph("None of its metrics has a value.", f"{subject} ranks nothing.", True)
    if len(study.comparable) > 1:
        text = (
            f"It ranks estimators of {listing(scales)} together, whose errors are not comparable."
        )
        return Paragraph(text, f"{subject} mixes estimands.", caution=True)
    if len(nulls := tests_by_null(study)) > 1 and set(map(base_metric, labels)) & set(TESTS):
        text = f"It ranks tests of {listing(nulls)} together, whose alternatives differ."
        return Paragraph(text, f"{subject} mixes null hypotheses.", caution=True)
    own = [request for request in study.outline.metrics if request.label in labels]
    unranked = [r.label for r in own if r.lacks_direction(board[f"metric__{r.label}"])]
    if board.filter(like="loss__").isna().all(axis=None):
        why = _DIRECTION if unranked else "The design has no null stratum."
        return Paragraph(why, f"{subject} ranks nothing.", True)
    on = f"On {listing(map(metric_words, labels))}"
    if not study.simulated:
        text = f"{on}, {listing(close)} came first. Without a truth, that says nothing of accuracy."
    elif len(tied := leaders(board)) > 1:
        broken = (
            f"; only the tie-break rule puts {tied[0]} ahead" if board["rank"].iloc[1] > 1 else ""
        )
        text = f"{on}, {listing(tied)} tie for first place{broken}."
    elif study.replicates < FEWEST_REPLICATES:
        text = f"{on}, {listing(close)} could be first; there are too few replicates to say."
    elif len(close) > 1:
        text = f"{on}, first place is open between {listing(close)}."
    else:
        text = f"{on}, {close[0]} is first in {percent(board['share_first'].iloc[0])} of resamples."
    if unranked:
        text += f" It does not rank on {listing(unranked)}. {_DIRECTION}"
    return Paragraph(text + after_for_failing(board), f"{subject}.")


def stress(study: Study) -> Iterator[Paragraph]:
    for metric in study.among(*DRIFTS[:2])[:1]:
        rows = study.pooled(metric, study.design.treatments)
        rows = rows[rows["Correction"] == rows["Correction"].iloc[0]]
        for scale, part in study.by_scale(rows):
            worst = part.groupby("Contamination", observed=True)["value"].mean().idxmax()
            own = part[part["Contamination"] == worst]
            own = own[~incomplete(own)].sort_values("value")
            ends = own.iloc[[0, -1]].drop_duplicates("estimator").itertuples()
            moves = [f"{with_error(row.value, row.mcse)} ({row.estimator})" for row in ends]
            by = ("between " if len(moves) > 1 else "") + listing(moves)
            lead = "Largest drift:" if part["Contamination"].nunique() > 1 else "Drift:"
            yield Paragraph(f"{worst} moves estimates of {scale} by {by}.", lead)


def corrections(study: Study) -> Iterator[Paragraph]:
    design = study.design
    for metric in study.among(*ERRORS)[:1] if "Correction" in design.table else ():
        for scale, rows in study.by_scale(study.pooled(metric, design.treatments[["Correction"]])):
            means = (
                rows[~rows["incomplete"]]
                .pivot(index="estimator", columns="Correction", values="value")
                .dropna()
                .mean()
            )
            if design.NONE in means and means.size > 1 and means.notna().all():
                after = means.drop(design.NONE).sort_values()
                each = (f"{number(value)} after {name}" for name, value in after.items())
                text = (
                    f"averaged over estimators, {metric_words(metric)} of {scale} is "
                    f"{number(means[design.NONE])} uncorrected; {listing(each, 4)}."
                )
                yield Paragraph(text, "Corrections:")


def transfer(study: Study) -> Iterator[Paragraph]:
    """Learned against classical estimators, inside the training range and outside it."""
    if study.regimes is None or not study.has(*ERRORS):
        return
    metric, inside = study.require(*ERRORS), study.regimes.eq(INSIDE)
    for _, rows in study.by_scale(study.pooled(metric, inside)):
        for within, part in rows.groupby("Test series", sort=False, observed=True):
            part = part[~incomplete(part)].sort_values("value")
            learned = part["estimator"].isin(study.learned)
            if learned.any() and not learned.all():
                best = [
                    f"{with_error(row.value, row.mcse)} for a {kind} estimator ({row.estimator})"
                    for kind, mask in (("learned", learned), ("classical", ~learned))
                    for row in part[mask].head(1).itertuples()
                ]
                lead = f"{'Inside' if within else 'Outside'} the training range"
                yield Paragraph(f"the lowest {metric_words(metric)} is {listing(best)}.", lead)


def coverage(study: Study) -> Iterator[Paragraph]:
    """Coverage on clean series and on altered ones, separately: one mean would describe neither."""
    if study.replicates < FEWEST_REPLICATES or not study.has("coverage"):
        return
    metric, kinds = study.require("coverage"), study.design.kinds
    means, strata = study.pooled(metric, kinds), study.by_stratum(metric)
    nominal = nearest_95(means["nominal"])
    for kind, rows in means[means["nominal"] == nominal].groupby("Kind", sort=False, observed=True):
        over = over_strata(study, strata[strata["stratum"].map(kinds["Kind"]) == kind])
        on = f" on {kind} series" if len(study.design.untreated) < len(kinds) else ""
        rows = rows.sort_values("value")
        low = rows[nominal - rows["value"] > (3 * rows["mcse"]).clip(lower=_SHORTFALL)]
        if len(low):
            each = (f"{r.estimator} ({percent(r.value)}, {r.n:,} series)" for r in low.itertuples())
            text = f"Mean coverage over {over} is short of {level(nominal)} for {listing(each, 4)}."
            yield Paragraph(text, f"Some intervals under-cover{on}.")
        else:
            ends = " to ".join(dict.fromkeys(map(percent, rows["value"].iloc[[0, -1]])))
            held = f"{level(nominal)} intervals hold the truth {ends} of the time"
            yield Paragraph(f"averaged over {over}, {held}.", f"Coverage{on}:")


def spread(study: Study) -> Iterator[Paragraph]:
    """What the estimates of observed series say, and how much the estimators disagree."""
    if study.simulated or study.diagnosis is not None:
        return
    fits = study.common_estimates.dropna(subset="value")
    fits = fits[fits["estimator"].isin(study.comparable.get(Estimand.H, []))]
    if fits.empty:
        return
    if (uncorrected := fits["stratum"].isin(study.design.untreated)).any():
        fits = fits[uncorrected]
    series = fits.groupby("stratum", observed=True)["value"].agg(["median", "min", "max"])
    low, middle, high = (fixed(value, 2) for value in series["median"].quantile([0, 0.5, 1]))
    several = fits["estimator"].nunique() > 1
    if len(series) == 1:
        ends = f"{fixed(series['min'].iloc[0], 2)} to {fixed(series['max'].iloc[0], 2)}"
        lead = (
            f"The estimators give H from {ends}." if several else f"The estimate of H is {middle}."
        )
        text = f"Their median is {middle}. " if several else ""
    else:
        lead = f"Estimates of H run from {low} to {high} across {len(series):,} series."
        gap = fixed((series["max"] - series["min"]).median(), 2)
        text = several * (
            f"Those are medians over estimators, which on a typical series are spread over {gap}. "
        )
    text += (
        "H above 0.5 does not by itself show long memory: short-range dependence, shifts and "
        "trends raise it too. Set diagnose: true in the manifest to test for them."
    )
    yield Paragraph(text, lead)


def trouble(study: Study) -> Iterator[Paragraph]:
    failed, records = failures(study), study.run.records
    if len(failed):
        shares = failed.groupby("estimator", observed=True)["fits"].sum().sort_values(
            ascending=False
        ) / len(records)
        named = listing((f"{name} ({percent(share)})" for name, share in shares.items()), 4)
        commonest = failed.iloc[0]
        reason = (commonest["example"] or commonest["code"]).rstrip(".")
        lead = f"{failed['fits'].sum():,} of {count(len(study.run.estimates), 'fit')} failed:"
        yield Paragraph(
            f"{named}. Most often, for {commonest['estimator']}: {abridged(reason, 300)}.",
            lead,
            caution=True,
        )
    for name, sentence in failed_metrics(study.run.metrics.aggregate):
        yield Paragraph(f"{sentence}.", f"The metric {name}", caution=True)
    # A verdict gives the warnings about its own series.
    undiagnosed = not study.simulated and study.diagnosis is None
    if undiagnosed and (warned := [w for w in map(pieces, records["warnings"]) if w]):
        if len(records) == 1:
            yield Paragraph(" ".join(map(plain_warning, warned[0])), "About the data:", True)
        else:
            lead = f"{len(warned):,} of {len(records):,} series came with warnings."
            yield Paragraph(f"For one: {plain_warning(warned[0][0])}", lead, caution=True)
    for warning in study.outline.warnings[:5]:
        yield Paragraph(without_folders(warning), "Manifest:", caution=True)
    if more := study.outline.warnings[5:]:
        yield Paragraph(
            f"{len(more):,} more warnings; lrdbench validate lists them.", "Manifest:", True
        )
