"""The rule `collect`: the stored results, the models and the inputs, in the run folder."""

import shutil

import pyarrow.parquet as pq

from lrdbench.campaign.jobs.gathering import estimates_table, gather_stages
from lrdbench.campaign.jobs.provenance import export_provenance
from lrdbench.campaign.planning.plan import Plan
from lrdbench.campaign.stages.train import model_paths, read_training_summary
from lrdbench.core.identity import file_stem
from lrdbench.runs import layout
from lrdbench.runs.benchmark_run import keep_benchmark_run
from lrdbench.runs.folder import read_table, write_table
from lrdbench.runs.grid import grid_table, with_grid
from lrdbench.runs.labels import with_labels
from lrdbench.store.files import atomic, json_bytes, write_bytes


def run(plan: Plan) -> None:
    manifest, folder = plan.campaign.manifest, plan.campaign.folder
    records = read_table(folder / layout.RECORDS)
    rows = gather_stages(plan)
    for stage, table in rows.items():
        stage.export(records, table, folder)
    _export_models(plan)
    export_provenance(manifest, folder)
    if named := manifest.settings.report.benchmark_run:
        keep_benchmark_run(folder, manifest.base_dir / named)
    grid = grid_table(manifest.estimators, pq.read_schema(folder / layout.STRATA).names)
    if len(grid.columns):
        write_table(folder / layout.GRID, grid.reset_index(names="estimator_name"))
    estimates = with_grid(estimates_table(manifest, records, rows), grid)
    estimates = with_labels(estimates, manifest, records, read_table(folder / layout.STRATA))
    write_table(folder / layout.ESTIMATES, estimates)


def _export_models(plan: Plan) -> None:
    manifest, folder = plan.campaign.manifest, plan.campaign.folder
    listed = {}
    for keyed in plan.campaign.estimators:
        enrolled = keyed.enrolled
        if keyed.model_key and (learner := enrolled.method.learner):
            model = model_paths(plan.context, keyed)[0]
            name = f"{layout.MODELS}/{file_stem(enrolled.name)}{learner.suffix}"
            with atomic(folder / name) as temporary:
                shutil.copyfile(model, temporary)
            summary = read_training_summary(model)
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
