"""Reading and writing the tables of a run folder."""

import json
import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from lrdbench.core.arguments import as_path
from lrdbench.core.arrays import Batch, Vector
from lrdbench.core.errors import InputError
from lrdbench.core.results import Evidence, MetricBundle, Run
from lrdbench.core.text_dtype import to_frame
from lrdbench.core.version import FORMAT_VERSION
from lrdbench.evaluation.strata import with_strata
from lrdbench.runs import layout
from lrdbench.runs.csv_text import csv_bytes
from lrdbench.runs.grid import with_grid
from lrdbench.store.files import atomic

_CSV_SLICE = 100_000
# By default Arrow gives up on coding a column with as many labels as a large run has record ids.
LARGE_DICTIONARIES: dict[str, Any] = {"dictionary_pagesize_limit": 2**26}


def load_run(path: str | os.PathLike[str]) -> Run:
    """Open a finished run folder. It needs neither the manifest's data nor the store.

    Parameters
    ----------
    path
        The folder, which ``lrdbench run`` prints as ``result_store``.

    Returns
    -------
    Run
        Its tables. A folder that is unfinished or cannot be read raises `InputError`.

    Examples
    --------
    >>> from lrdbench import load_run
    >>> run = load_run("reports/study-3f9c0a71d2")
    >>> bias = run.fits.groupby("estimator_name", observed=True)["error"].mean()
    """
    folder = as_path("a run folder", path).absolute()
    if not (folder / layout.SUMMARY).is_file():
        raise InputError(f"{path} is not a finished run folder: it has no {layout.SUMMARY}")
    try:
        summary = _read_json(folder / layout.SUMMARY)
        if summary.get("format_version") != FORMAT_VERSION:
            raise ValueError(
                f"its format is {summary.get('format_version', 'not one of ours')}, and this "
                f"release reads format {FORMAT_VERSION}"
            )
        return _with_grid_columns(read_run(folder, summary["run_id"]))
    except (OSError, ValueError) as error:
        raise InputError(f"{path} cannot be opened: {error}") from None


def _with_grid_columns(run: Run) -> Run:
    if not (run.path / layout.GRID).exists():
        return run
    grid = read_table(run.path / layout.GRID).set_index("estimator_name")
    metrics = MetricBundle(*(with_grid(table, grid) for table in vars(run.metrics).values()))
    return replace(run, metrics=metrics, leaderboards=with_grid(run.leaderboards, grid))


def read_run(folder: Path, run_id: str, *, per_series: bool = True) -> Run:
    """Read a run's tables, even from a folder whose report is still to be written.

    Without ``per_series`` that table, by far the largest, is left empty.
    """
    evidence = read_evidence(folder)
    path = folder / layout.PER_SERIES
    scopes = (
        read_table(path) if per_series else pq.read_schema(path).empty_table().to_pandas(),
        read_table(folder / layout.AGGREGATE),
        read_table(folder / layout.UNCERTAINTY),
    )
    diagnosis, training = folder / layout.DIAGNOSIS, folder / layout.TRAINING
    return Run(
        **vars(evidence),
        run_id=run_id,
        path=folder,
        metrics=MetricBundle(*(with_strata(table, evidence.strata) for table in scopes)),
        leaderboards=read_table(folder / layout.RANKS),
        diagnosis=read_table(diagnosis) if diagnosis.exists() else None,
        training=_read_json(training) if training.exists() else {},
        environment=_read_json(folder / layout.ENVIRONMENT),
    )


def read_evidence(folder: Path) -> Evidence:
    return Evidence(
        strata=read_table(folder / layout.STRATA),
        records=read_table(folder / layout.RECORDS),
        truths=read_table(folder / layout.TRUTHS),
        estimates=read_table(folder / layout.ESTIMATES),
    )


def _read_json(path: Path) -> dict[str, Any]:
    return json.loads(path.read_bytes())


def read_table(path: Path) -> pd.DataFrame:
    with pq.ParquetFile(path, pre_buffer=False) as stored:
        if stored.metadata.num_rows <= _CSV_SLICE:
            return to_frame(stored.read(use_threads=False))
        # A column at a time, or the whole table would be in memory twice.
        names = stored.schema_arrow.names
        columns = [to_frame(stored.read([name], use_threads=False))[name] for name in names]
    return pd.DataFrame(dict(zip(names, columns, strict=True)), copy=False)


def read_slices(path: Path, columns: list[str]) -> Iterator[pd.DataFrame]:
    with pq.ParquetFile(path, pre_buffer=False) as stored:
        for batch in stored.iter_batches(2 * _CSV_SLICE, columns=columns, use_threads=False):
            yield to_frame(pa.table(batch))


def write_table(path: Path, table: pd.DataFrame) -> None:
    with atomic(path) as partial:
        arrow = pa.Table.from_pandas(table, preserve_index=False, nthreads=1)
        pq.write_table(arrow, partial, row_group_size=max(len(table), 1), **_options(arrow))


def _options(table: pa.Table) -> dict[str, Any]:
    """Trying to code a million estimates, or their curves, takes longer than writing them."""
    coded = [field.name for field in table.schema if not pa.types.is_floating(field.type)]
    coded = [name for name in coded if name != "diagnostics_json"]
    return {"use_dictionary": coded, **LARGE_DICTIONARIES}


def write_csv(
    path: Path, table: pd.DataFrame, finish: Callable[[pd.DataFrame], pd.DataFrame] = lambda t: t
) -> None:
    """Write in slices, to bound memory. Each slice is passed through ``finish`` first."""
    with atomic(path) as partial, partial.open("wb") as stream:
        for start in range(0, max(len(table), 1), _CSV_SLICE):
            stream.write(
                csv_bytes(finish(table.iloc[start : start + _CSV_SLICE]), header=not start)
            )


def write_twins(folder: Path, name: str, table: pd.DataFrame) -> None:
    write_csv(folder / layout.csv_twin(name), table)
    write_table(folder / name, table)


def write_series(path: Path, batches: Iterable[tuple[list[str], Batch]]) -> None:
    """A row for each record. A reader who filters on an id skips the other batches."""
    series = pa.list_(pa.field("element", pa.float64(), nullable=False))
    schema = pa.schema([("record_id", pa.string()), pa.field("values", series, nullable=False)])
    plain = {"compression": "none", "use_dictionary": False, "write_statistics": ["record_id"]}
    with atomic(path) as partial, pq.ParquetWriter(partial, schema, **plain) as writer:
        for ids, values in batches:
            offsets = np.arange(len(ids) + 1) * values.shape[1]
            rows = pa.ListArray.from_arrays(offsets, values.ravel(), series)
            writer.write_table(pa.table([ids, rows], schema=schema))


def series_reader(folder: Path, records: pd.DataFrame) -> Callable[[str], Vector]:
    """A function from a record's id to its values."""

    ids = pd.Index(records["record_id"])

    def values(record_id: str) -> Vector:
        name = records["values_path"].iat[ids.get_loc(record_id)]
        if name != layout.ALL_VALUES:
            return np.load(folder / name, allow_pickle=False)
        found = pq.read_table(folder / name, filters=[("record_id", "==", record_id)])
        return found["values"][0].values.to_numpy()

    return values
