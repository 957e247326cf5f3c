"""Errors against the truth."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from lrdbench.core.estimands import Estimand, Role, convert_spread
from lrdbench.report.figures.against_key import stacked
from lrdbench.report.figures.charts import Chart, Curves, Dots, Violins, first_panels
from lrdbench.report.figures.registry import figure
from lrdbench.report.views.missing import NoData
from lrdbench.report.wording import BARS, ERRORS, metric_title

if TYPE_CHECKING:
    from lrdbench.report.views.study import Study


def _sweeps_truth(study: Study) -> bool:
    return study.design.sweeps(*study.truth_keys(Estimand.H))


@figure("error_by_estimator", title="Error by estimator", section="accuracy", order=-1)
def error_by_estimator(study: Study) -> Chart:
    """Each estimator's RMSE (or else MAE) over the whole design, with every stratum behind it."""
    metric = study.require(*ERRORS)
    title, cloud = metric_title(metric), study.by_stratum(metric)
    parts = [
        Dots(
            rows=rows.sort_values(["incomplete", "value"]),
            cloud=cloud,
            x_label=f"{title} of {scale}",
            from_zero=True,
        )
        for scale, rows in study.by_scale(study.overall(metric))
    ]
    return Chart(
        f"Large marks are the mean {title} over strata; faint ticks are the strata. {BARS}", parts
    )


@figure(
    "bias_vs_truth",
    title="Bias against the true value",
    section="accuracy",
    suits=lambda study: _sweeps_truth(study),
)
def bias_vs_truth(study: Study) -> Chart:
    """Bias against the true H, d or timescale, a panel for each process and length."""
    return _curves(study, "bias")


@figure(
    "rmse_vs_truth",
    title="RMSE against the true value",
    section="accuracy",
    suits=lambda study: _sweeps_truth(study) and not study.design.sweeps("n"),
)
def rmse_vs_truth(study: Study) -> Chart:
    """RMSE against the true H or d, with the Cramér-Rao bound on clean fGn and ARFIMA(0,d,0)."""
    return _with_bound(study, _curves(study, "rmse", log_y=True))


@figure(
    "rmse_vs_length",
    title="RMSE against series length",
    section="accuracy",
    suits=lambda study: study.design.sweeps("n"),
)
def rmse_vs_length(study: Study) -> Chart:
    """RMSE against n on log axes, with the Cramér-Rao bound on clean fGn and ARFIMA(0,d,0)."""
    return _with_bound(study, _curves(study, "rmse", "n", log_x=True, log_y=True))


@figure(
    "accuracy_vs_runtime",
    title="Accuracy against runtime",
    section="accuracy",
    order=1,
    suits=lambda study: len(study.names) > 2,
)
def accuracy_vs_runtime(study: Study) -> Chart:
    """Mean error against the CPU time of one point estimate, on log axes."""
    metric = study.require(*ERRORS)
    seconds = study.overall(study.require("runtime")).set_index("estimator")["value"]
    rows = study.overall(metric)
    rows = rows.assign(x=1e3 * rows["estimator"].map(seconds)).query("x > 0")
    parts = [
        Curves(
            rows=part,
            x_label="CPU milliseconds a fit",
            y_label=f"{metric_title(metric)} of {scale}",
            log_x=True,
            log_y=True,
        )
        for scale, part in study.by_scale(rows)
    ]
    return Chart(f"Means over strata; lower left is better. Intervals are not timed. {BARS}", parts)


@figure(
    "error_distribution",
    title="Distribution of errors",
    section="accuracy",
    suits=lambda study: False,
)
def error_distribution(study: Study) -> Chart:
    """Every error of each estimator, as violins, a panel a stratum. Drawn only if it is named."""
    fits = study.fits("point").dropna()
    valued = [name for name, kind in study.estimand.items() if kind.role is Role.VALUE]
    if "truth" not in fits or (fits := fits[fits["estimator"].isin(valued)]).empty:
        raise NoData("it needs valid estimates of a known truth")
    rows = fits.assign(
        value=fits["point"] - fits["truth"], panel=fits["stratum"].map(study.design.labels())
    )
    rows, shortened = first_panels(rows.astype({"estimator": str}))
    parts = [Violins(rows=part, x_label=f"Error in {s}") for s, part in study.by_scale(rows)]
    return Chart(f"Lines within a violin are its quartiles.{shortened}", parts)


def _curves(study: Study, metric: str, x: str = "", **style: Any) -> Chart:
    """Against the truth by default, with a part for each unit of error."""
    treatments = [key for key in study.design.treatments if key in study.design.table]
    untreated = {
        key.lower(): study.design.NONE for key in treatments if len(study.design.untreated)
    }
    entries = (
        {
            "metric": study.require(metric),
            "x": x or f"true {study.axis_scale(study.estimand[names[0]]).symbol}",
            "where": {"estimator": names, **untreated},
        }
        for _, rows in study.by_scale(study.overall(study.require(metric)))
        for names in [list(rows["estimator"])]
    )
    return stacked(study, *entries, **style)


def _with_bound(study: Study, chart: Chart) -> Chart:
    """Add the least standard deviation of an unbiased estimator, where it is known."""
    parts, note = [], ""
    for part in chart.subcharts:
        assert isinstance(part, Curves)
        points = part.rows.drop_duplicates("stratum")
        least = np.sqrt([study.outline.cells[at].spec.least_variance for at in points["stratum"]])
        estimand = study.estimand[study.names[points["place"].iloc[0]]]
        if estimand.is_memory and np.isfinite(least).any():
            guide = points.assign(value=convert_spread(least, Estimand.H, estimand))
            part = replace(part, guide=guide.dropna(subset="value"), guide_label="Cramér-Rao bound")
            note = " No unbiased estimator can fall below the dashed bound; a biased one can."
        parts.append(part)
    return replace(chart, caption=chart.caption + note, subcharts=parts)
