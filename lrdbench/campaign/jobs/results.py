"""The stages after fitting. Each reads a run folder and adds to it."""

from dataclasses import replace
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from lrdbench.evaluation import aggregation, leaderboards, uncertainty
from lrdbench.evaluation.strata import with_strata
from lrdbench.manifest.model import Manifest
from lrdbench.runs import layout
from lrdbench.runs.csv_tables import csv_tables
from lrdbench.runs.folder import (
    read_evidence,
    read_run,
    read_table,
    write_csv,
    write_table,
)
from lrdbench.runs.grid import grid_table, with_grid
from lrdbench.store.files import atomic

_ROWS_AT_ONCE = 2**17
_SCOPES = {
    "per_series": layout.PER_SERIES,
    "aggregate": layout.AGGREGATE,
    "uncertainty": layout.UNCERTAINTY,
}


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
    # Read without the strata's columns, to save memory: the CSV writer looks those up itself.
    per_series = read_table(folder / layout.PER_SERIES)
    run = replace(run, metrics=replace(run.metrics, per_series=per_series))
    grid = grid_table(manifest.estimators, run.strata)
    for name, table in csv_tables(run, manifest):
        write_csv(folder / name, with_grid(table, grid))
        if name == layout.csv_twin(layout.LEADERBOARDS):
            write_table(folder / layout.LEADERBOARDS, with_grid(run.leaderboards, grid))


def export_metrics(manifest: Manifest, folder: Path) -> None:
    """The rows of every scope in one Parquet file, a slice at a time."""
    strata = read_table(folder / layout.STRATA)
    grid = grid_table(manifest.estimators, strata)
    scopes = {scope: read_table(folder / name) for scope, name in _SCOPES.items()}

    def slice_of(table: pd.DataFrame, start: int) -> pa.Table:
        rows = with_grid(with_strata(table.iloc[start : start + _ROWS_AT_ONCE], strata), grid)
        return pa.Table.from_pandas(rows, preserve_index=False, nthreads=1)

    first = {scope: slice_of(table, 0) for scope, table in scopes.items()}
    # Plain text, not dictionaries: each scope has its own, and Parquet builds them anew anyway.
    types = {"scope": pa.string()} | {
        field.name: getattr(field.type, "value_type", field.type)
        for scope in sorted(scopes, key=lambda scope: len(scopes[scope]))
        for field in first[scope].schema
    }
    schema = pa.schema({k: pa.string() if pa.types.is_null(t) else t for k, t in types.items()})
    with atomic(folder / layout.METRICS) as partial, pq.ParquetWriter(partial, schema) as writer:
        for scope, table in scopes.items():
            for start in range(0, len(table), _ROWS_AT_ONCE):
                rows = slice_of(table, start) if start else first[scope]
                columns = dict(zip(rows.column_names, rows.columns, strict=True))
                columns = {"scope": pa.repeat(scope, len(rows))} | columns
                filled = [
                    columns[f.name].cast(f.type)
                    if f.name in columns
                    else pa.nulls(len(rows), f.type)
                    for f in schema
                ]
                writer.write_table(pa.table(filled, schema=schema))


def report(folder: Path, processes: int = 1) -> None:
    from lrdbench.report.writing import write_report

    write_report(read_run(folder, folder.name, per_series=False), processes)
