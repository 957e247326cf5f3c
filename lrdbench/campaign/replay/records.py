"""Check users' generators and steps."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

from lrdbench.campaign.replay.checker import ADVICE, Checker, Stored, count, ends
from lrdbench.campaign.stages import train
from lrdbench.campaign.stages.materialise import cell_key
from lrdbench.campaign.stages.retries import retried_reasons
from lrdbench.campaign.stages.stage import stage_classes
from lrdbench.core.arrays import Vector
from lrdbench.core.errors import InputError
from lrdbench.core.worker import Worker, WorkerLost
from lrdbench.records.cells import Cell
from lrdbench.store import parts
from lrdbench.store.record_parts import read_failures, read_records
from lrdbench.store.spans import Span


def check_generators_and_steps(checker: Checker) -> None:
    redo: set[str] = set()
    for references, cells in _by_code(checker.campaign.cells).items():
        redo |= _cells_to_redo(checker, references, set(cells))
    new = [cell for key, cell in checker.campaign.cells.items() if key in redo]
    if not checker.campaign.is_finished:
        new += checker.campaign.manifest.training_cells
    _check_new(checker, new)
    # Discard other campaigns' results for these cells too, since nothing would later show that they
    # came from the old series.
    for folder in _all_folders(checker) if redo else ():
        checker.redo(checker.stored(folder, redo))


def _references(cell: Cell) -> tuple[str, ...]:
    return tuple(code.reference for code, _ in cell.code)


def _by_code(cells: Mapping[str, Cell]) -> dict[tuple[str, ...], dict[str, Cell]]:
    groups: dict[tuple[str, ...], dict[str, Cell]] = {}
    for key, cell in cells.items():
        if references := _references(cell):
            groups.setdefault(references, {})[key] = cell
    return groups


def _named(references: Iterable[str]) -> str:
    return " with ".join(Path(reference).name for reference in references)


def _check_new(checker: Checker, new: list[Cell]) -> None:
    """Stop before making series that would repeat, or whose copies would not match them."""
    cells = [cell for cell in new if cell.code]
    # A copy or a window draws its source again.
    redrawn = {cell.source for cell in cells if cell.steps or cell.source.window}
    sources = [Cell(source) for source in dict.fromkeys(cell.source for cell in cells)]
    stepped = [cell for cell in cells if any(step.code for step in cell.steps)]
    for references, group in _by_code({cell_key(c): c for c in (*sources, *stepped)}).items():
        name, records = _named(references), ends(group)
        if checker.is_reproducible(name, records, partial(_redraw, group)):
            continue
        if any(not cell.steps and cell.source in redrawn for cell in group.values()):
            raise InputError(
                f"{name} gives another series at each call with the same seed, so its copies and "
                "windows would not be of one series; draw from an argument named rng"
            )
        checker.warn_of_randomness(name)


def _cells_to_redo(checker: Checker, references: tuple[str, ...], cells: set[str]) -> set[str]:
    name, stored = _named(references), checker.stored(parts.RECORDS, cells)
    # Fits cannot be checked once their series are gone, so only cells with stored series keep them.
    kept = cells & {span.cell for footer in stored.values() for span in footer.spans}
    kept -= set(_cells_to_retry(stored, cells))
    firsts = {
        (footer.writer, key): (path, Span(key, first, first + 1))
        for path, footer in stored.items()
        for key, first, _ in footer.spans
        if key in kept
    }
    samples = ((span, read_records(path, [span])[0]) for path, span in firsts.values())
    redraw = partial(_redraw, checker.campaign.cells)
    if checker.has_changed(name, samples, redraw, count(stored, kept)):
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


def _redraw(cells: Mapping[str, Cell], worker: Worker, spans: Sequence[Span]) -> list[Vector]:
    return [worker.call(_draw, cells[span.cell], span.start) for span in spans]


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
