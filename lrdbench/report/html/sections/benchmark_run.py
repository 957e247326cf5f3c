"""The ranking in the run that ``report.benchmark_run`` names."""

from urllib.parse import quote

import pandas as pd

from lrdbench.core.estimands import Mode
from lrdbench.core.phrases import listing
from lrdbench.core.results import GLOBAL, Run
from lrdbench.core.shareable import without_folders
from lrdbench.evaluation.like_for_like import tiers
from lrdbench.evaluation.monte_carlo import FEWEST_REPLICATES
from lrdbench.manifest.outline import Outline
from lrdbench.report.blocks import Link, PageSection, Paragraph
from lrdbench.report.views.ranking import board_table, boards, contenders
from lrdbench.report.views.study import Study
from lrdbench.report.wording import ERRORS
from lrdbench.runs.benchmark_run import BenchmarkRun


def suited(study: Study, benchmark_run: BenchmarkRun | None) -> PageSection:
    title = "Ranking in another run"
    if benchmark_run is None:
        named = without_folders(study.outline.settings.report.benchmark_run or "")
        absent = f"The run {named}, which report.benchmark_run names, was not found."
        return PageSection("suited", title, "", [Paragraph(absent, caution=True)] if named else [])
    run, outline = benchmark_run.run, benchmark_run.outline
    if outline.mode is not Mode.OBSERVATIONAL and not study.simulated:
        title = "Which estimator suits these data"
    section = PageSection("suited", title, _origin(study, outline))
    for name, board in (boards(run) or _by_error(run)).items():
        table = board_table(run, board, f"Leaderboard “{name}”", study.position)
        section.blocks.extend([Paragraph("", _standing(outline, board)), table])
    if benchmark_run.link:
        text = "The full report of that run, with its manifest"
        section.blocks.append(Link(text, quote(benchmark_run.link)))
    return section


def _origin(study: Study, other: Outline) -> str:
    """Say where the benchmark's series came from, as far as that run's description tells."""
    described = other.settings.description.strip().rstrip(".")
    text = f"This ranking is from the run “{other.name}”" + (f" ({described})" if described else "")
    if other.mode is Mode.OBSERVATIONAL:
        return f"{text}, on observed series. Without a truth, it says nothing of accuracy."
    processes = listing(dict.fromkeys(cell.source.name for cell in other.cells))
    here = "the series of this run" if study.simulated else "these data"
    return (
        f"{text}, on simulated {processes} series, where the truth is known. It carries over to "
        f"{here} only as far as they resemble those series."
    )


def _standing(other: Outline, board: pd.DataFrame) -> str:
    close = contenders(board)
    if other.mode is Mode.OBSERVATIONAL:
        return f"{listing(close)} came first."
    if min(cell.size for cell in other.cells) < FEWEST_REPLICATES:
        return f"{close[0]} came first, but there are too few replicates to rely on that."
    if board["rank_low"].isna().any():
        return f"{close[0]} came first; a leaderboard in that manifest would say how surely."
    if len(close) > 1:
        return f"{listing(close)} are within Monte Carlo error of first place."
    return f"{close[0]} ranks first, by more than Monte Carlo error."


def _by_error(run: Run) -> dict[str, pd.DataFrame]:
    """A plain ranking, for a benchmark whose manifest has no leaderboard."""
    overall = run.metrics.aggregate[run.metrics.aggregate["stratum"] == GLOBAL]
    for metric in ERRORS:
        rows = overall[overall["metric_name"] == metric].dropna(subset="value")
        if len(rows):
            failed = 1 - rows["n_included"] / rows["n_included"].max()
            rows = rows.assign(tier=tiers(failed.to_numpy())).sort_values(["tier", "value"])
            place = (rows["value"].rank() + len(rows) * rows["tier"]).rank(method="min")
            columns = {
                "rank": place,
                f"metric__{metric}": rows["value"],
                f"failed__{metric}": failed,
            }
            return {metric: rows.assign(rank_low=float("nan"), rank_high=float("nan"), **columns)}
    return {}
