"""Replay users' generators and steps."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from lrdbench.campaign.replay.checker import ADVICE, Checker, Stored, by_writer
from lrdbench.campaign.stages import train
from lrdbench.campaign.stages.retries import retried_reasons
from lrdbench.campaign.stages.stage import stage_classes
from lrdbench.core.arrays import Vector
from lrdbench.core.worker import Worker, WorkerLost
from lrdbench.records.cells import Cell
from lrdbench.store import parts
from lrdbench.store.record_parts import read_failures, read_records
from lrdbench.store.spans import Span


def replay_records(checker: Checker) -> None:
    by_code: dict[tuple[str, ...], set[str]] = {}
    for key, cell in checker.campaign.cells.items():
        if references := _references(cell):
            by_code.setdefault(references, set()).add(key)
    redo: set[str] = set()
    for references, cells in by_code.items():
        redo |= _cells_to_redo(checker, references, cells)
    # Discard other campaigns' results for these cells too, since nothing would later show that they
    # came from the old series.
    for folder in _all_folders(checker) if redo else ():
        checker.redo(checker.stored(folder, redo))


def _references(cell: Cell) -> tuple[str, ...]:
    return tuple(code.reference for code, _ in cell.code)


def _cells_to_redo(checker: Checker, references: tuple[str, ...], cells: set[str]) -> set[str]:
    name = " with ".join(Path(reference).name for reference in references)
    stored = checker.stored(parts.RECORDS, cells)
    # Fits cannot be checked once their series are gone, so only cells with stored series keep them.
    kept = cells & {span.cell for footer in stored.values() for span in footer.spans}
    kept -= set(_cells_to_retry(stored, cells))
    for files in by_writer(stored).values():
        held = [(path, s) for path, footer in files.items() for s in footer.spans if s.cell in kept]
        if not held:
            continue
        path, (key, first, _) = held[0]
        series = read_records(path, [Span(key, first, first + 1)])[0]
        if checker.has_changed(name, series, partial(_redraw, checker.campaign.cells[key], first)):
            checker.warn(
                f"{name} has changed: it gives another series for the same seed, though its code "
                f"is the same. Its stored series and their fits are redone. {ADVICE}"
            )
            _redo_models(checker, set(references))
            return cells
    return cells - kept


def _cells_to_retry(stored: Stored, cells: set[str]) -> Iterator[str]:
    """The cells with a record that failed for a reason of the environment, such as an OSError."""
    retried = retried_reasons()
    for path, footer in stored.items():
        spans = [span for span in footer.spans if span.cell in cells]
        failures = read_failures(path, spans)
        cell_of = [span.cell for span in spans for _ in span.replicates] if failures else []
        yield from (cell_of[row] for row, why in failures.items() if _has_any(why, retried))


def _has_any(reason: str, causes: tuple[str, ...]) -> bool:
    return any(f": {cause}" in reason for cause in causes)


def _redraw(cell: Cell, replicate: int, worker: Worker) -> Vector:
    return worker.call(_draw, cell, replicate)


def _draw(cell: Cell, replicate: int) -> Vector:
    draw = cell.draw(range(replicate, replicate + 1))
    if draw.failures and _has_any(draw.failures[0], retried_reasons()):
        raise WorkerLost(draw.failures[0])
    return draw.values[0]


def _redo_models(checker: Checker, references: set[str]) -> None:
    campaign = checker.campaign
    if any(references & set(_references(cell)) for cell in campaign.manifest.training_cells):
        trained = [keyed for keyed in campaign.estimators if keyed.model_key]
        checker.redo(campaign.stored_results(trained))
        checker.redo(campaign.stored_files(name for k in trained for name in train.model_files(k)))


def _all_folders(checker: Checker) -> set[str]:
    return {parts.RECORDS} | {
        f"{stage.kind}/{folder.name}"
        for root in checker.campaign.readable_stores
        for stage in stage_classes()
        for folder in (root / stage.kind).glob("*")
    }
