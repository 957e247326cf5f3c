"""The labels of a user's series, such as subject and condition, as columns of the estimates."""

import pandas as pd

from lrdbench.manifest.model import Manifest
from lrdbench.records.description import LABELS
from lrdbench.records.sources import Observed


def with_labels(
    estimates: pd.DataFrame, manifest: Manifest, records: pd.DataFrame, strata: pd.DataFrame
) -> pd.DataFrame:
    """``estimates`` has every record x estimator, in order."""
    observed = [cell.source for cell in manifest.cells if isinstance(cell.source, Observed)]
    if not observed:
        return estimates
    names = {*LABELS, *(name for source in observed for name in source.series.labels)}
    rows = records["stratum"].to_numpy().repeat(len(manifest.estimators))
    added = {
        f"label_{name}" if name in estimates else name: values.array.take(rows)
        for name, values in strata.items()
        if name in names
    }
    return estimates.assign(**added)
