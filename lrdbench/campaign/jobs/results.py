"""The stages after fitting. Each reads a run folder and adds to it."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pyarrow.parquet as pq

from lrdbench.core.limits import CSV_FIT_LIMIT
from lrdbench.evaluation import aggregation, leaderboards, uncertainty
from lrdbench.manifest.model import Manifest
from lrdbench.runs import layout
from lrdbench.runs.csv_tables import COUNTED_COLUMNS, csv_tables
from lrdbench.runs.folder import (
    read_evidence,
    read_run,
    read_slices,
    read_table,
    write_csv,
    write_table,
)
from lrdbench.runs.grid import grid_table, with_grid
from lrdbench.runs.metrics_file import write_metrics


def aggregate(manifest: Manifest, folder: Path) -> None:
    per_series, aggregates = aggregation.evaluate(read_evidence(folder), manifest)
    write_table(folder / layout.PER_SERIES, per_series)
    write_table(folder / layout.AGGREGATE, aggregates)


def bootstrap(manifest: Manifest, folder: Path) -> None:
    evidence = read_evidence(folder)
    write_table(folder / layout.UNCERTAINTY, uncertainty.bootstrap(evidence, manifest))
    write_table(folder / layout.RANKS, leaderboards.rank(evidence, manifest))


def tabulate(manifest: Manifest, folder: Path) -> None:
    run = read_run(folder, folder.name, per_series=False)
    path = folder / layout.PER_SERIES
    unlisted: Iterable[pd.DataFrame] = ()
    if len(run.estimates) > CSV_FIT_LIMIT:
        unlisted = read_slices(path, COUNTED_COLUMNS)
    else:  # without the strata's columns, to save memory: the CSV writer looks those up itself
        run = replace(run, metrics=replace(run.metrics, per_series=read_table(path)))
    grid = grid_table(manifest.estimators, run.strata)
    for name, table in csv_tables(run, manifest, unlisted):
        write_csv(folder / name, with_grid(table, grid))
        if name == layout.csv_twin(layout.LEADERBOARDS):
            write_table(folder / layout.LEADERBOARDS, with_grid(run.leaderboards, grid))


def export_metrics(manifest: Manifest, folder: Path) -> None:
    strata = pq.read_schema(folder / layout.STRATA).names
    write_metrics(folder, grid_table(manifest.estimators, strata))


def report(folder: Path, processes: int = 1) -> None:
    from lrdbench.report.writing import write_report

    write_report(read_run(folder, folder.name, per_series=False), processes)
