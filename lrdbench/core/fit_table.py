"""The tables of a run, joined into one with a row for each fit."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from lrdbench.core.results import Evidence

_LEADING = ["record_id", "estimator_name", "point", "truth", "error", "ci_low", "ci_high", "stderr"]
_OF_RECORDS = ["stratum", "replicate", "source_name"]


def fit_table(evidence: Evidence, grids: Mapping[str, Mapping[str, Any]]) -> pd.DataFrame:
    """``grids`` maps an estimator to its point of a ``grid``. No column ever replaces another."""
    estimates, records = evidence.estimates, evidence.records
    # Estimates are every record x estimator, in order, so no join on ids is needed.
    width = len(estimates) // len(records)
    record, estimator = np.divmod(np.arange(len(estimates)), width)
    table = estimates.reset_index(drop=True)
    truth = _truths(records, evidence.truths, table["target_estimand"].iloc[:width]).ravel()
    table = table.assign(truth=truth, error=table["point"] - truth)
    points = [dict(grids.get(name, {})) for name in table["estimator_name"].iloc[:width]]
    joined = {
        "record": (records.filter(_OF_RECORDS), record),
        "stratum": (
            evidence.strata.drop(columns="target_estimand", errors="ignore"),
            records["stratum"].to_numpy()[record],
        ),
        "estimator": (pd.DataFrame(points, index=range(width)), estimator),
    }
    columns = dict(table.filter(_LEADING).items()) | dict(table.items())
    for prefix, (source, rows) in joined.items():
        for key, values in source.take(rows).reset_index(drop=True).items():
            if key not in columns:
                columns[key] = values
            elif not columns[key].equals(values):  # the estimates have the labels already
                columns[f"{prefix}_{key}"] = values
    return pd.DataFrame(columns)


def _truths(records: pd.DataFrame, truths: pd.DataFrame, estimands: pd.Series) -> np.ndarray:
    """(record, estimator), on each estimator's own scale."""
    by_estimand = {
        name: truths[truths["target_estimand"] == name]
        .set_index("record_id")["target_value"]
        .reindex(records["record_id"])
        .to_numpy(np.float64, na_value=np.nan)
        for name in set(estimands)
    }
    return np.column_stack([by_estimand[name] for name in estimands])
