"""Errors against the truth."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from lrdbench.core.estimands import Estimand, Role, convert_spread
from lrdbench.report.figures.charts import Chart, Curves, Dots, Violins, first_panels
from lrdbench.report.figures.registry import figure
from lrdbench.report.views.missing import NoData
from lrdbench.report.wording import BARS, ERRORS, metric_title

if TYPE_CHECKING:
    import pandas as pd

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
    return _curves(study, "bias", against_length=False)


@figure(
    "rmse_vs_truth",
    title="RMSE against the true value",
    section="accuracy",
    suits=lambda study: _sweeps_truth(study) and not study.design.sweeps("n"),
)
def rmse_vs_truth(study: Study) -> Chart:
    """RMSE against the true H or d, with the Cramér-Rao bound on clean fGn and ARFIMA(0,d,0)."""
    return _curves(study, "rmse", against_length=False)


@figure(
    "rmse_vs_length",
    title="RMSE against series length",
    section="accuracy",
    suits=lambda study: study.design.sweeps("n"),
)
def rmse_vs_length(study: Study) -> Chart:
    """RMSE against n on log axes, with the Cramér-Rao bound on clean fGn and ARFIMA(0,d,0)."""
    return _curves(study, "rmse", against_length=True)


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


def _curves(study: Study, metric: str, against_length: bool) -> Chart:
    design = study.design
    rows = study.by_stratum(study.require(metric))
    untreated = rows["stratum"].isin(design.untreated)
    note = ""
    if untreated.any() and not untreated.all():
        rows, note = rows[untreated], " Only series without contamination or correction are shown."
    parts = []
    for scale, part in study.by_scale(rows):
        estimand = study.estimand[part["estimator"].iloc[0]]
        x, axis = study.truth(study.axis_scale(estimand)), study.truth_keys(estimand)
        if against_length:
            x, axis = {at: cell.spec.n for at, cell in enumerate(design.cells)}, ("n",)
        part = part.assign(x=part["stratum"].map(x).astype(float)).dropna(subset="x")
        part = part.assign(panel=part["stratum"].map(design.labels(without=axis)))
        part, shortened = first_panels(part.sort_values("stratum", kind="stable"))
        note += "" if shortened in note else shortened
        bound = _bound(study, part, estimand) if metric == "rmse" else None
        if len(part):
            parts.append(
                Curves(
                    rows=part,
                    x_label="Series length n"
                    if against_length
                    else f"True {study.axis_scale(estimand).symbol}",
                    y_label=f"{metric_title(metric)} of {scale}",
                    log_x=against_length,
                    log_y=metric == "rmse",
                    zero_line=metric == "bias",
                    guide=bound,
                    guide_label="Cramér-Rao bound",
                )
            )
    if not parts:
        raise NoData("no stratum has a true value")
    if any(part.guide is not None for part in parts):
        note += " No unbiased estimator can fall below the dashed bound; a biased one can."
    return Chart(BARS + note, parts)


def _bound(study: Study, rows: pd.DataFrame, estimand: Estimand) -> pd.DataFrame | None:
    """The least standard deviation of an unbiased estimator, in the strata where it is known."""
    if not estimand.is_memory:
        return None
    points = rows.drop_duplicates("stratum")
    cells = study.outline.cells
    least = np.sqrt([cells[stratum].spec.least_variance for stratum in points["stratum"]])
    points = points.assign(value=convert_spread(least, Estimand.H, estimand))
    return points.dropna(subset="value") if np.isfinite(least).any() else None
