"""Calling long memory where it is, and where it is not."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from lrdbench.core.estimands import Estimand
from lrdbench.report.figures.charts import Chart, Curves, Dots
from lrdbench.report.figures.registry import figure
from lrdbench.report.views.missing import NoData
from lrdbench.report.wording import BARS, FALSE_CALLS, metric_title

if TYPE_CHECKING:
    from lrdbench.report.views.study import Study


@figure("false_positive_lrd", title="False calls of long memory", section="false-positives")
def false_positive_lrd(study: Study) -> Chart:
    """How often an estimate passes the threshold on series without long memory."""
    metric = study.require(*FALSE_CALLS)
    rows = study.overall(metric)
    rows = rows.assign(low=rows["low"].clip(lower=0), high=rows["high"].clip(upper=1))
    dots = Dots(
        rows=rows, cloud=study.by_stratum(metric), x_label=metric_title(metric), from_zero=True
    )
    caption = "Large marks are means over the strata without long memory; faint ticks are those"
    return Chart(f"{caption} strata. {BARS}", [dots])


@figure("roc_curve", title="ROC curves", section="discrimination")
def roc_curve(study: Study) -> Chart:
    """True against false positive rate of each discriminator, over all thresholds."""
    import pandas as pd

    curves = []
    if names := study.comparable.get(Estimand.CLASS):
        fits = study.fits("point").dropna()
        for name, scored in fits[fits["estimator"].isin(names)].groupby("estimator", observed=True):
            # Tied scores are passed together, which draws a diagonal step.
            counts = (
                scored.groupby(-scored["point"], observed=True)["truth"]
                .agg(["sum", "size"])
                .cumsum()
            )
            true, false = np.r_[0, counts["sum"]], np.r_[0, counts["size"] - counts["sum"]]
            if true[-1] and false[-1]:
                points = {"x": false / false[-1], "value": true / true[-1]}
                curves.append(pd.DataFrame(points).assign(estimator=name, panel=""))
    if not curves:
        raise NoData("it needs a discriminator, and series both with and without long memory")
    part = Curves(
        rows=pd.concat(curves).assign(low=np.nan, high=np.nan),
        x_label="False positive rate",
        y_label="True positive rate",
        guide=pd.DataFrame({"panel": "", "x": [0, 1], "value": [0, 1]}),
        guide_label="Chance",
        square=True,
    )
    return Chart("All valid fits are pooled, so a stratum weighs as its replicates do.", [part])
