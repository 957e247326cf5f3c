"""From ``source``, ``contamination``, ``preprocessing`` and ``ml_training`` to cells."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from lrdbench.core.estimands import Estimand, Mode
from lrdbench.core.limits import (
    MAX_CELLS,
    MAX_STREAMED_SAMPLES,
    MAX_TRAINING_RECORDS,
    MAX_TRAINING_SAMPLES,
)
from lrdbench.core.parameters import Location
from lrdbench.estimators.registry import ESTIMATORS
from lrdbench.manifest.document import Document
from lrdbench.manifest.recordings import observed_sources
from lrdbench.manifest.settings import Preprocessing as PreprocessingSettings
from lrdbench.manifest.settings import TrainingSettings
from lrdbench.manifest.simulations import simulated_sources
from lrdbench.manifest.steps import copying_steps
from lrdbench.manifest.structure import block, lookup
from lrdbench.records.cells import Cell
from lrdbench.records.chain import Step
from lrdbench.records.sources import Observed, Simulated

Source = Simulated | Observed


def benchmark_cells(document: Document, mode: Mode | None, seed: int, base_dir: Path) -> list[Cell]:
    """Each source, followed by its copies: the order of strata and of records."""
    source_type = lookup(document, ("source", "type"))
    sources: list[Source] = []
    if source_type == "generator_grid":
        sources += simulated_sources(document, ("source", "generators"), seed, "test", base_dir)
    elif source_type in ("csv_series_index", "inline_table"):
        sources += observed_sources(document, source_type, seed, base_dir)
    if sources and mode and (mode is Mode.OBSERVATIONAL) == (source_type == "generator_grid"):
        observed = mode is Mode.OBSERVATIONAL
        needed = "csv_series_index or inline_table" if observed else "generator_grid"
        document.error(("source", "type"), f"mode {mode} needs a source of type {needed}")

    contaminated = bool(lookup(document, ("contamination", "operators")))
    if mode is Mode.STRESS_TEST and not contaminated:
        document.error(("contamination",), "mode stress_test needs contamination.operators")
    elif mode and mode is not Mode.STRESS_TEST and contaminated:
        document.error(("contamination",), f"is for mode stress_test only, not {mode}")
    specs = list({(s.spec.n, s.spec.kind, s.spec.sampling_rate): s.spec for s in sources}.values())
    where = ("contamination", "operators")
    contaminations = copying_steps(document, where, sources, specs, base_dir, corrects=False)
    where = ("preprocessing", "operators")
    if lookup(document, where):
        specs += [step.after(spec) for step in contaminations for spec in specs]
    corrections = copying_steps(
        document, where, sources, specs, base_dir, corrects=True, before=contaminations
    )
    preprocessing = block(document, ("preprocessing",), PreprocessingSettings)
    raw = [] if corrections and preprocessing and not preprocessing.include_raw else [None]
    return _cross(document, ("source",), sources, [None, *contaminations], [*raw, *corrections])


def with_truths_of(cells: Sequence[Cell], wanted: Sequence[Estimand]) -> list[Cell]:
    """The cells, listing also the truths such as h(q) that are worked out only on request."""
    wanted = tuple(dict.fromkeys(each for each in wanted if not each.is_memory))
    if not wanted:
        return list(cells)
    sources = dict.fromkeys(cell.source for cell in cells)
    told = {s: replace(s, also_wanted=wanted) if isinstance(s, Simulated) else s for s in sources}
    return [replace(cell, source=told[cell.source]) for cell in cells]


def training_cells(document: Document, seed: int, base_dir: Path) -> list[Cell]:
    where = ("ml_training",)
    at = (*where, "source", "generators")
    sources = simulated_sources(document, at, seed, "training", base_dir)
    at, specs = (*where, "contamination", "operators"), [source.spec for source in sources]
    steps = copying_steps(document, at, sources, specs, base_dir, corrects=False)
    training = block(document, where, TrainingSettings)
    if not training or not training.enabled:
        return []
    if training.source is None:
        document.error(where, "is enabled, and needs a source")
    if not training.contamination.include_clean and not training.contamination.operators:
        document.error((*where, "contamination"), "without clean series it needs operators")
    clean = [None] if training.contamination.include_clean else []
    cells = _cross(document, where, sources, [*clean, *steps], [None])
    if any(cell.spec.truths.get(Estimand.H) is None for cell in cells):
        document.error((*where, "source"), "every training series needs a true H; give a truth")
    samples, records = sum(c.size * c.spec.n for c in cells), sum(c.size for c in cells)
    limit = MAX_TRAINING_SAMPLES if _holds_series(document) else MAX_STREAMED_SAMPLES
    if samples > limit:
        document.error(where, f"has {samples:,} samples; the limit is {limit:,}")
    elif records > MAX_TRAINING_RECORDS and limit == MAX_STREAMED_SAMPLES:
        document.error(where, f"has {records:,} series; the limit is {MAX_TRAINING_RECORDS:,}")
    return cells


def _holds_series(document: Document) -> bool:
    """False if every estimator to be trained keeps only the features of its series."""
    listed = lookup(document, ("estimators",))
    names = (
        [e.get("name") if isinstance(e, dict) else e for e in listed]
        if isinstance(listed, list)
        else []
    )
    learners = [each.learner for each in ESTIMATORS if each.learner and each.name in names]
    return not learners or not all(learner.streams for learner in learners)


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
