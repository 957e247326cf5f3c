"""The first screen: the findings, the leaderboard, the main figure, and where each one fails."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from lrdbench.core.arrays import Vector
from lrdbench.core.phrases import count, listing
from lrdbench.evaluation.leaderboards import board_names
from lrdbench.report.blocks import (
    PageSection,
    Paragraph,
    Picture,
    TextCell,
    TextTable,
    measured,
    quantity,
)
from lrdbench.report.html.metric_tables import name_cell
from lrdbench.report.html.sections.conditions import contrast_findings
from lrdbench.report.html.sections.precision import precision_finding
from lrdbench.report.html.sections.verdict import opening
from lrdbench.report.views import findings
from lrdbench.report.views.ranking import (
    board_table,
    boards,
    contests,
)
from lrdbench.report.views.rejections import size_and_power
from lrdbench.report.views.sensitivity import sensitivity
from lrdbench.report.views.study import Study
from lrdbench.report.wording import ERRORS, is_scaled, level, metric_words, nearest_95, percent
from lrdbench.runs.layout import METRICS_CSV


def synopsis(study: Study) -> str:
    run, sizes = study.run, sorted({cell.size for cell in study.outline.cells})
    parts = [study.outline.mode.value.replace("_", " ").capitalize()]
    parts += [count(len(study.names), "estimator")] if study.names else []
    parts.append(count(len(run.records), "series", "series"))
    if study.simulated:
        fewest = f"{sizes[0]:,} to " if len(sizes) > 1 else ""
        strata = count(len(run.strata), "stratum", "strata")
        parts.append(f"{strata} of {fewest}{count(sizes[-1], 'replicate')}")
    return " · ".join(parts)


def summary(
    study: Study, main: Picture | None, omitted: dict[str, str], values: Callable[[str], Vector]
) -> PageSection:
    ranked, declared = contests(study), boards(study.run, study.outline)
    blocks: list[Any] = [
        *contrast_findings(study),
        *opening(study, values),
        *findings.spread(study),
    ]
    blocks += sensitivity(study, ranked)
    blocks += [findings.first_place(study, contest) for contest in ranked]
    blocks += [findings.board_standing(study, name, board) for name, board in declared.items()]
    for finding in (
        size_and_power,
        findings.stress,
        findings.corrections,
        findings.transfer,
        findings.coverage,
        findings.trouble,
        precision_finding,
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
            + (f" of {contest.scale}" if is_scaled(contest.metric) else ""),
            study.position,
        )
        for contest in ranked
    ]
    source = "tables/leaderboard.csv" if declared else METRICS_CSV
    tables = [replace(table, source=source) for table in tables]
    blocks += [*tables, main] if study.simulated else [main, *tables]
    return PageSection("summary", "Summary", "", [*blocks, _weak_spots(study)])


def _score(weights: dict[str, float]) -> str:
    shares = listing((f"{metric_words(name)} {weight:g}" for name, weight in weights.items()), 20)
    return f"The score is a weighted mean of ranks ({shares})." if len(weights) > 1 else ""


def _weak_spots(study: Study) -> TextTable | None:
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
        columns.append([TextCell(study.scale[name]) for name in names])
    for title, rows in extremes.items():
        worst = rows.drop_duplicates("estimator").set_index("estimator").reindex(names)
        places = worst["stratum"].map(study.design.labels()).fillna("")
        titles += [title, "In"]
        columns += [measured(worst["value"], worst["mcse"]), list(map(TextCell, places))]
    failed = 1 - study.fits("valid").groupby("estimator", observed=True)["valid"].mean()[names]
    if failed.any():
        titles.append("Failed")
        columns.append([quantity(percent(share), share) for share in failed])
    note = "The worst of many strata tends to look worse than it is, more so with few replicates."
    return TextTable(
        "Where each does worst", titles, list(zip(*columns, strict=True)), 0, METRICS_CSV, note
    )
