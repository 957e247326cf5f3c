"""Hypothesis tests: their power, and their p-values under the null."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from lrdbench.core.estimands import Estimand
from lrdbench.report.figures.charts import MAX_PANELS, Chart, Curves, Dots, Subchart
from lrdbench.report.figures.registry import figure
from lrdbench.report.views.missing import NoData
from lrdbench.report.wording import BARS, level

if TYPE_CHECKING:
    import pandas as pd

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
    alpha = main_alpha(rows)
    in_d = "d" in study.design.table and "H" not in study.design.table
    scale = Estimand.D if in_d else Estimand.H
    rows = rows[rows["nominal"] == alpha].sort_values("stratum", kind="stable")
    rows = rows.assign(
        x=rows["stratum"].map(study.truth(scale)),
        panel=rows["stratum"].map(study.design.labels(without=study.truth_keys(scale))),
        low=rows["low"].clip(lower=0),
        high=rows["high"].clip(upper=1),
    )
    is_curve = rows.groupby("panel", observed=True)["x"].transform("nunique") > 1
    label = f"Rejection rate at {level(alpha)}"
    parts: list[Subchart] = []
    if len(curves := _first(rows[is_curve])):
        guide = curves[["panel", "x"]].drop_duplicates().assign(value=alpha)
        parts.append(
            Curves(
                rows=curves,
                x_label=f"True {scale.symbol}",
                y_label=label,
                guide=guide,
                guide_label="Nominal size",
            )
        )
    if len(dots := _first(rows[~is_curve])):
        dots = dots.assign(panel=dots["stratum"].map(study.design.labels()))
        guides = dict.fromkeys(dots["panel"], alpha)
        parts.append(Dots(rows=dots, x_label=label, guides=guides, from_zero=True))
    caption = (
        "Where a test's null hypothesis is true the rate is its size, and belongs on the dashed "
        f"line; elsewhere it is its power. {BARS}"
    )
    return Chart(caption + _left_out(rows, curves, dots), parts)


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
    shown, labels = _first(nulls), study.design.labels()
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
    return Chart(caption + _left_out(nulls, shown), [part])


def _first(rows: pd.DataFrame) -> pd.DataFrame:
    return rows[rows["panel"].isin(rows["panel"].unique()[:MAX_PANELS])]


def _left_out(rows: pd.DataFrame, *drawn: pd.DataFrame) -> str:
    left = rows["stratum"].nunique() - sum(part["stratum"].nunique() for part in drawn)
    return f" Strata left out for want of room: {left:,}." if left else ""
