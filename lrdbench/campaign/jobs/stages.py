"""One call for each rule. These run in Snakemake's job threads and hand the work to workers."""

import os
import shutil
from collections.abc import Callable, Iterator
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Any

from lrdbench.campaign.engine.workers import WorkerLost, Workers
from lrdbench.campaign.jobs import tasks
from lrdbench.campaign.jobs.tasks import Fitter, Piece
from lrdbench.campaign.planning.design import Entrant, Sweep
from lrdbench.campaign.planning.plan import Plan
from lrdbench.records.cells import Observed
from lrdbench.store import parts as store
from lrdbench.store import record_parts
from lrdbench.store.files import atomic, write_bytes
from lrdbench.store.spans import Gaps, Span, pack

# What a worker holds at once, which bounds a job's memory whatever its size.
_SAMPLES_A_TASK = 2**20
_SAMPLES_A_SPAN = 2**12
# A lost task is cut into this many, again and again, until the record to blame stands alone.
_SPLIT = 8


def materialise(plan: Plan, workers: Workers, output: Path) -> None:
    spans = plan.by_path[output][1].spans
    cells = {span.cell: plan.design.cells[span.cell] for span in spans}
    workers.call(record_parts.materialise, cells, spans, output)


def train(plan: Plan, workers: Workers, output: Path) -> None:
    manifest = plan.design.manifest
    entrant = next(each for each in plan.design.entrants if each.model == output.stem)
    held_out = manifest.settings.ml_training.validation_fraction
    workers.call(tasks.train, entrant.enrolled, manifest.training_cells, held_out, output)


def calibrate(plan: Plan, workers: Workers, output: Path) -> None:
    entrant, n, kind = plan.tables[f"{store.CALIBRATION}/{output.name}"]
    timeout = plan.design.manifest.settings.execution.fit_timeout
    limit = timeout and timeout * entrant.estimator.shared.calibration_draws
    try:
        with workers.borrow() as worker:
            worker.call(tasks.calibrate, _fitter(plan, entrant), n, kind, output, timeout=limit)
    except WorkerLost:
        tasks.write_table(None, output)


def fit(plan: Plan, workers: Workers, output: Path) -> None:
    folder, part = plan.by_path[output]
    sweep = plan.sweeps[folder]
    assert sweep.entrant
    fitter = _fitter(plan, sweep.entrant, sweep.rescale)
    timeout = plan.design.manifest.settings.execution.fit_timeout

    def attempt(spans: list[Span]) -> Iterator[Any]:
        pieces = _pieces(plan, sweep, spans)
        try:
            with workers.borrow() as worker:
                if timeout:
                    worker.call(tasks.prepare, fitter, pieces)
                rows = worker.call(tasks.fit, fitter, pieces, timeout=timeout)
        except WorkerLost as loss:
            size = sum(span.size for span in spans)
            if size == 1:
                yield tasks.lost_rows(fitter, spans, str(loss))
            else:
                for fewer in pack(spans, lambda cell: 1, -(-size // _SPLIT)):
                    yield from attempt(fewer)
        else:
            yield rows

    _write_shard(plan, part.spans, attempt, output)


def diagnose(plan: Plan, workers: Workers, output: Path) -> None:
    folder, part = plan.by_path[output]

    def attempt(spans: list[Span]) -> Iterator[Any]:
        yield workers.call(tasks.diagnose, _pieces(plan, plan.sweeps[folder], spans))

    _write_shard(plan, part.spans, attempt, output)


def _write_shard(
    plan: Plan, spans: list[Span], attempt: Callable[[list[Span]], Iterator[Any]], output: Path
) -> None:
    cells = plan.design.cells
    lost: list[Span] = []
    with store.writing_part(output, use_dictionary=["cell", "failure_reason", "warnings"]) as shard:
        for task in pack(spans, lambda c: cells[c].source.n + 1, _SAMPLES_A_TASK, _SAMPLES_A_SPAN):
            for rows in attempt(task):
                shard.write(rows)
                if 0 in (settled := rows["settled"].to_pylist()):
                    keys = zip(rows["cell"].to_pylist(), rows["replicate"].to_pylist(), strict=True)
                    lost += [
                        Span(c, r, r + 1)
                        for (c, r), ok in zip(keys, settled, strict=True)
                        if not ok
                    ]
        kept = Gaps(spans)
        kept.fill(lost)
        shard.footer = store.Footer(list(kept), len(lost))


def _fitter(plan: Plan, entrant: Entrant, rescale: float | None = None) -> Fitter:
    overrides: dict[str, Any] = {}
    if entrant.trained:
        overrides["model_path"] = str(plan.model_files([entrant])[0])
    if rescale:
        overrides |= {"ci_method": "block_bootstrap", "n_bootstrap": 0}
    return Fitter(entrant.key, entrant.enrolled, entrant.code, overrides, rescale)


def _pieces(plan: Plan, sweep: Sweep, spans: list[Span]) -> list[Piece]:
    pieces = []
    for span in spans:
        cell = plan.design.cells[span.cell]
        n, kind, observed = cell.source.n, cell.source.kind, isinstance(cell.source, Observed)
        whole = Piece(span, Path(), cell.identity, n, kind, observed, plan.table_of(sweep, cell))
        pieces += [replace(whole, span=held, path=path) for held, path in plan.records_of(span)]
    return pieces


def export_records(plan: Plan, workers: Workers, output: Path) -> None:
    design = plan.design
    homes = {part.path: part.spans for part in plan.parts[store.RECORDS]}
    arguments = design.manifest, list(design.cells), homes, design.folder
    workers.clerk.call(_call, "campaign.jobs.exports", "export_records", *arguments)


def collect(plan: Plan, workers: Workers, output: Path) -> None:
    design = plan.design
    kinds = design.fits, design.rescaled_fits, design.diagnoses
    shards = [[plan.files([sweep]) for sweep in sweeps] for sweeps in kinds]
    models = {e.enrolled.name: plan.model_files([e])[0] for e in design.entrants if e.trained}
    arguments = design.manifest, list(design.cells), shards, models, design.folder
    workers.clerk.call(_call, "campaign.jobs.exports", "collect", *arguments)


def _on_run_folder(module: str, function: str) -> Callable[[Plan, Workers, Path], None]:
    def stage(plan: Plan, workers: Workers, output: Path) -> None:
        workers.clerk.call(_call, module, function, plan.design.manifest, plan.design.folder)

    return stage


aggregate = _on_run_folder("campaign.jobs.results", "aggregate")
bootstrap = _on_run_folder("campaign.jobs.results", "bootstrap")
tabulate = _on_run_folder("campaign.jobs.results", "tabulate")
report = _on_run_folder("campaign.jobs.results", "report")
seal = _on_run_folder("runs.seal", "seal")


def _call(module: str, function: str, *arguments: Any) -> None:
    """By name, so that only the worker imports pandas and the plotting code."""
    getattr(import_module(f"lrdbench.{module}"), function)(*arguments)


def publish(plan: Plan, workers: Workers, output: Path) -> None:
    """Add a private store's results to the shared one."""
    for name, path in plan.used.items():
        if path.is_relative_to(plan.design.store) and path.exists():
            with atomic(plan.design.shared_store / name) as partial:
                try:
                    os.link(path, partial)
                except OSError:  # another file system
                    shutil.copyfile(path, partial)
    write_bytes(output, b"")
