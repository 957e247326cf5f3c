"""The stages after fitting. Each reads a run folder and adds to it."""

from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from lrdbench.core.results import MetricBundle
from lrdbench.evaluation import aggregation, leaderboards, uncertainty
from lrdbench.manifest.model import Manifest
from lrdbench.runs import layout
from lrdbench.runs.csv_tables import csv_tables
from lrdbench.runs.folder import (
    read_evidence,
    read_run,
    write_csv,
    write_table,
)
from lrdbench.runs.grid import grid_table, with_grid
from lrdbench.store.files import atomic

_ROWS_AT_ONCE = 2**17


def aggregate(manifest: Manifest, folder: Path) -> None:
    per_series, aggregates = aggregation.evaluate(read_evidence(folder), manifest)
    write_table(folder / layout.PER_SERIES, per_series)
    write_table(folder / layout.AGGREGATE, aggregates)


def bootstrap(manifest: Manifest, folder: Path) -> None:
    evidence = read_evidence(folder)
    write_table(folder / layout.UNCERTAINTY, uncertainty.bootstrap(evidence, manifest))
    write_table(folder / layout.RANKS, leaderboards.rank(evidence, manifest))


def tabulate(manifest: Manifest, folder: Path) -> None:
    run = read_run(folder, folder.name)
    grid = grid_table(manifest.estimators, run.strata)
    for name, table in csv_tables(run, manifest):
        write_csv(folder / name, with_grid(table, grid))
        if name == layout.csv_twin(layout.LEADERBOARDS):
            write_table(folder / layout.LEADERBOARDS, with_grid(run.leaderboards, grid))
    scopes = (with_grid(table, grid) for table in vars(run.metrics).values())
    _write_metrics_twin(MetricBundle(*scopes), folder / layout.METRICS)


def _write_metrics_twin(metrics: MetricBundle, path: Path) -> None:
    scopes = {
        scope: pa.Table.from_pandas(table, preserve_index=False, nthreads=1)
        for scope, table in vars(metrics).items()
    }
    # Plain text, not dictionaries: each scope has its own, and Parquet builds them anew anyway.
    types = {"scope": pa.string()} | {
        field.name: getattr(field.type, "value_type", field.type)
        for table in sorted(scopes.values(), key=len)
        for field in table.schema
    }
    schema = pa.schema({k: pa.string() if pa.types.is_null(t) else t for k, t in types.items()})
    with atomic(path) as partial, pq.ParquetWriter(partial, schema) as writer:
        for scope, table in scopes.items():
            for rows in table.to_batches(_ROWS_AT_ONCE):
                columns = {"scope": pa.repeat(scope, len(rows))} | dict(
                    zip(rows.schema.names, rows.columns, strict=True)
                )
                filled = [columns.get(f.name, pa.nulls(len(rows))).cast(f.type) for f in schema]
                writer.write_table(pa.table(filled, schema=schema))


def report(folder: Path) -> None:
    from lrdbench.report.writing import write_report

    write_report(read_run(folder, folder.name))
