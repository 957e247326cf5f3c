"""Hypothesis tests: their power, and their p-values under the null."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from lrdbench.core.estimands import Estimand
from lrdbench.report.figures.against_key import stacked
from lrdbench.report.figures.charts import Chart, Curves, first_panels
from lrdbench.report.figures.registry import figure
from lrdbench.report.views.missing import NoData

if TYPE_CHECKING:
    from lrdbench.report.views.study import Study

# Finer near zero, where tests are used.
_ALPHAS = np.r_[0:0.1:0.005, 0.1:1.001:0.02]


@figure("power_curve", title="Power against the truth", section="tests")
def power_curve(study: Study) -> Chart:
    """Each test's rejection rate against true H (or d), a panel for each process and length."""
    from lrdbench.report.views.rejections import main_alpha

    rows = study.by_stratum(study.require("rejection_rate"))
    if not study.simulated:
        raise NoData("it needs simulated series")
    swept = study.design.sweeps(*study.truth_keys(Estimand.H))
    x = f"true {study.memory_scale.symbol}" if swept else "estimator"
    entry = {
        "metric": study.require("rejection_rate"),
        "x": x,
        "where": {"level": main_alpha(rows)},
    }
    chart = stacked(study, entry, guide_label="Nominal size")
    text = " Where a test's null hypothesis is true the rate is its size, and elsewhere its power."
    return replace(chart, caption=chart.caption + text)


@figure("null_p_values", title="P-values under the null", section="tests", order=1)
def null_p_values(study: Study) -> Chart:
    """The distribution function of each test's p-values, a panel for each null stratum."""
    import pandas as pd

    nulls = study.by_stratum(study.require("empirical_size"))[["stratum", "estimator"]]
    nulls = nulls.drop_duplicates().assign(panel=lambda rows: rows["stratum"])
    # Strata that are null for the most tests come first.
    nulls = nulls.iloc[
        np.lexsort((nulls["stratum"], -nulls.groupby("stratum", observed=True).transform("size")))
    ]
    (shown, shortened), labels = first_panels(nulls), study.design.labels()
    fits = study.fits("point").dropna(subset="point")
    p_values = fits.groupby(["stratum", "estimator"], observed=True)["point"]
    curves = []
    for row in shown.itertuples():
        ordered = np.sort(p_values.get_group((row.stratum, row.estimator)))
        shares = np.searchsorted(ordered, _ALPHAS, "right") / ordered.size
        line = pd.DataFrame({"x": _ALPHAS, "value": shares})
        curves.append(line.assign(estimator=row.estimator, panel=labels[row.stratum]))
    rows = pd.concat(curves).assign(low=np.nan, high=np.nan)
    guide = rows.loc[rows["x"].isin(_ALPHAS[[0, -1]]), ["panel", "x"]].drop_duplicates()
    part = Curves(
        rows=rows,
        x_label="Alpha",
        y_label="Share of p-values at or below alpha",
        guide=guide.assign(value=guide["x"]),
        guide_label="Uniform",
        square=True,
    )
    caption = (
        "A test with the right size at every alpha follows the diagonal. Above it the test rejects "
        "too often, and below it too seldom."
    )
    return Chart(caption + shortened, [part])
