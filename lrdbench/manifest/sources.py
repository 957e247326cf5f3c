"""From ``source``, ``contamination``, ``preprocessing`` and ``ml_training`` to cells."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from lrdbench.core.estimands import Mode
from lrdbench.core.limits import MAX_CELLS, MAX_TRAINING_SAMPLES
from lrdbench.core.parameters import Location
from lrdbench.manifest.components import grid_points, reporting
from lrdbench.manifest.document import Document
from lrdbench.manifest.settings import GeneratorEntry, InlineSeries, OperatorEntry
from lrdbench.manifest.settings import Preprocessing as PreprocessingSettings
from lrdbench.manifest.settings import Training as TrainingSettings
from lrdbench.manifest.structure import block, entries, lookup
from lrdbench.readers.options import SeriesFile
from lrdbench.records.cells import Cell, Observed, Simulated, Step
from lrdbench.records.registry import CONTAMINATIONS, GENERATORS, PREPROCESSING
from lrdbench.records.series import Series

Source = Simulated | Observed


def benchmark_cells(document: Document, mode: Mode | None, seed: int, base_dir: Path) -> list[Cell]:
    """Each source, followed by its copies: the order of strata and of records."""
    source_type = lookup(document, ("source", "type"))
    sources: list[Source] = []
    if source_type == "generator_grid":
        sources += _simulated(document, ("source", "generators"), seed, "test")
    elif source_type in ("csv_series_index", "inline_table"):
        sources += _observed(document, source_type, seed, base_dir)
    if sources and mode and (mode is Mode.OBSERVATIONAL) == (source_type == "generator_grid"):
        observed = mode is Mode.OBSERVATIONAL
        needed = "csv_series_index or inline_table" if observed else "generator_grid"
        document.error(("source", "type"), f"mode {mode} needs a source of type {needed}")

    contaminated = bool(lookup(document, ("contamination", "operators")))
    if mode is Mode.STRESS_TEST and not contaminated:
        document.error(("contamination",), "mode stress_test needs contamination.operators")
    elif mode and mode is not Mode.STRESS_TEST and contaminated:
        document.error(("contamination",), f"is for mode stress_test only, not {mode}")
    contaminations = _steps(document, ("contamination", "operators"), sources, corrects=False)
    corrections = _steps(document, ("preprocessing", "operators"), sources, corrects=True)
    preprocessing = block(document, ("preprocessing",), PreprocessingSettings)
    raw = [] if corrections and preprocessing and not preprocessing.include_raw else [None]
    return _cross(document, ("source",), sources, [None, *contaminations], [*raw, *corrections])


def training_cells(document: Document, seed: int) -> list[Cell]:
    where = ("ml_training",)
    sources = list(_simulated(document, (*where, "source", "generators"), seed, "training"))
    steps = _steps(document, (*where, "contamination", "operators"), sources, corrects=False)
    training = block(document, where, TrainingSettings)
    if not training or not training.enabled:
        return []
    if training.source is None:
        document.error(where, "is enabled, and needs a source")
    if not training.contamination.include_clean and not training.contamination.operators:
        document.error((*where, "contamination"), "without clean series it needs operators")
    clean = [None] if training.contamination.include_clean else []
    cells = _cross(document, where, sources, [*clean, *steps], [None])
    samples = sum(cell.size * cell.source.n for cell in cells)
    if samples > MAX_TRAINING_SAMPLES:
        document.error(where, f"has {samples:,} samples; the limit is {MAX_TRAINING_SAMPLES:,}")
    return cells


def _cross(
    document: Document,
    where: Location,
    sources: Sequence[Source],
    contaminations: Sequence[Step | None],
    corrections: Sequence[Step | None],
) -> list[Cell]:
    count = len(sources) * len(contaminations) * len(corrections)
    if count > MAX_CELLS:
        document.error(where, f"the design has {count:,} strata; the limit is {MAX_CELLS:,}")
        return []
    return [
        Cell(s, first, then) for s in sources for first in contaminations for then in corrections
    ]


def _simulated(document: Document, where: Location, seed: int, stream: str) -> list[Simulated]:
    found: dict[str, Simulated] = {}
    for place, entry in entries(document, where, GeneratorEntry):
        with reporting(document, (*place, "family")):
            family = GENERATORS[entry.family]
            for written, params in grid_points(document, (*place, "params"), family, entry.params):
                source = Simulated(entry.family, params, entry.replicates, seed, stream)
                if found.setdefault(source.identity, source) is not source:
                    document.error((*place, "params"), f"the grid point {written} is repeated")
        if len(found) > MAX_CELLS:
            break
    return list(found.values())


def _observed(document: Document, source_type: str, seed: int, base_dir: Path) -> list[Observed]:
    found: dict[str, Observed] = {}
    for place, series in _read(document, source_type, base_dir):
        source = Observed(series, source_type, len(found), seed)
        if found.setdefault(series.record_id, source) is not source:
            message = f"two series are named {series.record_id!r}; give each its own record_id"
            document.error(place, message)
    return list(found.values())


def _read(doc: Document, source_type: str, base_dir: Path) -> Iterator[tuple[Location, Series]]:
    from lrdbench.readers.read import inline_series, read_series

    where = ("source", "series")
    if source_type == "inline_table":
        for place, inline in entries(doc, where, InlineSeries):
            default_id = f"{doc.data.get('manifest_id')}_inline_{place[-1]}"
            yield place, inline_series(inline, inline.values, default_id)
    else:
        for place, spec in entries(doc, where, SeriesFile):
            with reporting(doc, (*place, "path")):
                yield from ((place, series) for series in read_series(spec, base_dir))


def _steps(
    document: Document, where: Location, sources: Sequence[Source], *, corrects: bool
) -> list[Step]:
    found: dict[str, Step] = {}
    lengths = {source.n for source in sources} - {0}
    families = {getattr(source, "family", None) for source in sources}
    for place, entry in entries(document, where, OperatorEntry):
        with reporting(document, (*place, "name")):
            operator = (PREPROCESSING if corrects else CONTAMINATIONS)[entry.name]
            needed = set(operator.needs_latent)
            providers = [g.name for g in GENERATORS if needed <= set(g.latent)]
            if needed and not families <= set(providers):
                message = f"{entry.name} works only on records of {', '.join(providers)}"
                document.error((*place, "name"), message)
            at = (*place, "params")
            for written, params in grid_points(document, at, operator, entry.params, ["severity"]):
                shown = {key: params[key] for key in operator.always_shown} | written
                label = ";".join(f"{key}={value}" for key, value in sorted(shown.items()))
                step = Step(
                    corrects, entry.name, params, written.get("severity", label or "default")
                )
                if found.setdefault(step.identity, step) is not step:
                    document.error(at, f"the grid point {written} is repeated")
                _check_lengths(document, at, step, lengths)
        if len(found) > MAX_CELLS:
            break
    return list(found.values())


def _check_lengths(document: Document, where: Location, step: Step, lengths: set[int]) -> None:
    check = step.operator.check_length
    try:
        for n in sorted(lengths):
            if check:
                check(step.params, n)
    except ValueError as error:
        document.error(where, f"{step.name}: {error}")
