"""The keys of each row's stratum, as columns, and the strata that belong together."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from lrdbench.evaluation.terms import Positions

if TYPE_CHECKING:
    import pandas as pd

_MEMORY_KEYS = ("H", "d", "beta")


def scenarios(strata: pd.DataFrame, *, pool_lengths: bool = False) -> Positions:
    """A number for each stratum, which it shares with those that differ only in the truth."""
    pooled = ["target_value", *(["series_length"] if pool_lengths else [])]
    family, truth = (
        column for _, column in strata.reindex(columns=["process_family", "target_value"]).items()
    )
    keys = [
        column.mask(_sets_truth(column, family.fillna(""), truth))
        for key, column in strata.items()
        if key not in pooled
    ]
    return strata.groupby(keys, dropna=False, sort=False, observed=True).ngroup().to_numpy(np.intp)


def _sets_truth(column: pd.Series, family: pd.Series, truth: pd.Series) -> pd.Series:
    """Whether a parameter sets the truth, judged by its values since names can mislead.

    A user's process may call its truth ``hurst``, and have a ``beta`` that is something else.
    """
    if column.name in _MEMORY_KEYS:
        by_truth = column.groupby([family, truth], dropna=False, observed=True)
        follows = (by_truth.transform("nunique") <= 1) | truth.isna()
    else:
        follows = column.isna() | (column.astype(object).where(column.notna(), None) == truth)
    return follows.groupby(family, observed=True).transform("all")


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
