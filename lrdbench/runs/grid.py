"""The parameters of estimators' grids, as columns beside each row's ``estimator_name``."""

from collections.abc import Collection, Sequence

import pandas as pd

from lrdbench.manifest.exhibits import grid_columns
from lrdbench.manifest.model import Enrolled
from lrdbench.manifest.outline import EstimatorOutline
from lrdbench.runs.record_tables import typed


def grid_table(
    estimators: Sequence[Enrolled] | Sequence[EstimatorOutline], strata: Collection[str]
) -> pd.DataFrame:
    """One row per estimator, indexed by name, and a column for each parameter of any grid."""
    grids = [dict(each.grid) for each in estimators]
    table = typed(pd.DataFrame(grids, dtype=object)).rename(columns=grid_columns(grids, strata))
    return table.reindex(range(len(grids))).set_axis([each.name for each in estimators])


def with_grid(table: pd.DataFrame, grid: pd.DataFrame) -> pd.DataFrame:
    """The columns are empty for an estimator without that parameter, and for a pair or a family."""
    if grid.columns.empty or "estimator_name" not in table:
        return table
    names = pd.Categorical(table["estimator_name"])
    rows = grid.index.get_indexer(names.categories)[names.codes]
    added = {
        f"estimator_{key}" if key in table else key: _taken(values, rows)
        for key, values in grid.items()
    }
    return table.assign(**added)


def _taken(values: pd.Series, rows: Sequence[int]) -> pd.api.extensions.ExtensionArray:
    kind = {"i": "Int64", "b": "boolean", "f": "float64"}.get(values.dtype.kind, "category")
    return values.astype(kind).array.take(rows, allow_fill=True)
