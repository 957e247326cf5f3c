"""The tables of a run, joined into one with a row for each fit."""

import numpy as np
import pandas as pd

_LEADING = ["record_id", "estimator_name", "point", "truth", "error", "ci_low", "ci_high", "stderr"]
_OF_RECORDS = ["stratum", "replicate", "source_name"]


def fit_table(
    estimates: pd.DataFrame, records: pd.DataFrame, strata: pd.DataFrame, truths: pd.DataFrame
) -> pd.DataFrame:
    """No column replaces another of the same name: it gets its table's name as a prefix."""
    table = estimates.reset_index(drop=True)
    # Estimates are every record x estimator, in order, so no join on ids is needed.
    width = len(table) // len(records)
    truth = _truths(records, truths, table["target_estimand"].iloc[:width]).ravel()
    table = table.assign(truth=truth, error=table["point"] - truth)
    of_fits = records.filter(_OF_RECORDS).take(np.arange(len(table)) // width)
    strata = strata.drop(columns="target_estimand", errors="ignore")
    columns = dict(table.filter(_LEADING).items()) | dict(table.items())
    for prefix, source in (("record", of_fits), ("stratum", strata.take(of_fits["stratum"]))):
        for key, values in source.reset_index(drop=True).items():
            if key not in columns:
                columns[key] = values
            elif not _same(columns[key], values):  # the estimates repeat a series' labels
                columns[f"{prefix}_{key}"] = values
    return pd.DataFrame(columns)


def _same(left: pd.Series, right: pd.Series) -> bool:
    return all(pd.isna(right) | (left.astype(object) == right.astype(object)))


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
