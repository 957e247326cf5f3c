"""Estimators against scenarios."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from lrdbench.report.figures.charts import Chart, Heatmap
from lrdbench.report.figures.registry import figure
from lrdbench.report.views.missing import NoData

if TYPE_CHECKING:
    from lrdbench.core.results import Run
    from lrdbench.report.views.study import Study

_MOST_LENGTHS = 4
# Past this multiple of the median error, all cells have the darkest shade.
_DARKEST = 3


@figure("scenario_heatmap", title="Error by scenario", section="accuracy", order=-2)
def scenario_heatmap(study: Study) -> Chart:
    """The RMSE of each estimator in each labelled `scenario`, with a table for each length."""
    study.require("rmse")
    if "scenario" not in study.run.strata:
        raise NoData("it needs generator entries with a scenario label")
    lengths = sorted(study.run.strata["series_length"].unique())
    parts = [
        heatmap_at(
            study.run, n, [name for name in study.names if study.scale[name] == scale], scale
        )
        for scale in dict.fromkeys(study.scale.values())
        for n in lengths[:_MOST_LENGTHS]
    ]
    caption = (
        "Each cell is the root of the mean squared error over a scenario's strata; a blank one "
        "lacks valid fits in some. Rows are in order of the last column, the mean of the "
        "strata's own RMSEs, except that those who fail more often come last."
    )
    if len(lengths) > _MOST_LENGTHS:
        caption += f" The {_MOST_LENGTHS} shortest of {len(lengths)} lengths are drawn."
    return Chart(caption, [part for part in parts if part.cells.notna().any(axis=None)])


def heatmap_at(run: Run, length: int, names: list[str], unit: str = "H") -> Heatmap:
    from lrdbench.evaluation.like_for_like import tiers
    from lrdbench.report.views.scenarios import by_scenario, mean_rmse

    cells = by_scenario(run, "rmse", length).loc[names]
    mean = mean_rmse(run, length)["rmse"]
    cells.insert(cells.shape[1], "Mean RMSE", mean, allow_duplicates=True)
    fits = by_scenario(run, "rmse", length, "n_included").loc[names]
    failed = 1 - (fits / fits.max()).fillna(0).mean(axis=1)
    cells = cells.iloc[np.lexsort((cells.iloc[:, -1], tiers(failed.to_numpy())))]
    darkest = min(cells.max(axis=None), _DARKEST * cells.median(axis=None))
    return Heatmap(cells=cells, label=f"RMSE of {unit} at n = {length:,}", darkest=darkest)
