"""Where one estimator stands among others in a study of scenarios, in tables and in words."""

import numpy as np
import pandas as pd

from lrdbench.core.phrases import count, listing
from lrdbench.core.results import GLOBAL, Run
from lrdbench.evaluation.like_for_like import TOLERATED_FAILURES
from lrdbench.report.blocks import Columns, TextCell, TextTable, quantity, table_of, whole
from lrdbench.report.views.scenarios import by_scenario

# Multiples of the panel's best RMSE: up to the first is a match, and past the second a bad loss.
_CLOSE, _FAR = 1.1, 2.0
_INTERVAL_ADVICE = (
    "It gives no interval, so it has no interval score and comes last on that. Return an "
    "lrdbench.Estimate with a ci or a stderr, or add --param ci_method=calibrated."
)


# A metric's heading, and the factor to its unit. The one suite ranked on MAE scores alpha = 2H.
MEASURES = {
    "rmse": ("Mean RMSE", 1),
    "mae": ("MAE of alpha", 2),
    "balanced_accuracy": ("Balanced accuracy", 1),
    "worst_rmse": ("Worst RMSE", 1),
    "interval_score": ("Interval score", 1),
    "coverage": ("Coverage", 1),
    "validity_rate": ("Valid", 1),
}


def _number(value: float, aside: str = "") -> TextCell:
    return quantity(f"{value:.3f}", value, aside)


def overall(run: Run, column: str = "value") -> pd.DataFrame:
    """A row for each estimator, and a column for each of `MEASURES`; the main one comes first."""
    rows = run.metrics.aggregate
    rows = rows[rows["stratum"] == GLOBAL].astype({"estimator_name": object, column: float})
    measured = set(run.metrics.aggregate["metric_name"])
    found = {
        name: factor * rows[rows["metric_name"] == name].groupby("estimator_name")[column].first()
        for name, (_, factor) in MEASURES.items()
        if name in measured
    }
    return pd.DataFrame(found).reindex(run.estimates["estimator_name"].unique().tolist())


def scenario_errors(run: Run) -> tuple[str, pd.DataFrame]:
    """The name of the suite's error, and its value for each estimator and scenario."""
    main = overall(run).columns[0]
    if main == "balanced_accuracy":
        fits = run.fits
        wrong = (fits["point"] >= 0.5).ne(fits["truth"] == 1).astype(float)
        wrong = wrong.where(fits["error"].notna())
        by = [fits[key].astype(object) for key in ("estimator_name", "scenario")]
        return "error rate", wrong.groupby(by, sort=False).mean().unstack(sort=False)
    return main.upper(), MEASURES[main][1] * by_scenario(run, main)


def _ranks(run: Run) -> pd.Series:
    return run.leaderboards.set_index("estimator_name")["rank"].sort_values(kind="stable")


def ranking_table(run: Run, name: str) -> TextTable:
    """In the order of the run's leaderboard."""
    values, errors = overall(run), overall(run, "mcse").iloc[:, 0]
    rows = [
        [
            whole(rank),
            TextCell(str(estimator), aside="<-" if estimator == name else ""),
            _number(values.loc[estimator].iloc[0], f"+/- {errors[estimator]:.4f}"),
            *map(_number, values.loc[estimator].iloc[1:]),
        ]
        for estimator, rank in _ranks(run).items()
    ]
    return TextTable("Ranking", ["Rank", "Estimator", *(MEASURES[m][0] for m in values)], rows)


def _against_panel(run: Run, name: str) -> pd.DataFrame:
    """By scenario: its error and place, and the best of the others."""
    errors, valid = scenario_errors(run)[1], by_scenario(run, "validity_rate")
    fair = errors.mask(valid < valid.max() - TOLERATED_FAILURES)
    others = fair.drop(index=name)
    found = {
        "own": errors.loc[name],
        "place": fair.rank(method="min").loc[name],
        "best": others.min(),
        "by": others.fillna(np.inf).idxmin().where(others.notna().any(), ""),
        "bias": MEASURES[overall(run).columns[0]][1] * by_scenario(run, "bias").loc[name],
    }
    return pd.DataFrame(found)


def scenario_table(run: Run, name: str) -> TextTable:
    columns: Columns = {
        "Scenario": lambda row: str(row.Index),
        f"{scenario_errors(run)[0]} of {name}": lambda row: _number(row.own),
        "Bias": lambda row: quantity(f"{row.bias:+.3f}", row.bias),
        "Place": lambda row: whole(row.place),
        "Best of the panel": lambda row: _number(row.best),
        "Whose": lambda row: row.by,
    }
    if "balanced_accuracy" in overall(run):
        del columns["Bias"]
    return table_of("By scenario", list(_against_panel(run, name).itertuples()), columns)


def placing(run: Run, name: str) -> list[str]:
    """A few sentences: its rank, where it wins and loses, and what to beware of."""
    table, against = overall(run), _against_panel(run, name)
    own, ratio = table.loc[name], (against["own"] / against["best"]).sort_values()
    ratio = ratio.mask(against["place"].isna() & (ratio <= _CLOSE))
    lines = [f"{name} ranks {_ranks(run)[name]:.0f} of {len(table)}."]
    if pd.notna(own.get("rmse")):
        place = run.leaderboards.set_index("estimator_name")["rank__rmse"].rank(method="min")[name]
        lines[0] += f" On mean RMSE alone it ranks {place:.0f}, with {own['rmse']:.3f}."

    if "balanced_accuracy" in own:  # error rates are often 0, and so have no ratios
        return lines + _failures(run, name)

    def where(ratios: pd.Series) -> str:
        return listing((f"{scenario} ({r:.2f})" for scenario, r in ratios.items()), len(ratio))

    lines.append(
        f"With its {scenario_errors(run)[0]} as a multiple of the panel's best in each scenario:"
    )
    wins, matches = ratio[ratio < 1], ratio[ratio.between(1, _CLOSE)]
    lines.append(f"  It wins in {where(wins)}." if len(wins) else "  It wins in no scenario.")
    if len(matches):
        lines.append(f"  It comes within 10% in {where(matches)}.")
    elif not len(wins) and ratio.notna().any():
        lines.append(f"  It comes closest in {where(ratio.head(1))}.")
    losses = ratio[ratio > _CLOSE].sort_values(ascending=False)
    if len(losses):
        lines.append(f"  It loses most in {where(losses.head(max(1, (losses > _FAR).sum()))[:4])}.")
    if "interval_score" in own and by_scenario(run, "coverage").loc[name].isna().all():
        lines.append(_INTERVAL_ADVICE)
    return lines + _failures(run, name)


def _failures(run: Run, name: str) -> list[str]:
    fits = run.estimates[run.estimates["estimator_name"] == name]
    if not len(failed := fits[~fits["valid"]]):
        return []
    return [
        f"{count(len(failed), 'fit')} of {len(fits):,} failed. Its errors leave them out, and "
        "it takes no place where it fails on over 1% more of the series than another. "
        f"The commonest reason: {failed['failure_reason'].mode().iloc[0]}"
    ]
