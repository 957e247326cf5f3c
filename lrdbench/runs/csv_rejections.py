"""``tables/size_and_power.csv``: a row for each test, alpha and stratum."""

import pandas as pd

from lrdbench.core.results import GLOBAL
from lrdbench.evaluation.strata import with_strata
from lrdbench.manifest.outline import StudyDescription

_KEYS = ["estimator_name", "nominal", "stratum"]
_MEASURES = {"empirical_size": "size", "empirical_power": "power"}


def size_and_power(
    aggregate: pd.DataFrame, strata: pd.DataFrame, manifest: StudyDescription
) -> pd.DataFrame:
    rows = aggregate[aggregate["stratum"] != GLOBAL].astype({"estimator_name": object})
    labels = [request.label for request in manifest.metrics if request.name == "rejection_rate"]

    def of(*metrics: str) -> pd.DataFrame:
        return rows[rows["metric_name"].isin(metrics)].drop_duplicates(_KEYS).set_index(_KEYS)

    rates, adjusted = of(*labels), of("size_adjusted_power")
    columns = {
        "measures": of(*_MEASURES)["metric_name"].astype(object).map(_MEASURES),
        "rejection_rate": rates["value"],
        "mcse": rates["mcse"],
        "n": rates["n"],
        "size_adjusted_power": adjusted["value"],
        "size_adjusted_mcse": adjusted["mcse"],
    }
    table = pd.DataFrame(columns, index=rates.index).reset_index()
    nulls = {estimator.name: estimator.null_hypothesis for estimator in manifest.estimators}
    table.insert(1, "null_hypothesis", table["estimator_name"].map(nulls).map(str))
    keys = strata.rename(columns={key: f"stratum_{key}" for key in (*table, "alpha")})
    return with_strata(table.rename(columns={"nominal": "alpha"}), keys).drop(columns="stratum")
