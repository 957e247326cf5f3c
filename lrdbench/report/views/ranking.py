"""Leaderboards as tables, and whether first place is beyond Monte Carlo error."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from lrdbench.core.metric_traits import Topic
from lrdbench.core.phrases import listing
from lrdbench.core.results import GLOBAL, Run
from lrdbench.evaluation.leaderboards import rank, rank_by
from lrdbench.evaluation.like_for_like import TOLERATED_FAILURES
from lrdbench.evaluation.registry import METRICS, Metric
from lrdbench.manifest.outline import Outline
from lrdbench.manifest.settings import Leaderboard
from lrdbench.report.blocks import TextCell, TextTable, measured, quantity, share, whole
from lrdbench.report.views.study import Study
from lrdbench.report.wording import (
    DASH,
    DRIFTS,
    ERRORS,
    FALSE_CALLS,
    base_metric,
    metric_title,
    number,
    on_topic,
    percent,
)

_CRITERIA = (*ERRORS, *on_topic(Topic.CLASSIFICATION, headlines=True), *DRIFTS, *FALSE_CALLS)
_FAILED_NOTE = (
    "An estimator that lacks a value for over 1% more of the series than another comes after it. "
    "The rest are ranked on the series that all of them have, by a loss of which less is better."
)


@dataclass(frozen=True)
class Contest:
    """The estimators of one scale, ranked by the one metric that says most about them."""

    metric: str
    scale: str
    board: pd.DataFrame


def contests(study: Study) -> list[Contest]:
    found = {}
    for metric in study.among(*_CRITERIA):
        for scale, rows in study.by_scale(study.overall(metric)):
            if scale not in found:
                board = rank_among(study, metric, list(rows["estimator"]))
                found[scale] = Contest(metric, scale, board)
    return list(found.values())


def unreliable(board: pd.DataFrame) -> pd.Series:
    """Estimator -> its share of failures, for those whom that alone puts after the others."""
    failed = board.set_index("estimator_name").filter(like="failed__").astype(float)
    # Without any value, such as any interval, an estimator is not ranked on that metric at all.
    failed = failed.where(failed < 1)
    return failed.where(failed > failed.min() + TOLERATED_FAILURES).max(axis=1).dropna()


def after_for_failing(board: pd.DataFrame) -> str:
    each = [f"{name} ({percent(own)})" for name, own in unreliable(board).items()]
    return f" Ranked lower for lacking a value on more series: {listing(each)}." if each else ""


def rank_among(study: Study, metric: str, names: list[str]) -> pd.DataFrame:
    run, outline = study.run, study.outline
    declared = [board.component_metrics for board in outline.settings.leaderboards]
    if names == study.names and declared == [[metric]]:
        return next(iter(boards(run, outline).values()))  # the run has ranked them so already
    if names != study.names:
        kept = study.fits()["estimator"].isin(names).to_numpy()
        run = replace(run, estimates=run.estimates[kept])
        entries = tuple(entry for entry in outline.estimators if entry.name in names)
        outline = replace(outline, estimators=entries)
    board = Leaderboard.model_construct(component_metrics=[metric], weights={metric: 1.0})
    return rank_by(run, outline, board)


def boards(run: Run, outline: Outline | None = None) -> dict[str, pd.DataFrame]:
    """Earlier releases let a tie or a failure win, so we rank again where that needs no code."""
    table = run.leaderboards
    if outline and len(table) and table.filter(like="failed__").columns.empty:
        own = {f"metric__{request.label}" for request in outline.metrics if request.function}
        table = rank(run, outline) if own.isdisjoint(table) else table
    return dict(list(table.groupby("leaderboard", sort=False, observed=True)))


def leaders(board: pd.DataFrame) -> list[str]:
    """Those with the best score, before any tie is broken."""
    score = board.get("score", board["rank"])
    return list(board["estimator_name"][score == score.min()])


def contenders(board: pd.DataFrame) -> list[str]:
    """The leader, and those that other replicates could as well have put first."""
    close = board["estimator_name"].isin(leaders(board)) | (board["rank_low"] == 1).fillna(False)
    names = list(board["estimator_name"])
    if close.sum() == 1 and (board["rank_high"].iloc[:1] > 1).any():
        return names[:2]
    return list(board["estimator_name"][close])


def components(board: pd.DataFrame) -> list[str]:
    """The stacked table has every board's columns, which are empty on the other boards' rows."""
    labels = [name.removeprefix("metric__") for name in board if name.startswith("metric__")]
    return [label for label in labels if board[f"metric__{label}"].notna().any()]


def board_table(
    run: Run, board: pd.DataFrame, caption: str, position: dict[str, int], note: str = ""
) -> TextTable:
    names, notes = list(board["estimator_name"]), [note]
    columns = {
        "Rank": list(map(whole, board["rank"])),
        "Estimator": [TextCell(name, swatch=position.get(name)) for name in names],
    }
    tied = board.get("score", board["rank"]).duplicated(keep=False)
    if tied.any():
        marks = zip(columns["Rank"], tied, strict=True)
        columns["Rank"] = [cell._replace(aside="tie" if is_tied else "") for cell, is_tied in marks]
        notes.append(
            "“Tie” marks equal scores. Where their ranks differ, only the tie-break rule "
            "separates them."
        )
    if board["rank_low"].notna().all():
        bounds = zip(board["rank_low"], board["rank_high"], strict=True)
        columns["Rank interval"] = [
            TextCell(str(low) if low == high else f"{low}{DASH}{high}", (low + high) / 2)
            for low, high in bounds
        ]
        columns["First in"] = list(map(share, board["share_first"]))
        notes.append(
            "The rank interval holds 95% of the ranks when replicates are resampled; “first in” "
            "is the share of those resamples that an estimator wins, with a tie split equally."
        )
        outright = board.get("share_outright", board["share_first"])
        if not np.allclose(outright, board["share_first"]):
            columns["Alone in"] = list(map(share, outright))
            notes.append("“Alone in” leaves out the ties.")
    labels, aggregate = components(board), run.metrics.aggregate
    overall = aggregate[(aggregate["stratum"] == GLOBAL) & aggregate["estimator_name"].isin(names)]
    for label in labels:
        rows = overall[overall["metric_name"] == label]
        # A component with several levels is their mean, whose error is not known.
        rows = rows.drop_duplicates("estimator_name", keep=False)
        errors = dict(zip(rows["estimator_name"], rows["mcse"], strict=True))
        values, title = board[f"metric__{label}"], metric_title(label)
        columns[title] = measured(values, (errors.get(name, np.nan) for name in names))
        failed = board.get(f"failed__{label}", 0 * values).where(values.notna())
        loss = board.get(f"loss__{label}", values)
        traits = METRICS[name] if (name := base_metric(label)) in METRICS else Metric
        if (failed > 0).any():
            columns[f"{title}, failed"] = list(map(share, failed))
            notes.append(_FAILED_NOTE)
        if loss.notna().any() and not np.allclose(loss.abs(), values.abs(), equal_nan=True):
            columns[f"{title}, {traits.loss_words}"] = [quantity(number(x), x) for x in loss]
            notes.append(traits.loss_note)
    if len(labels) > 1:
        columns["Score"] = [quantity(f"{score:.2f}", score) for score in board["score"]]
    return TextTable(
        caption,
        list(columns),
        list(zip(*columns.values(), strict=True)),
        note=" ".join(filter(None, dict.fromkeys(notes))),
    )
