"""Where one estimator stands among others in a study of scenarios, in tables and in words."""

import numpy as np
import pandas as pd

from lrdbench.core.results import Run
from lrdbench.evaluation.like_for_like import TOLERATED_FAILURES
from lrdbench.report.blocks import Columns, TextCell, TextTable, quantity, table_of, whole
from lrdbench.report.views.scenarios import by_scenario, standings
from lrdbench.report.wording import count, listing

# Multiples of the panel's best RMSE: up to the first is a match, and past the second a bad loss.
_CLOSE, _FAR = 1.1, 2.0
_INTERVAL_ADVICE = (
    "It gives no interval, so it has no interval score and comes last on that. Return an "
    "lrdbench.Estimate with a ci or a stderr, or add --param ci_method=calibrated."
)


def _error(value: float, aside: str = "") -> TextCell:
    return quantity(f"{value:.3f}", value, aside)


def _ranks(run: Run) -> pd.Series:
    return run.leaderboards.set_index("estimator_name")["rank"].sort_values(kind="stable")


def ranking_table(run: Run, name: str) -> TextTable:
    """In the order of the run's leaderboard."""
    rows = standings(run).join(_ranks(run).rename("place"), how="right")
    columns: Columns = {
        "Rank": lambda row: whole(row.place),
        "Estimator": lambda row: TextCell(row.Index, aside="<-" if row.Index == name else ""),
        "Mean RMSE": lambda row: _error(row.rmse, f"+/- {row.rmse_mcse:.4f}"),
        "Worst RMSE": lambda row: _error(row.worst_rmse),
        "Worst in": lambda row: row.worst_scenario,
        "Interval score": lambda row: _error(row.interval_score),
        "Coverage": lambda row: quantity(f"{row.coverage:.0%}", row.coverage),
    }
    return table_of("Ranking", list(rows.itertuples()), columns)


def _against_panel(run: Run, name: str) -> pd.DataFrame:
    """By scenario: its RMSE and place, and the best of the others."""
    errors, valid = by_scenario(run, "rmse"), by_scenario(run, "validity_rate")
    fair = errors.mask(valid < valid.max() - TOLERATED_FAILURES)
    others = fair.drop(index=name)
    found = {
        "own": errors.loc[name],
        "place": fair.rank(method="min").loc[name],
        "best": others.min(),
        "by": others.fillna(np.inf).idxmin().where(others.notna().any(), ""),
        "bias": by_scenario(run, "bias").loc[name],
    }
    return pd.DataFrame(found)


def scenario_table(run: Run, name: str) -> TextTable:
    columns: Columns = {
        "Scenario": lambda row: str(row.Index),
        f"RMSE of {name}": lambda row: _error(row.own),
        "Bias": lambda row: quantity(f"{row.bias:+.3f}", row.bias),
        "Place": lambda row: whole(row.place),
        "Best of the panel": lambda row: _error(row.best),
        "Whose": lambda row: row.by,
    }
    return table_of("By scenario", list(_against_panel(run, name).itertuples()), columns)


def placing(run: Run, name: str) -> list[str]:
    """A few sentences: its rank, where it wins and loses, and what to beware of."""
    table, against = standings(run), _against_panel(run, name)
    own, ratio = table.loc[name], (against["own"] / against["best"]).sort_values()
    ratio = ratio.mask(against["place"].isna() & (ratio <= _CLOSE))
    lines = [f"{name} ranks {_ranks(run)[name]:.0f} of {len(table)}."]
    if pd.notna(own["rmse"]):
        place = run.leaderboards.set_index("estimator_name")["rank__rmse"].rank(method="min")[name]
        lines[0] += f" On mean RMSE alone it ranks {place:.0f}, with {own['rmse']:.3f}."

    def where(ratios: pd.Series) -> str:
        return listing((f"{scenario} ({r:.2f})" for scenario, r in ratios.items()), len(ratio))

    lines.append("With its RMSE as a multiple of the panel's best in each scenario:")
    wins, matches = ratio[ratio < 1], ratio[ratio.between(1, _CLOSE)]
    lines.append(f"  It wins in {where(wins)}." if len(wins) else "  It wins in no scenario.")
    if len(matches):
        lines.append(f"  It comes within 10% in {where(matches)}.")
    elif not len(wins) and ratio.notna().any():
        lines.append(f"  It comes closest in {where(ratio.head(1))}.")
    losses = ratio[ratio > _CLOSE].sort_values(ascending=False)
    if len(losses):
        lines.append(f"  It loses most in {where(losses.head(max(1, (losses > _FAR).sum()))[:4])}.")
    if pd.isna(own["interval_score"]) and by_scenario(run, "coverage").loc[name].isna().all():
        lines.append(_INTERVAL_ADVICE)
    fits = run.estimates[run.estimates["estimator_name"] == name]
    if len(failed := fits[~fits["valid"]]):
        lines.append(
            f"{count(len(failed), 'fit')} of {len(fits):,} failed. Its errors leave them out, and "
            "it takes no place where it fails on over 1% more of the series than another. "
            f"The commonest reason: {failed['failure_reason'].mode().iloc[0]}"
        )
    return lines
