"""What contamination does to estimates, and what corrections win back."""

from __future__ import annotations

from typing import TYPE_CHECKING

from lrdbench.report.figures.charts import Chart, Curves, Dots, first_panels
from lrdbench.report.figures.registry import figure
from lrdbench.report.views.missing import NoData
from lrdbench.report.wording import BARS, DAMAGE, ERRORS, metric_title

if TYPE_CHECKING:
    import pandas as pd

    from lrdbench.report.views.study import Study


@figure("degradation_curve", title="Degradation under contamination", section="stress")
def degradation_curve(study: Study) -> Chart:
    """Drift of the estimate (or else its error) against severity, a panel for each operator."""
    import pandas as pd

    design = study.design
    if not design.severities:
        raise NoData("the manifest has no contamination")
    metric = study.require(*DAMAGE)
    rows = study.pooled(metric, design.treatments)
    correction = rows["Correction"].iloc[0]
    rows = rows[rows["Correction"] == correction]
    if metric in ERRORS:
        clean = rows[rows["Contamination"] == design.NONE]
    else:  # a clean series, paired with itself
        clean = rows.drop_duplicates("estimator").assign(
            value=float(metric.endswith("ratio")), low=float("nan"), high=float("nan")
        )
    panels, x_names = [], {}
    for title, severities in design.severities.items():
        x = rows["Contamination"].map({label: at for at, label in enumerate(severities, 1)})
        panels += [clean.assign(panel=title, x=0), rows.assign(panel=title, x=x)[x.notna()]]
        x_names[title] = ["clean", *severities.values()]
    rows, shortened = first_panels(pd.concat(panels))
    parts = [
        Curves(
            rows=part,
            x_names=x_names,
            x_label="Severity",
            y_label=f"{metric_title(metric)}, {scale}",
        )
        for scale, part in study.by_scale(rows)
    ]
    after = "" if correction == design.NONE else f", after {correction}"
    return Chart(f"Means over the processes of the design{after}. {BARS}{shortened}", parts)


@figure("correction_effect", title="Error with and without corrections", section="corrections")
def correction_effect(study: Study) -> Chart:
    """Each estimator's error, a panel for each correction and one for none."""
    design = study.design
    if "Correction" not in design.table:
        raise NoData("the manifest has no preprocessing")
    return _against_baseline(
        study, design.treatments["Correction"].replace(design.NONE, "uncorrected")
    )


@figure("learned_vs_classical", title="In and outside the training range", section="learned")
def learned_vs_classical(study: Study) -> Chart:
    """Each estimator's error on series like the training set, and on each kind unlike it."""
    if study.regimes is None:
        raise NoData("it needs ml_training and simulated test series")
    return _against_baseline(study, study.regimes["Test series"])


def _against_baseline(study: Study, panels: pd.Series) -> Chart:
    """The mean error in each panel's strata, with the first panel's repeated in the others."""
    metric = study.require(*ERRORS)
    rows = study.pooled(metric, panels.to_frame("name"))
    rows, shortened = first_panels(rows.assign(panel=rows["name"]))
    first = rows["panel"].iloc[0]
    baseline = rows.loc[rows["panel"] == first, ["estimator", "value"]]
    cloud = rows[["panel", "estimator"]].merge(baseline)
    parts = [
        Dots(rows=part, cloud=cloud, x_label=f"{metric_title(metric)} of {scale}", from_zero=True)
        for scale, part in study.by_scale(rows)
    ]
    caption = f"Means over the strata of each panel; faint ticks repeat the panel “{first}”."
    return Chart(f"{caption} {BARS}{shortened}", parts)
