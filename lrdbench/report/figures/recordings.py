"""Observed series: between conditions, and over time."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from lrdbench.core.estimands import Estimand, convert
from lrdbench.report.figures.charts import (
    MAX_PANELS,
    Chart,
    Dots,
    Subchart,
    Timelines,
    first_panels,
)
from lrdbench.report.figures.registry import figure
from lrdbench.report.views.missing import NoData

if TYPE_CHECKING:
    import pandas as pd

    from lrdbench.report.views.study import Study

_TIME_LABELS = {"date": "Date", "s": "Time (s)", "time": "Time", "sample": "Sample"}
_MOST_CONDITIONS = 24


@figure("condition_contrasts", title="Differences between conditions", section="conditions")
def condition_contrasts(study: Study) -> Chart:
    """The contrast between conditions with its interval, and each subject's mean behind it."""
    from lrdbench.evaluation.contrasts import subject_means
    from lrdbench.report.views.contrasts import pair

    contrasts = study.contrasts.dropna(subset="difference")
    if contrasts.empty:
        raise NoData("it needs observed series with two or more values of the label condition")
    names = {"estimator_name": "estimator", "ci_low": "low", "ci_high": "high"}
    rows = contrasts.rename(columns=names | {"difference": "value"})
    rows["panel"] = [_joined(pair(row), row.pipeline) for row in contrasts.itertuples()]
    rows, shortened = first_panels(rows)
    means = subject_means(study.run).rename(columns=names).dropna(subset="value")
    means = means[means["condition"].isin(means["condition"].unique()[:_MOST_CONDITIONS])]
    named = means[means["subject"] != ""]
    a, b = (
        rows.drop(columns="value").merge(
            named.rename(columns={"condition": side}), on=["estimator", "pipeline", side]
        )
        for side in ("condition_a", "condition_b")
    )
    paired = a.merge(b, on=["panel", "estimator", "subject"])
    cloud = paired.assign(value=paired["value_y"] - paired["value_x"])

    parts: list[Subchart] = []
    for scale, own in study.by_scale(rows):
        guides = dict.fromkeys(own["panel"], 0.0)
        parts.append(Dots(rows=own, cloud=cloud, x_label=f"Difference in {scale}", guides=guides))
    for scale, own in study.by_scale(means):
        panels = list(map(_joined, own["estimator"], own["pipeline"]))
        subjects, _ = first_panels(own.assign(panel=panels, estimator=own["condition"]))
        centres = (
            subjects.groupby(["panel", "estimator"], sort=False, observed=True)["value"]
            .mean()
            .reset_index()
        )
        centres = centres.assign(low=math.nan, high=math.nan)
        parts.append(
            Dots(rows=centres, cloud=subjects, x_label=f"Mean {scale} of a subject", share_x=False)
        )
    caption = (
        "Above, each difference with its 95% interval; faint ticks are the differences of subjects "
        "who are in both conditions. Below, each condition's mean; faint ticks are its subjects."
    )
    return Chart(caption + shortened, parts)


@figure("estimates_over_time", title="Estimates over time", section="series", order=-1)
def estimates_over_time(study: Study) -> Chart:
    """Each window's estimate against the time of its middle, with its 95% interval."""
    strata = study.run.strata
    if study.simulated or "window_start" not in strata:
        raise NoData("it needs observed series that a window step has split")
    fits = study.common_estimates.astype({"estimator": str})
    fits = fits[fits["stratum"].map(strata["window"]).notna()]
    where = strata.loc[fits["stratum"]].set_axis(fits.index)
    fits = fits.assign(
        x=(where["window_start"] + where["window_end"]) / 2,
        unit=where["window_unit"],
        panel=fits["stratum"].map(_series_names(study)),
    )
    fits = fits[fits.groupby(["panel", "estimator"], observed=True)["value"].transform("count") > 0]
    if (
        fits["estimator"].nunique() > 1
        and fits.groupby(["panel", "estimator"], observed=True).ngroups <= MAX_PANELS
    ):
        fits = fits.assign(panel=list(map(_joined, fits["panel"], fits["estimator"])))
    fits, shortened = first_panels(fits)
    parts = []
    for scale, names in study.comparable.items():
        shown, numbers = study.axis_scale(scale), ["value", "low", "high"]
        for unit, rows in fits[fits["estimator"].isin(names)].groupby(
            "unit", sort=False, observed=True
        ):
            parts.append(
                Timelines(
                    rows=rows.assign(**convert(rows[numbers], scale, shown)),
                    x_label=_TIME_LABELS.get(str(unit), str(unit)),
                    y_label=shown.symbol + (f", by {names[0]}" if len(names) == 1 else ""),
                    dated=unit == "date",
                    guide=convert(0.5, scale, shown) if scale is Estimand.H else None,
                )
            )
    caption = (
        "Each estimate stands at the middle of its window, and a gap is a failed fit. Bands are "
        "95% intervals, where the estimator gives one; each holds for its own window, and windows "
        "that overlap are not independent."
    )
    if Estimand.H in study.comparable:
        caption += " The dashed line is the value without long memory."
    return Chart(caption + shortened, parts)


def _series_names(study: Study) -> pd.Series:
    """Stratum -> the series that its window was cut from, and its correction."""
    names = study.design.table["Series"].str.replace(r"::window\(\d+\)$", "", regex=True)
    corrections = study.design.treatments["Correction"].replace(study.design.NONE, "")
    return names.combine(corrections, _joined)


def _joined(*words: str) -> str:
    return ", ".join(filter(None, words))
