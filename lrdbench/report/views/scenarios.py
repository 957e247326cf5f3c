"""Each estimator's results by scenario, for studies whose generators carry that label."""

import numpy as np
import pandas as pd

from lrdbench.core.results import GLOBAL, Run
from lrdbench.report.views.missing import NoData


def by_scenario(
    run: Run, metric: str, length: int | None = None, column: str = "value"
) -> pd.DataFrame:
    """One row per estimator and one column per scenario, over one length of series or all.

    An RMSE is pooled as the root of the mean square, and anything else as the mean. A cell is
    empty unless every stratum has a value.
    """
    if "scenario" not in run.strata:
        raise NoData("it needs generator entries with a scenario label")
    rows = _stratum_rows(run, metric, length).dropna(subset="scenario")
    power = 2 if metric == "rmse" else 1
    groups = (rows[column].astype(float) ** power).groupby(
        [rows["estimator_name"], rows["scenario"]], observed=True
    )
    strata = run.strata if length is None else run.strata[run.strata["series_length"] == length]
    wanted = strata["scenario"].dropna().astype(object).value_counts(sort=False)
    estimators = run.estimates["estimator_name"].unique().tolist()
    sums, counts = (
        each.unstack().reindex(index=estimators, columns=wanted.index)
        for each in (groups.sum(), groups.count())
    )
    return (sums / counts).where(counts == wanted) ** (1 / power)


def _stratum_rows(run: Run, metric: str, length: int | None) -> pd.DataFrame:
    rows = run.metrics.aggregate
    rows = rows[(rows["metric_name"] == metric) & (rows["stratum"] != GLOBAL)]
    rows = rows.astype({"estimator_name": object, "scenario": object, "value": float})
    return rows if length is None else rows[rows["series_length"] == length]


def mean_rmse(run: Run, length: int | None = None) -> pd.DataFrame:
    """``rmse``, the mean over strata as in a report, and its Monte Carlo error ``rmse_mcse``.

    Both are empty unless every stratum has a value. The error takes strata to be independent.
    """
    rows = _stratum_rows(run, "rmse", length)
    count = len(run.strata) if length is None else (run.strata["series_length"] == length).sum()
    parts = pd.DataFrame({"rmse": rows["value"], "rmse_mcse": rows["mcse"].astype(float) ** 2})
    sums = parts.groupby(rows["estimator_name"], observed=True).sum(min_count=count)
    return sums.assign(rmse_mcse=np.sqrt(sums["rmse_mcse"])) / count
