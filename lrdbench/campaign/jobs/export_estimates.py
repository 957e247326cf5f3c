"""The rule `export_estimates`: the estimates as CSV."""

import json
from collections.abc import Sequence
from functools import partial

import pandas as pd

from lrdbench.campaign.planning.plan import Plan
from lrdbench.core.results import bound_columns
from lrdbench.runs import layout
from lrdbench.runs.folder import read_table, write_csv


def run(plan: Plan) -> None:
    manifest, folder = plan.campaign.manifest, plan.campaign.folder
    levels = sorted({level for each in manifest.estimators for level in each.ci_levels})
    as_csv = partial(_with_intervals_json, levels=levels)
    estimates = read_table(folder / layout.ESTIMATES)
    write_csv(folder / layout.csv_twin(layout.ESTIMATES), estimates, as_csv)


def _with_intervals_json(estimates: pd.DataFrame, levels: Sequence[float]) -> pd.DataFrame:
    """The CSV form, which lists every level's interval in one cell."""
    bounds = [estimates[list(bound_columns(level))].to_numpy().tolist() for level in levels]
    listed = [
        json.dumps(
            [
                {"ci_high": high, "ci_low": low, "nominal": level}
                for level, (low, high) in zip(levels, row, strict=True)
                if low <= high
            ]
        )
        for row in zip(*bounds, strict=True)
    ]
    table = estimates.copy(deep=False)
    table.insert(table.columns.get_loc("warnings") + 1, "bootstrap_cis_json", listed or "[]")
    return table
