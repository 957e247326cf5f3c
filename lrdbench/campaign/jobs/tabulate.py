"""The rule `tabulate`: the CSV tables of the output contract."""

from collections.abc import Iterable
from dataclasses import replace

import pandas as pd

from lrdbench.campaign.planning.plan import Plan
from lrdbench.core.limits import CSV_FIT_LIMIT
from lrdbench.runs import layout
from lrdbench.runs.csv_tables import COUNTED_COLUMNS, csv_tables
from lrdbench.runs.folder import (
    read_run,
    read_slices,
    read_table,
    write_csv,
    write_table,
)
from lrdbench.runs.grid import grid_table, with_grid


def run(plan: Plan) -> None:
    manifest, folder = plan.campaign.manifest, plan.campaign.folder
    results = read_run(folder, folder.name, per_series=False)
    path = folder / layout.PER_SERIES
    unlisted: Iterable[pd.DataFrame] = ()
    if len(results.estimates) > CSV_FIT_LIMIT:
        unlisted = read_slices(path, COUNTED_COLUMNS)
    else:  # without the strata's columns, to save memory: the CSV writer looks those up itself
        results = replace(results, metrics=replace(results.metrics, per_series=read_table(path)))
    grid = grid_table(manifest.estimators, results.strata)
    for name, table in csv_tables(results, manifest, unlisted):
        write_csv(folder / name, with_grid(table, grid))
        if name == layout.csv_twin(layout.LEADERBOARDS):
            write_table(folder / layout.LEADERBOARDS, with_grid(results.leaderboards, grid))
