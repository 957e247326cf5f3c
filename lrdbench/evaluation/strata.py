"""The keys of each row's stratum, as columns."""

import numpy as np
import pandas as pd


def with_strata(table: pd.DataFrame, strata: pd.DataFrame) -> pd.DataFrame:
    """Add the columns of ``strata``. They are empty on global rows, and text is categorical."""
    rows = table["stratum"].to_numpy(np.intp)
    # ``GLOBAL`` is the position that ``take`` fills with a missing value.
    keys = {
        key: _nullable(column).array.take(rows, allow_fill=True) for key, column in strata.items()
    }
    return pd.concat([table, pd.DataFrame(keys, index=table.index, copy=False)], axis=1)


def _nullable(column: pd.Series) -> pd.Series:
    kinds = {"i": "Int64", "u": "Int64", "b": "boolean", "f": column.dtype}
    return column.astype(kinds.get(column.dtype.kind, "category"))
