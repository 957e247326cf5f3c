"""Results against the parameters of an estimator's ``grid``."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from lrdbench.core.estimands import Role
from lrdbench.core.parameters import plain
from lrdbench.report import wording
from lrdbench.report.figures.charts import Chart, Curves
from lrdbench.report.figures.registry import figure
from lrdbench.report.views.missing import NoData

if TYPE_CHECKING:
    import pandas as pd

    from lrdbench.report.views.study import Study

# Up to this many strata get a panel each, beside that of their mean.
_MAX_STRATA = 8
_MAX_PARAMETERS = 3


@figure("metric_vs_parameter", title="Effect of the grid's parameters", section="sensitivity")
def metric_vs_parameter(study: Study) -> Chart:
    """The main metric against each parameter of a `grid`; for observed series, the estimate."""
    from lrdbench.report.views.sensitivity import sweeps

    swept = sweeps(study)
    if not swept:
        raise NoData("no estimator has a grid")
    subcharts, captions = [], []
    for key in list(dict.fromkeys(key for sweep in swept for key in sweep.keys))[:_MAX_PARAMETERS]:
        members = [member for sweep in swept if key in sweep.keys for member in sweep.members]
        for scale in dict.fromkeys(study.scale[member.name] for member in members):
            own = {each.name: each for each in members if study.scale[each.name] == scale}
            rows, y_label, caption = (_metric if study.simulated else _estimates)(study, list(own))
            if len(rows):
                captions.append(caption)
                values = {name: each.grid[key] for name, each in own.items()}
                lines = {name: each.name_without([key]) for name, each in own.items()}
                subcharts.append(_curves(rows, values, lines, key, y_label, study.position))
    return Chart(" ".join(dict.fromkeys(captions)), subcharts)


def _curves(
    rows: pd.DataFrame,
    values: dict[str, Any],
    lines: dict[str, str],
    key: str,
    y_label: str,
    position: dict[str, int],
) -> Curves:
    x, x_names = values, {}
    numeric = all(type(value) in (int, float) for value in values.values())
    if not numeric:
        names = list(dict.fromkeys(map(plain, values.values())))
        x = {name: names.index(plain(value)) for name, value in values.items()}
        x_names = dict.fromkeys(rows["panel"], names)
    return Curves(
        rows=rows.assign(x=rows["estimator"].map(x), estimator=rows["estimator"].map(lines)),
        x_label=key,
        y_label=y_label,
        x_names=x_names,
        log_x=numeric and 0 < 8 * min(x.values()) <= max(x.values()),
        # A line takes the colour and marker of its first estimator.
        looks={line: position[name] for name, line in reversed(lines.items())},
    )


def _metric(study: Study, names: list[str]) -> tuple[pd.DataFrame, str, str]:
    import pandas as pd

    from lrdbench.report.views.counts import over_strata

    preferred = study.among(*wording.ERRORS, *wording.CLASSIFICATION, *wording.DRIFTS)
    last = study.among("validity_rate", "runtime")
    listed = [*preferred, *(label for label in study.metrics if label not in last), *last]
    metric = next((m for m in listed if study.overall(m)["estimator"].isin(names).any()), None)
    if metric is None:
        return pd.DataFrame(), "", ""
    means, strata = (
        rows[rows["estimator"].isin(names)]
        for rows in (study.overall(metric), study.by_stratum(metric))
    )
    nominal = wording.nearest_95(means["nominal"])
    several = strata["stratum"].nunique()
    means = means.assign(panel=f"Mean over {over_strata(study, strata)}" if several > 1 else "")
    each = strata.assign(panel=strata["stratum"].map(study.design.labels())).sort_values("stratum")
    # A mean over strata would mix a test's size with its power.
    is_test = study.estimand[names[0]].role is Role.P_VALUE
    if is_test and several:
        rows = each[each["stratum"].isin(each["stratum"].unique()[: _MAX_STRATA + 1])]
    else:
        rows = pd.concat([means, each]) if 1 < several <= _MAX_STRATA else means
    rows = rows[rows["nominal"].isna() | (rows["nominal"] == nominal)]
    unit = f" of {study.scale[names[0]]}" * wording.is_scaled(metric)
    return rows, wording.metric_title(metric, nominal) + unit, wording.BARS


def _estimates(study: Study, names: list[str]) -> tuple[pd.DataFrame, str, str]:
    sides = {"point": "value", "ci_low": "low", "ci_high": "high"}
    fits = study.fits(*sides).rename(columns=sides).dropna(subset="value")
    fits = fits[fits["estimator"].isin(names)].astype({"estimator": str})
    label = f"Estimate of {study.scale[names[0]]}"
    if fits.empty or len(study.run.records) <= _MAX_STRATA + 1:
        rows = fits.assign(panel=fits["stratum"].map(study.design.labels()))
        return rows, label, "Bars are 95% intervals, where the estimator gives one."
    rows = fits.groupby("estimator", observed=True)["value"].quantile([0.5, 0.25, 0.75]).unstack()
    rows = rows.rename(columns={0.5: "value", 0.25: "low", 0.75: "high"}).reset_index()
    return rows.assign(panel=""), label, "Marks are medians over series, and bars the quartiles."
