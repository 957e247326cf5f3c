"""The first screen: the findings, the leaderboard, the main figure, and where each one fails."""

from typing import Any
from urllib.parse import quote

import pandas as pd

from lrdbench.core.results import GLOBAL, Run
from lrdbench.evaluation.leaderboards import board_names
from lrdbench.report.html.blocks import (
    HtmlCell,
    HtmlTable,
    Link,
    Paragraph,
    Picture,
    Section,
    measured,
    quantity,
)
from lrdbench.report.html.metric_tables import name_cell
from lrdbench.report.views import findings
from lrdbench.report.views.ranking import (
    FEWEST_REPLICATES,
    board_table,
    boards,
    contenders,
    contests,
)
from lrdbench.report.views.study import Study
from lrdbench.report.views.verdicts import verdicts
from lrdbench.report.views.wording import (
    ERRORS,
    count,
    is_scaled,
    level,
    listing,
    metric_words,
    nearest_95,
    percent,
)


def synopsis(study: Study) -> str:
    run, sizes = study.run, sorted({cell.size for cell in study.outline.cells})
    parts = [study.outline.mode.value.replace("_", " ").capitalize()]
    parts += [count(len(study.names), "estimator"), count(len(run.records), "series", "series")]
    if study.simulated:
        fewest = f"{sizes[0]:,} to " if len(sizes) > 1 else ""
        strata = count(len(run.strata), "stratum", "strata")
        parts.append(f"{strata} of {fewest}{count(sizes[-1], 'replicate')}")
    return " · ".join(parts)


def summary(study: Study, main: Picture | None, omitted: dict[str, str]) -> Section:
    ranked, declared = contests(study), boards(study.run)
    blocks: list[Any] = [*verdicts(study), *findings.spread(study)]
    blocks += [findings.first_place(study, contest) for contest in ranked]
    blocks += [findings.board_standing(study, name, board) for name, board in declared.items()]
    for finding in (
        findings.stress,
        findings.corrections,
        findings.transfer,
        findings.coverage,
        findings.trouble,
    ):
        blocks += finding(study)
    blocks += [
        Paragraph(f"{reason}.", f"The figure {name} is left out:", caution=True)
        for name, reason in omitted.items()
    ]
    settings = study.outline.settings.leaderboards
    weights = dict(zip(board_names(settings), (board.weights for board in settings), strict=True))
    tables = [
        board_table(
            study.run, board, f"Leaderboard “{name}”", study.position, _score(weights[name])
        )
        for name, board in declared.items()
    ] or [
        board_table(
            study.run,
            contest.board,
            f"Ranking by {metric_words(contest.metric)}"
            + f" of {contest.scale}" * is_scaled(contest.metric),
            study.position,
        )
        for contest in ranked
    ]
    blocks += [*tables, main] if study.simulated else [main, *tables]
    return Section("summary", "Summary", "", [*blocks, _weak_spots(study)])


def _score(weights: dict[str, float]) -> str:
    shares = listing((f"{metric_words(name)} {weight:g}" for name, weight in weights.items()), 20)
    return f"The score is a weighted mean of ranks ({shares})." if len(weights) > 1 else ""


def _weak_spots(study: Study) -> HtmlTable | None:
    if len(study.design.cells) == 1 or not study.has(*ERRORS):
        return None
    metric = study.require(*ERRORS)
    errors = study.by_stratum(metric).sort_values("value", ascending=False)
    names = sorted(errors["estimator"].unique(), key=study.position.__getitem__)
    extremes = {f"Highest {metric_words(metric)}": errors}
    if study.has("coverage") and study.replicates > 1:
        rows = study.by_stratum(study.require("coverage")).sort_values("value")
        nominal = nearest_95(rows["nominal"].unique())
        extremes[f"Lowest {level(nominal)} coverage"] = rows[rows["nominal"] == nominal]
    titles, columns = ["Estimator"], [[name_cell(study, name) for name in names]]
    if len({study.scale[name] for name in names}) > 1:
        titles.append("Units")
        columns.append([HtmlCell(study.scale[name]) for name in names])
    for title, rows in extremes.items():
        worst = rows.drop_duplicates("estimator").set_index("estimator").reindex(names)
        places = worst["stratum"].map(study.design.labels()).fillna("")
        titles += [title, "In"]
        columns += [measured(worst["value"], worst["mcse"]), list(map(HtmlCell, places))]
    failed = 1 - study.fits("valid").groupby("estimator", observed=True)["valid"].mean()[names]
    if failed.any():
        titles.append("Failed")
        columns.append([quantity(percent(share), share) for share in failed])
    note = "The worst of many strata tends to look worse than it is, more so with few replicates."
    return HtmlTable("Where each does worst", titles, list(zip(*columns, strict=True)), note=note)


def suited(study: Study, companion: tuple[Run, str] | None) -> Section:
    """The ranking on simulated series that resemble the user's."""
    text = (
        "The estimators were run on series simulated from a model fitted to these data, where the "
        "true H is known. The ranking holds as far as that model resembles them."
    )
    section = Section("suited", "Which estimator suits these data", text)
    if companion is None:
        return section
    run, path = companion
    for name, board in (boards(run) or _by_error(run)).items():
        close = contenders(board)
        if run.records["stratum"].value_counts().min() < FEWEST_REPLICATES:
            lead = f"{close[0]} came first, but there are too few replicates to rely on that."
        elif board["rank_low"].isna().any():
            lead = f"{close[0]} came first; a leaderboard in that manifest would say how surely."
        elif len(close) > 1:
            lead = f"{listing(close)} are within Monte Carlo error of first place."
        else:
            lead = f"{close[0]} ranks first, by more than Monte Carlo error."
        table = board_table(run, board, f"Leaderboard “{name}”", study.position)
        section.blocks.extend([Paragraph("", lead), table])
    section.blocks.append(Link("The full report of that benchmark, with its manifest", quote(path)))
    return section


def _by_error(run: Run) -> dict[str, pd.DataFrame]:
    """A plain ranking, for a benchmark whose manifest has no leaderboard."""
    overall = run.metrics.aggregate[run.metrics.aggregate["stratum"] == GLOBAL]
    for metric in ERRORS:
        rows = overall[overall["metric_name"] == metric].dropna(subset="value").sort_values("value")
        if len(rows):
            columns = {"rank": rows["value"].rank(method="min"), f"metric__{metric}": rows["value"]}
            return {metric: rows.assign(rank_low=float("nan"), rank_high=float("nan"), **columns)}
    return {}
