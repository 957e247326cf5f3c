"""The estimators' intervals, and the benchmark's own."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from lrdbench.core.results import bound_columns
from lrdbench.report.figures.against_key import stacked
from lrdbench.report.figures.charts import Chart, Dots, Zips, first_panels
from lrdbench.report.figures.registry import figure
from lrdbench.report.views.missing import NoData
from lrdbench.report.wording import BARS, level, metric_title, nearest_95

if TYPE_CHECKING:
    from lrdbench.report.views.study import Study

_ZIP_LINES = 200


@figure(
    "coverage_calibration",
    title="Coverage against nominal",
    section="calibration",
    suits=lambda study: study.replicates > 1,
)
def coverage_calibration(study: Study) -> Chart:
    """The share of intervals that hold the truth, against the share that they promise."""
    from lrdbench.report.views.counts import over_strata

    rows = study.overall(study.require("coverage"))
    rows = rows.assign(low=rows["low"].clip(lower=0), high=rows["high"].clip(upper=1))
    levels = sorted(rows["nominal"].unique())
    over = over_strata(study, study.by_stratum(study.require("coverage")))
    if len(levels) == 1:
        dots = Dots(
            rows=rows,
            cloud=study.by_stratum(study.require("coverage")),
            guides={"": levels[0]},
            x_label=f"Coverage of {level(levels[0])} intervals",
        )
        caption = f"Large marks are means over {over}, faint ticks the strata; the dashed line is"
        return Chart(f"{caption} the nominal level. {BARS}", [dots])
    entry = {"metric": study.require("coverage"), "x": "nominal", "average": "all"}
    return stacked(study, entry, guide_label="Nominal")


@figure(
    "zip_plot",
    title="Zip plot",
    section="calibration",
    suits=lambda study: study.has("coverage") and study.replicates >= 20,
)
def zip_plot(study: Study) -> Chart:
    """Intervals less the truth, stacked by how nearly they miss it.

    After Morris, White and Crowther (2019). Calibrated intervals start to miss at the dashed line.
    """
    levels = {nominal for entry in study.outline.estimators for nominal in entry.ci_levels}
    if not levels or study.run.truths.empty:
        raise NoData("it needs intervals and a known truth")
    nominal = nearest_95(levels)
    lower, upper = bound_columns(nominal)
    fits = study.fits("point", lower, upper).dropna()
    fits = fits.assign(low=fits[lower] - fits["truth"], high=fits[upper] - fits["truth"])
    # Above 1 exactly when the interval misses, whether or not it is centred on the estimate.
    miss = (fits["low"] + fits["high"]).abs() / (fits["high"] - fits["low"])
    ranked = miss.groupby(fits["estimator"], observed=True)
    rank, count = ranked.rank(method="first"), ranked.transform("size")
    step = np.floor(rank * _ZIP_LINES / count + 0.5)
    shown = step > np.floor((rank - 1) * _ZIP_LINES / count + 0.5)
    rows = fits.assign(centile=100 * (rank - 0.5) / count)[shown]
    rows = rows.sort_values("estimator").astype({"estimator": str})
    parts = [
        Zips(rows=part, nominal=nominal, x_label=f"{level(nominal)} interval less true {scale}")
        for scale, part in study.by_scale(rows)
    ]
    return Chart(
        f"Up to {_ZIP_LINES} intervals an estimator, evenly spaced in the ranking of all its fits. "
        "Black ones miss the truth; for calibrated intervals they begin at the dashed line.",
        parts,
    )


@figure("benchmark_uncertainty_intervals", title="Bootstrap intervals", section="uncertainty")
def benchmark_uncertainty_intervals(study: Study) -> Chart:
    """Bootstrap intervals of the means over strata, a panel for each metric."""
    import pandas as pd

    from lrdbench.report.views.uncertainty import monte_carlo_note

    rows = study.uncertainty[study.uncertainty["estimator_a"] == ""]
    if rows.empty:
        raise NoData("it needs bootstrap intervals, from the manifest's uncertainty block")
    nominal = rows["nominal"].max()
    rows = rows[rows["nominal"] == nominal]
    own = rows["estimator"].isin(study.names)
    if own.any():
        keys = ["estimator", "metric"]
        counted = pd.concat(map(study.overall, rows["metric"].unique())).drop_duplicates(keys)
        rows = rows[own].merge(counted[[*keys, "incomplete"]], how="left")
    titles = list(map(metric_title, rows["metric"], rows["metric_nominal"]))
    rows, shortened = first_panels(rows.assign(panel=titles))
    kind, caption = "Monte Carlo interval", monte_carlo_note(study)
    if rows["low"].isna().all():
        rows = rows.assign(low=rows["design_low"], high=rows["design_high"])
        kind = "interval over strata"
        caption += " Bars resample the strata: they show how much a mean depends on their choice."
    label = f"mean, with its {level(nominal)} {kind}"
    if own.any():
        parts = [(f"Estimators of {scale}: {label}", part) for scale, part in study.by_scale(rows)]
    else:
        parts = [(f"M{label[1:]}", rows.assign(estimator=rows["estimator"].map(study.title_of)))]
    return Chart(
        caption + shortened,
        [Dots(rows=part, x_label=label, share_x=False) for label, part in parts],
    )
