"""Results against the parameters of an estimator's ``grid``."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from lrdbench.core.estimands import Role
from lrdbench.manifest.exhibits import grid_columns
from lrdbench.report import wording
from lrdbench.report.figures.against_key import stacked
from lrdbench.report.figures.charts import Chart
from lrdbench.report.figures.registry import figure
from lrdbench.report.views.missing import NoData
from lrdbench.report.wording import ESTIMATE

if TYPE_CHECKING:
    from lrdbench.report.views.study import Study

# Up to this many strata get a panel each, below that of their mean.
_MAX_STRATA = 8
_MAX_PARAMETERS = 3


@figure("metric_vs_parameter", title="Effect of the grid's parameters", section="sensitivity")
def metric_vs_parameter(study: Study) -> Chart:
    """The main metric against each parameter of a `grid`; for observed series, the estimate."""
    from lrdbench.report.views.sensitivity import sweeps

    swept = sweeps(study)
    if not swept:
        raise NoData("no estimator has a grid")
    columns = grid_columns((each.grid for each in study.outline.estimators), study.run.strata)
    entries = []
    for key in list(dict.fromkeys(key for sweep in swept for key in sweep.keys))[:_MAX_PARAMETERS]:
        members = [each.name for sweep in swept if key in sweep.keys for each in sweep.members]
        for scale in dict.fromkeys(map(study.scale.get, members)):
            names = [name for name in members if study.scale[name] == scale]
            entries += [{"x": columns[key], **keys} for keys in _entries(study, names)]
    return stacked(study, *entries)


def _entries(study: Study, names: list[str]) -> list[dict[str, Any]]:
    preferred = study.among(*wording.ERRORS, *wording.CLASSIFICATION, *wording.DRIFTS)
    last = study.among("validity_rate", "runtime")
    listed = [*preferred, *(label for label in study.metrics if label not in last), *last]
    scored = (m for m in listed if study.overall(m)["estimator"].isin(names).any())
    if (metric := next(scored, None) if study.simulated else ESTIMATE) is None:
        return []
    nominal = wording.nearest_95(study.overall(metric)["nominal"]) if study.simulated else 0
    each = {"metric": metric, "where": {"estimator": names, "level": nominal}}
    mean, strata = each | {"average": "all"}, study.by_stratum(metric)["stratum"].nunique()
    if not study.simulated:
        return [each | {"columns": "series"} if strata <= _MAX_STRATA else mean]
    if study.estimand[names[0]].role is Role.P_VALUE:  # a mean would mix size with power
        return [each]
    return [mean, each] if 1 < strata <= _MAX_STRATA else [mean]
