"""Fill a run folder's ``raw/``, ``manifest/``, ``inputs/`` and ``ml_models/`` from the store."""

import shutil
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

import pyarrow.parquet as pq

from lrdbench.campaign.jobs.export_records import Homes, export_each, export_together
from lrdbench.campaign.jobs.gathering import estimates_table, gather, with_intervals_json
from lrdbench.campaign.jobs.provenance import export_provenance
from lrdbench.campaign.stages.diagnose import export_diagnoses
from lrdbench.campaign.stages.train import read_training_summary
from lrdbench.core.estimands import Mode
from lrdbench.core.identity import file_stem
from lrdbench.core.limits import CSV_FIT_LIMIT
from lrdbench.manifest.model import Manifest
from lrdbench.manifest.outline import outline_of
from lrdbench.runs import layout
from lrdbench.runs.benchmark_run import keep_benchmark_run
from lrdbench.runs.folder import read_table, write_csv, write_table, write_twins
from lrdbench.runs.grid import grid_table, with_grid
from lrdbench.runs.labels import with_labels
from lrdbench.runs.outline import write_outline
from lrdbench.runs.record_tables import Order, record_tables
from lrdbench.store.files import atomic, json_bytes, write_bytes


def export_records(manifest: Manifest, keys: Sequence[str], homes: Homes, folder: Path) -> None:
    n_fits = sum(cell.size for cell in manifest.cells) * len(manifest.estimators)
    cells = dict(zip(keys, manifest.cells, strict=True))
    values_file = layout.ALL_VALUES if n_fits > CSV_FIT_LIMIT else None
    if not manifest.keeps_series:
        values_file = ""
    else:
        (export_together if values_file else export_each)(cells, homes, folder)
    write_outline(folder, outline_of(manifest))
    tables = record_tables(manifest.cells, values_file)
    write_table(folder / layout.STRATA, tables["strata"])
    if manifest.mode is not Mode.OBSERVATIONAL:
        write_csv(folder / layout.csv_twin(layout.TRUTHS), tables["truths"])
    write_table(folder / layout.TRUTHS, tables["truths"])
    write_twins(folder, layout.RECORDS, tables["records"])


def collect(
    manifest: Manifest,
    keys: Sequence[str],
    shards: Sequence[Sequence[Sequence[Path]]],
    models: Mapping[str, Path],
    folder: Path,
) -> None:
    """Gather the stored results into the run folder.

    ``shards`` lists the files of each fit stage, each rescaled fit stage and each diagnosis stage.
    """
    order = Order.of(manifest.cells)
    fits, rescaled, diagnoses = ([gather(files, keys, order) for files in kind] for kind in shards)
    records = read_table(folder / layout.RECORDS)
    for gathered in diagnoses:
        export_diagnoses(records, gathered, folder)
    _export_models(manifest, models, folder)
    export_provenance(manifest, folder)
    if named := manifest.settings.report.benchmark_run:
        keep_benchmark_run(folder, manifest.base_dir / named)
    grid = grid_table(manifest.estimators, pq.read_schema(folder / layout.STRATA).names)
    if len(grid.columns):
        write_table(folder / layout.GRID, grid.reset_index(names="estimator_name"))
    estimates = with_grid(estimates_table(manifest, records, fits, rescaled), grid)
    estimates = with_labels(estimates, manifest, records, read_table(folder / layout.STRATA))
    write_table(folder / layout.ESTIMATES, estimates)


def export_estimates(manifest: Manifest, folder: Path) -> None:
    levels = sorted({level for each in manifest.estimators for level in each.ci_levels})
    as_csv = partial(with_intervals_json, levels=levels)
    estimates = read_table(folder / layout.ESTIMATES)
    write_csv(folder / layout.csv_twin(layout.ESTIMATES), estimates, as_csv)


def _export_models(manifest: Manifest, models: Mapping[str, Path], folder: Path) -> None:
    listed = {}
    for enrolled in manifest.estimators:
        if enrolled.name in models and (learner := enrolled.method.learner):
            name = f"{layout.MODELS}/{file_stem(enrolled.name)}{learner.suffix}"
            with atomic(folder / name) as temporary:
                shutil.copyfile(models[enrolled.name], temporary)
            summary = read_training_summary(models[enrolled.name])
            listed[enrolled.name] = {"path": name, "summary": summary}
    if listed:
        summary = {
            "run_id": folder.name,
            "manifest_id": manifest.manifest_id,
            "target_estimand": manifest.settings.ml_training.target_estimand,
            "n_training_records": sum(cell.size for cell in manifest.training_cells),
            "models": listed,
        }
        write_bytes(folder / layout.TRAINING, json_bytes(summary))
