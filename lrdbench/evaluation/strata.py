"""The keys of each row's stratum, as columns, and the strata that belong together."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from lrdbench.evaluation.terms import Positions

if TYPE_CHECKING:
    import pandas as pd

# The keys of a stratum that set or state its true value.
TRUTH_KEYS = ("H", "d", "beta", "target_value")


def scenarios(strata: pd.DataFrame, *, pool_lengths: bool = False) -> Positions:
    """A number for each stratum, which it shares with those that differ only in the truth."""
    pooled = [*TRUTH_KEYS, *["series_length"] * pool_lengths]
    keys = [key for key in strata if key not in pooled]
    return strata.groupby(keys, dropna=False, sort=False, observed=True).ngroup().to_numpy(np.intp)


def with_strata(table: pd.DataFrame, strata: pd.DataFrame) -> pd.DataFrame:
    """Add the columns of ``strata``. They are empty on global rows, and text is categorical."""
    import pandas as pd

    rows = table["stratum"].to_numpy(np.intp)
    # ``GLOBAL`` is the position that ``take`` fills with a missing value.
    keys = {
        key: _nullable(column).array.take(rows, allow_fill=True) for key, column in strata.items()
    }
    return pd.concat([table, pd.DataFrame(keys, index=table.index, copy=False)], axis=1)


def _nullable(column: pd.Series) -> pd.Series:
    kinds = {"i": "Int64", "u": "Int64", "b": "boolean", "f": column.dtype}
    return column.astype(kinds.get(column.dtype.kind, "category"))
