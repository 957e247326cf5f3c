"""From a parsed document to a `Manifest`, or to every problem that it has."""

from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from lrdbench.core.durations import has_unit, in_samples
from lrdbench.core.estimands import Estimand, Mode, Null
from lrdbench.core.limits import MAX_FITS, MAX_JOBS
from lrdbench.core.plugins.isolation import end_isolated_process
from lrdbench.core.plugins.loading import reading_study
from lrdbench.core.registry import Registry
from lrdbench.manifest.components import reporting
from lrdbench.manifest.document import Document
from lrdbench.manifest.enrolment import check_lengths, enrol
from lrdbench.manifest.exhibits import check_exhibits
from lrdbench.manifest.metrics import (
    check_leaderboards,
    check_precision,
    check_uncertainty,
    requested_metrics,
)
from lrdbench.manifest.model import Manifest
from lrdbench.manifest.peer_keys import warn_of_inert_keys
from lrdbench.manifest.settings import Execution, Report, Seeds
from lrdbench.manifest.sources import benchmark_cells, training_cells, with_truths_of
from lrdbench.manifest.structure import block, check_structure, lookup


@dataclass(frozen=True)
class Catalogue:
    """The registries of metrics and figures, passed in because this layer cannot import them."""

    metrics: Registry[Any]
    figures: Registry[Any]


def resolve(document: Document, path: Path | None, base_dir: Path, known: Catalogue) -> Manifest:
    """Raises `ManifestError`. Reads the users' series and imports their plug-ins."""
    execution = block(document, ("execution",), Execution) or Execution()
    try:
        with reading_study(execution.fit_timeout):
            return _resolve(document, path, base_dir, known)
    finally:
        end_isolated_process()


def _resolve(document: Document, path: Path | None, base_dir: Path, known: Catalogue) -> Manifest:
    settings = check_structure(document)
    mode = next((mode for mode in Mode if mode == document.data.get("mode")), None)
    seed = (block(document, ("seeds",), Seeds) or Seeds()).global_seed

    cells = benchmark_cells(document, mode, seed, base_dir)
    rates = list(dict.fromkeys(cell.spec.sampling_rate for cell in cells if cell.spec.n))
    training = training_cells(document, seed, base_dir)
    trains = str(lookup(document, ("ml_training", "enabled"))).lower() in ("true", "yes", "on", "1")
    estimators = enrol(document, base_dir, rates, training=trains)
    check_lengths(document, estimators, cells)
    # The truth of c2 says where a test of multifractality should reject.
    wanted = [
        Estimand.C2 if e.null_hypothesis == Null.MONOFRACTAL else e.estimand for e in estimators
    ]
    cells = with_truths_of(cells, wanted)
    metrics, metric_code = requested_metrics(document, mode, known.metrics, estimators, base_dir)
    check_leaderboards(document, mode, known.metrics, metrics)
    check_uncertainty(document, known.metrics, metrics)
    check_precision(document, mode, known.metrics, metrics, cells)
    _check_diagnose(document, rates)
    _check_report(document, known.figures, base_dir)
    check_exhibits(document, cells, estimators, metrics, known.metrics, known.figures)
    _check_size(document, sum(cell.size for cell in cells) * len(estimators))
    if document.data.get("white_noise_reference") and mode not in (None, Mode.OBSERVATIONAL):
        document.error(("white_noise_reference",), "is for recordings; here, add fGn with H = 0.5")
    warn_of_inert_keys(document)

    document.raise_problems()
    assert settings is not None
    return Manifest(
        settings=settings,
        text=document.text,
        path=path,
        base_dir=base_dir,
        cells=tuple(cells),
        training_cells=tuple(training),
        estimators=tuple(estimators),
        metrics=tuple(metrics),
        metric_code=metric_code,
        warnings=tuple(map(str, document.warnings)),
    )


def _check_diagnose(document: Document, rates: list[float | None]) -> None:
    if lookup(document, ("estimators",)) == [] and not lookup(document, ("diagnose",)):
        document.error(("estimators",), "needs at least one entry")
    periods = lookup(document, ("diagnose", "periods"))
    places = [("periods", at) for at in range(len(periods) if isinstance(periods, list) else 0)]
    for place in (("min_scale",), ("max_scale",), *places):
        where = ("diagnose", *place)
        if not isinstance(scale := lookup(document, where), str):
            continue
        if not has_unit(scale):
            document.error(where, f"{scale!r} is neither a number nor a time such as 30d")
        with reporting(document, where):
            for rate in rates:
                in_samples(scale, rate)


def _check_report(document: Document, figures: Registry[Any], base_dir: Path) -> None:
    report = block(document, ("report",), Report)
    if report is None:
        return
    for index, name in enumerate(report.figure_set or ()):
        with reporting(document, ("report", "figure_set", index)):
            _ = figures[name]
    for module in ("matplotlib", "seaborn") if report.figure_set != [] or report.figures else ():
        if find_spec(module) is None:
            document.error(("report",), f"figures need {module}; install it, or set figure_set: []")
    if report.benchmark_run and not (base_dir / report.benchmark_run).is_dir():
        document.error(("report", "benchmark_run"), f"no such folder: {report.benchmark_run}")


def _check_size(document: Document, fits: int) -> None:
    per_job = (block(document, ("execution",), Execution) or Execution()).records_per_job
    if fits > MAX_FITS:
        document.error(("source",), f"the campaign has {fits:,} fits; the limit is {MAX_FITS:,}")
    elif per_job and fits > per_job * MAX_JOBS:
        message = f"this makes {fits // per_job:,} jobs; the limit is {MAX_JOBS:,}"
        document.error(("execution", "records_per_job"), message)
