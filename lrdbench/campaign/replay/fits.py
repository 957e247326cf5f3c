"""Replay users' estimators."""

import math
import tempfile
from collections.abc import Callable, Collection, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from lrdbench.campaign.replay.checker import ADVICE, Checker, by_writer
from lrdbench.campaign.stages import calibrate
from lrdbench.campaign.stages.fit import FitStage
from lrdbench.campaign.stages.keyed_estimator import KeyedEstimator
from lrdbench.campaign.stages.stage import stored_records
from lrdbench.core.arrays import Vector
from lrdbench.core.results import bound_columns
from lrdbench.core.worker import Worker, WorkerLost
from lrdbench.store import parts
from lrdbench.store.record_parts import write_records
from lrdbench.store.spans import Span

_MOST_SHARDS_READ = 40

Row = dict[str, Any]
# Stored numbers, and the call that should give them again.
Sample = tuple[Vector, Callable[[Worker], Vector]]


def replay_fits(checker: Checker) -> None:
    for keyed in checker.campaign.estimators:
        name = keyed.enrolled.name
        samples = _samples(checker, keyed) if keyed.plugin_hash else ()
        if any(checker.has_changed(name, *sample) for sample in samples):
            checker.warn(
                f"{name} has changed: it gives another result for the same series, though its "
                f"code is the same. Its stored fits and calibration tables are redone. {ADVICE}"
            )
            checker.redo(checker.campaign.stored_results([keyed]))


def _samples(checker: Checker, keyed: KeyedEstimator) -> Iterator[Sample]:
    campaign = checker.campaign
    checked: set[str] = set()
    for stage in campaign.stages_of([keyed]):
        for writer, files in by_writer(checker.stored(stage.folder, campaign.cells)).items():
            for row in () if writer in checked else _sample_rows(list(files), campaign.cells):
                span = Span(row["cell"], row["replicate"], row["replicate"] + 1)
                yield _numbers(stage, row), partial(_refit, checker, stage, span)
            checked.add(writer)
    timeout = campaign.manifest.settings.execution.fit_timeout
    for name, calibration in campaign.calibrations_of([keyed]).items():
        for footer in map(parts.read_footer, set(campaign.stored_files([name])) - checker.outdated):
            if footer and not footer.unsettled and footer.writer not in checked:
                yield np.array([1.0, footer.trial]), partial(_repeat_trial, calibration, timeout)


def _sample_rows(shards: list[Path], cells: Collection[str]) -> list[Row]:
    """A valid fit and a failed one, where there are such: either can change without the other."""
    found: dict[bool, Row] = {}
    for path in shards[:: math.ceil(len(shards) / _MOST_SHARDS_READ)]:
        with parts.reading_part(path) as part:
            table = part.read(use_threads=False)
        columns = (table[name].to_pylist() for name in ("cell", "settled", "failure_reason"))
        for index, (cell, settled, reason) in enumerate(zip(*columns, strict=True)):
            # Skip records that the estimator never saw: they could not be made, or were screened
            # out.
            was_called = not reason.startswith(("record_failed", "insufficient_signal"))
            if bool(reason) not in found and settled and was_called and cell in cells:
                found[bool(reason)] = table.slice(index, 1).to_pylist()[0]
    return list(found.values())


def _numbers(stage: FitStage, row: Row) -> Vector:
    """The numbers to compare. The leading 1 keeps the relative tolerance from shrinking to 0."""
    shared = stage.keyed.estimator.shared
    levels = shared.ci_levels if shared.ci_method == "own" else ()
    names = ["point", "stderr", *(name for level in levels for name in bound_columns(level))]
    return np.array([1.0, *(row[name] for name in names)])


def _refit(checker: Checker, stage: FitStage, span: Span, worker: Worker) -> Vector:
    cell = checker.campaign.cells[span.cell]
    timeout = checker.campaign.manifest.settings.execution.fit_timeout
    with tempfile.TemporaryDirectory() as scratch:
        files = checker.stored(parts.RECORDS, [span.cell])
        path = next((at for at, held in files.items() if any(map(span.overlap, held.spans))), None)
        if path is None:
            path = Path(scratch, "record.parquet")
            worker.call(write_records, {span.cell: cell}, [span], path, "")
        rows = stage.without_resampling().call(
            worker, [stored_records(cell, span, path)], {}, timeout
        )
    (row,) = rows.to_pylist()
    if not row["settled"]:
        raise WorkerLost(row["failure_reason"])
    return _numbers(stage, row)


def _repeat_trial(
    calibration: calibrate.Calibration, timeout: float | None, worker: Worker
) -> Vector:
    return np.array([1.0, worker.call(calibrate.trial, calibration, timeout)])
