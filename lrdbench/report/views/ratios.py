"""Each estimator's value over a reference's. Both saw the same series, so errors are paired."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from lrdbench.core.estimands import convert_spread
from lrdbench.evaluation.fits import Fits
from lrdbench.evaluation.measurement import measure, requests
from lrdbench.evaluation.monte_carlo import ERROR_RESAMPLES
from lrdbench.evaluation.resampling import Resampler
from lrdbench.report.views.study import Study, with_bars
from lrdbench.report.wording import is_scaled


@np.errstate(all="ignore")
def relative(
    study: Study, cells: pd.DataFrame, groups: pd.Series, references: Mapping[str, str | None]
) -> pd.DataFrame:
    """``groups`` is each stratum's. A user's metric gets no error, since that needs its code."""
    keys = ["estimator", "metric", "nominal", "group"]
    asked = cells[keys].assign(estimator=cells["estimator"].map(references).astype(str))
    found = asked.merge(cells[[*keys, "value"]].astype({"estimator": str}), how="left", on=keys)
    # An error in beta is twice the same error in H.
    unit = {
        name: convert_spread(1.0, kind.common_scale, kind) for name, kind in study.estimand.items()
    }
    factor = asked["estimator"].map(unit) / cells["estimator"].map(unit)
    factor = factor.where(cells["metric"].map(is_scaled).astype(bool), 1.0).astype(float)
    cells = cells.assign(value=factor * cells["value"] / found["value"].to_numpy(), mcse=np.nan)
    cells = cells[np.isfinite(cells["value"])]
    fits, errors = Fits(study.run, study.outline), {}
    other = [study.position[references[name] or name] for name in study.names]
    for label, request in requests(study.outline).items():
        if label not in set(cells["metric"]) or request.function or study.replicates < 2:
            continue
        for each in measure(fits, request):
            if each.terms.names is not None or not each.terms.rule.has_stratum_rows:
                continue
            sums = np.zeros((groups.max() + 1, ERROR_RESAMPLES, len(other)))
            for strata, (means,) in Resampler(fits).means([each.sample], ERROR_RESAMPLES):
                for stratum, draws in zip(strata, means.by_stratum(each.terms.rule), strict=True):
                    if stratum in groups.index:
                        sums[groups[stratum]] += draws
            errors[label, str(each.level)] = (sums / sums[..., other]).std(axis=1, ddof=1)
    mcse = [
        errors[key][int(row.group), study.position[row.estimator]] if key in errors else np.nan
        for row in cells.itertuples()
        for key in [(row.metric, str(row.nominal))]
    ]
    return with_bars(cells.assign(mcse=factor[cells.index] * np.array(mcse, float)))
