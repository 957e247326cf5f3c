"""How far estimates differ: between estimators, between variants and between series."""

from __future__ import annotations

from itertools import combinations
from typing import TYPE_CHECKING

from lrdbench.core.estimands import Estimand, Mode, convert
from lrdbench.report.figures.charts import Chart, Dots, Heatmap, first_panels
from lrdbench.report.figures.registry import figure
from lrdbench.report.views.missing import NoData
from lrdbench.report.wording import SENSITIVITY, metric_title

if TYPE_CHECKING:
    from lrdbench.report.views.study import Study

_MAX_HEATMAP_ROWS = 40


def _unit(study: Study, scale: Estimand) -> str:
    """The unit of a difference taken on the H scale, which is the same in d but not in beta."""
    return "d" if study.axis_scale(scale) is Estimand.D else scale.symbol


@figure(
    "disagreement_heatmap",
    title="Disagreement between estimators",
    section="disagreement",
    suits=lambda study: len(study.names) > 2,
)
def disagreement_heatmap(study: Study) -> Chart:
    """The mean absolute difference between each two estimators of one quantity."""
    import pandas as pd

    rows = study.overall(study.require("pairwise_estimator_disagreement"))
    values = dict(zip(rows["estimator"], rows["value"], strict=True))
    parts = []
    for scale, names in study.comparable.items():
        cells = pd.DataFrame(index=names, columns=names, dtype=float)
        for first, second in combinations(names, 2):
            cells.loc[second, first] = values.get(f"{first}__vs__{second}", float("nan"))
        if cells.notna().any(axis=None):
            label = f"Mean absolute difference in {_unit(study, scale)}"
            parts.append(Heatmap(cells=cells.iloc[1:, :-1], label=label))
    return Chart("Means over strata. Each pair appears once; a blank cell has no value.", parts)


@figure("sensitivity_heatmap", title="Sensitivity to scales and windows", section="sensitivity")
def sensitivity_heatmap(study: Study) -> Chart:
    """The spread among each estimator's variants, stratum by stratum."""
    metric = study.require(*SENSITIVITY)
    rows = study.by_stratum(metric)
    strata = rows["stratum"].unique()
    rows = rows[rows["stratum"].isin(sorted(strata)[:_MAX_HEATMAP_ROWS])]
    parts = []
    for scale, names in study.comparable.items():
        bases = [entry.base_name for entry in study.outline.estimators if entry.name in names]
        part = rows[rows["estimator"].isin(bases)]
        if len(part):
            cells = part.pivot(index="stratum", columns="estimator", values="value")
            label = f"{metric_title(metric)}, {_unit(study, scale)}"
            parts.append(Heatmap(cells=cells.rename(index=study.design.labels()), label=label))
    caption = "How far an estimate moves between variants. A blank cell has no value."
    if len(strata) > _MAX_HEATMAP_ROWS:
        caption += f" The first {_MAX_HEATMAP_ROWS} of {len(strata):,} strata are drawn."
    return Chart(caption, parts)


@figure(
    "estimates_overview",
    title="Estimates",
    section="series",
    suits=lambda study: study.outline.mode is Mode.OBSERVATIONAL,
)
def estimates_overview(study: Study) -> Chart:
    """Every estimator's estimates, a panel for each series, or for each group of many series."""
    fits = study.common_estimates.dropna(subset="value").astype({"estimator": str})
    if fits.empty:
        raise NoData("no fit is valid")
    design, cloud, own = study.design, None, study.memory_scale
    of_memory, numbers = (
        fits["estimator"].isin(study.comparable.get(Estimand.H, [])),
        ["value", "low", "high"],
    )
    fits.loc[of_memory, numbers] = convert(fits.loc[of_memory, numbers], Estimand.H, own)
    no_memory = convert(0.5, Estimand.H, own)
    if len(study.run.records) <= 6:
        rows = fits.assign(panel=fits["stratum"].map(design.labels()))
        caption = "Bars are 95% intervals, where the estimator gives one."
    else:
        key = next(iter(design.groupings), None)
        kept = {key, "Correction"}
        groups = design.labels(without=tuple(name for name in design.table if name not in kept))
        if len(groups.unique()) > 1:
            groups = groups.replace("", "others" if key else "uncorrected")
        cloud = fits.assign(panel=fits["stratum"].map(groups))
        grouped = cloud.groupby(["panel", "estimator"], sort=False, observed=True)["value"]
        rows = grouped.quantile([0.5, 0.25, 0.75]).unstack(sort=False)
        rows = rows.rename(columns={0.5: "value", 0.25: "low", 0.75: "high"}).reset_index()
        caption = "Large marks are medians over series, bars the quartiles, faint ticks the series."
    rows, shortened = first_panels(rows)
    parts = [
        Dots(
            rows=part,
            cloud=cloud,
            x_label=f"Estimate of {study.axis_scale(scale).symbol}",
            guides=dict.fromkeys(part["panel"], no_memory) if scale is Estimand.H else {},
        )
        for scale, names in study.comparable.items()
        if len(part := rows[rows["estimator"].isin(names)])
    ]
    if Estimand.H in study.comparable:
        caption += (
            f" The dashed line is {own.symbol} = {no_memory:g}, the value without long memory."
        )
    return Chart(caption + shortened, parts)
