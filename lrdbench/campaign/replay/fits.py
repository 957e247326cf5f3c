"""Check users' estimators."""

import tempfile
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from lrdbench.campaign.replay.checker import ADVICE, Checker, Compute, Sample, Stored, count, ends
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

Row = dict[str, Any]
# For each cell, the stored spans of its series, each with its file.
Homes = dict[str, list[tuple[Span, Path]]]


def check_estimators(checker: Checker) -> None:
    campaign = checker.campaign
    own = [keyed for keyed in campaign.estimators if keyed.plugin_hash]
    homes: Homes = {}
    for path, footer in checker.stored(parts.RECORDS, campaign.cells).items() if own else ():
        for span in footer.spans:
            homes.setdefault(span.cell, []).append((span, path))
    for keyed in own:
        name, stage = keyed.enrolled.name, campaign.stages_of([keyed])[0]
        shards = checker.stored(stage.folder, campaign.cells)
        refit = partial(_refit, checker, stage, homes)
        samples = list(_samples(stage, shards, campaign.cells))
        replay = partial(_replay, refit, dict(samples))
        changed = checker.has_changed(name, samples, replay, count(shards, campaign.cells))
        if changed := changed or _tables_have_changed(checker, keyed, shards):
            checker.warn(
                f"{name} has changed: it gives another result for the same series, though its "
                f"code is the same. Its stored fits and calibration tables are redone. {ADVICE}"
            )
            checker.redo(campaign.stored_results([keyed]))
        is_new = changed or not shards
        if is_new and not checker.is_reproducible(name, ends(campaign.cells), refit):
            checker.warn_of_randomness(name)


def _samples(stage: FitStage, shards: Stored, cells: Collection[str]) -> Iterator[Sample]:
    """For each earlier run and cell, a valid fit and a failed one: either can change alone."""
    seen = set()
    for path, footer in shards.items():
        with parts.reading_part(path) as part:
            table = part.read(use_threads=False)
        columns = (table[name].to_pylist() for name in ("cell", "settled", "failure_reason"))
        for index, (cell, settled, reason) in enumerate(zip(*columns, strict=True)):
            # The estimator never saw a record that could not be made, or was screened out.
            was_called = not reason.startswith(("record_failed", "insufficient_signal"))
            kind = footer.writer, cell, bool(reason)
            if kind not in seen and settled and was_called and cell in cells:
                seen.add(kind)
                (row,) = table.slice(index, 1).to_pylist()
                yield Span(cell, row["replicate"], row["replicate"] + 1), _numbers(stage, row)


def _numbers(stage: FitStage, row: Row) -> Vector:
    """The numbers to compare. The leading 1 keeps the relative tolerance from shrinking to 0."""
    levels = stage.keyed.estimator.shared.ci_levels
    names = ["point", "stderr", *(name for level in levels for name in bound_columns(level))]
    return np.array([1.0, *(row[name] for name in names)])


def _replay(
    refit: Compute, stored: Mapping[Span, Vector], worker: Worker, spans: Sequence[Span]
) -> list[Vector]:
    """Only the code's own interval is made again. One that took many calls counts as unchanged."""
    return [
        np.r_[fresh[:3], stored[span][3:]] if np.isnan(fresh[3:]).all() else fresh
        for span, fresh in zip(spans, refit(worker, spans), strict=True)
    ]


def _refit(
    checker: Checker, stage: FitStage, homes: Homes, worker: Worker, spans: Sequence[Span]
) -> list[Vector]:
    cells = checker.campaign.cells
    timeout = checker.campaign.manifest.settings.execution.fit_timeout
    with tempfile.TemporaryDirectory() as scratch:
        redrawn = Path(scratch, "records.parquet")
        paths = {
            span: next((at for held, at in homes.get(span.cell, ()) if span.overlap(held)), redrawn)
            for span in spans
        }
        if lacking := [span for span, path in paths.items() if path == redrawn]:
            needed = {span.cell: cells[span.cell] for span in lacking}
            checker.workers.call(write_records, needed, lacking, redrawn, "")
        stored = [stored_records(cells[span.cell], span, paths[span]) for span in spans]
        rows = stage.without_resampling().call(worker, stored, {}, timeout and timeout * len(spans))
    found = {(row["cell"], row["replicate"]): row for row in rows.to_pylist()}
    if unsettled := [row["failure_reason"] for row in found.values() if not row["settled"]]:
        raise WorkerLost(unsettled[0])
    return [_numbers(stage, found[span.cell, span.start]) for span in spans]


def _tables_have_changed(checker: Checker, keyed: KeyedEstimator, shards: Stored) -> bool:
    """Repeat the trial of each calibration table whose run has left no fits to check."""
    campaign, checked = checker.campaign, {footer.writer for footer in shards.values()}
    tables = campaign.calibrations_of([keyed])
    timeout = campaign.manifest.settings.execution.fit_timeout
    samples = [
        (name, np.array([1.0, footer.trial]))
        for name in tables
        for footer in map(parts.read_footer, set(campaign.stored_files([name])) - checker.outdated)
        if footer and not footer.unsettled and footer.writer not in checked
    ]

    def repeat(worker: Worker, names: Sequence[str]) -> list[Vector]:
        return [np.array([1.0, worker.call(calibrate.trial, tables[n], timeout)]) for n in names]

    return checker.has_changed(keyed.enrolled.name, samples, repeat)
