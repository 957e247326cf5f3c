"""A manifest's work, with the store key of each piece. Nothing here looks at the store."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from lrdbench.campaign.planning.fingerprint import code_hash, package_hash
from lrdbench.core.errors import InputError
from lrdbench.core.estimands import Kind
from lrdbench.core.identity import digest, slug
from lrdbench.core.version import FORMAT_VERSION
from lrdbench.estimators.configured import Estimator
from lrdbench.estimators.plugins import source_hash
from lrdbench.evaluation.registry import METRICS
from lrdbench.manifest.model import Enrolled, Manifest
from lrdbench.records.cells import Cell, Observed
from lrdbench.records.registry import GENERATORS
from lrdbench.store import parts as store
from lrdbench.store.files import sha256

_FITTING = ("lrdbench.estimators.fitting", "fit_batch")
_TRAINING = ("lrdbench.estimators.learning.training", "train_model")
_CALIBRATING = ("lrdbench.estimators.intervals.calibrated", "make_table")
_DIAGNOSING = ("lrdbench.diagnosis.verdict", "diagnose")
_MAKING = ("lrdbench.records.cells", "Cell")

_DIAGNOSIS_SECONDS = 0.05
_SECONDS_A_FIT = 1e-5
_SECONDS_A_SAMPLE = 5e-9  # to read it


def cell_key(cell: Cell) -> str:
    """What the cell is, and the code that makes it."""
    makers = [step.operator.function for step in cell.steps]
    if not isinstance(cell.source, Observed):
        makers.append(GENERATORS[cell.source.family].function)
    return digest(FORMAT_VERSION, cell.identity, code_hash(_MAKING, *makers))


def plugin_code(reference: str) -> str:
    return digest(code_hash(_FITTING), source_hash(reference), reference.rpartition(":")[2])


@dataclass(frozen=True, eq=False)
class Entrant:
    """An enrolled estimator, with the keys of all that is stored for it."""

    enrolled: Enrolled
    # The hash of its code, of its model, and whether the campaign trains that model.
    code: str
    model: str | None
    trained: bool

    @cached_property
    def estimator(self) -> Estimator:
        return self.enrolled.build()

    @cached_property
    def point_key(self) -> str:
        """All that decides a point estimate."""
        method, shared = self.estimator.method, self.estimator.shared
        traits = method.name, method.takes, method.estimand, shared.input_representation
        return digest(FORMAT_VERSION, self.code, self.model, traits, self.estimator.params)

    @cached_property
    def key(self) -> str:
        shared = self.estimator.shared.model_dump(exclude={"model_path", "n_bootstrap"})
        intervals = shared, self.estimator.n_bootstrap
        return digest(self.point_key, self.enrolled.name, self.enrolled.estimand, intervals)

    @property
    def model_files(self) -> list[str]:
        """The model and its summary, relative to a store."""
        suffixes = ("model", "json") if self.trained else ()
        return [f"{store.MODELS}/{self.model}.{suffix}" for suffix in suffixes]

    def table_file(self, n: int, kind: Kind) -> str | None:
        """The calibration table for such series, relative to a store."""
        shared = self.estimator.shared
        if shared.ci_method != "calibrated" or n < 2:
            return None
        settings = shared.calibration_model, shared.calibration_draws, code_hash(_CALIBRATING)
        key = digest(self.point_key, settings, n, self.estimator.kind_of(kind))
        return f"{store.CALIBRATION}/{key}.parquet"


@dataclass(frozen=True, eq=False)
class Sweep:
    """One computation over every record, whose shards share a folder of the store."""

    folder: str
    entrant: Entrant | None = None
    # Set for the second fit that preprocessing_sensitivity needs, which has no interval.
    rescale: float | None = None

    def seconds(self, n: int) -> float:
        """A rough cost of one record, to size jobs."""
        n = max(n, 2)
        if self.entrant is None:
            return _DIAGNOSIS_SECONDS + 20 * n * _SECONDS_A_SAMPLE
        estimator = self.entrant.estimator
        resamples = estimator.shared.ci_method == "block_bootstrap" and self.rescale is None
        calls = 1 + resamples * estimator.n_bootstrap
        return _SECONDS_A_FIT + n * _SECONDS_A_SAMPLE + calls * estimator.method.cost(n)


@dataclass
class Design:
    manifest: Manifest
    # By store key, in the order of strata.
    cells: dict[str, Cell] = field(init=False)
    entrants: list[Entrant] = field(init=False)

    def __post_init__(self) -> None:
        self.cells = {cell_key(cell): cell for cell in self.manifest.cells}
        self.entrants = [self._entrant(enrolled) for enrolled in self.manifest.estimators]
        for path in (self.folder, self.shared_store):
            if set(str(path)) & set("{}\n\0"):
                raise InputError(f"Snakemake cannot write to {str(path)!r}: avoid braces in it")

    def _entrant(self, enrolled: Enrolled) -> Entrant:
        if enrolled.function:
            return Entrant(enrolled, plugin_code(enrolled.function), None, trained=False)
        method = enrolled.method
        code = code_hash(_FITTING, method.function)
        if method.learner is None:
            return Entrant(enrolled, code, None, trained=False)
        if given := enrolled.params.get("model_path"):
            return Entrant(enrolled, code, sha256(Path(given)), trained=False)
        model = digest(
            code_hash(_TRAINING, method.function),
            enrolled.build().params,
            sorted((cell_key(cell), cell.size) for cell in self.manifest.training_cells),
            self.manifest.settings.ml_training.validation_fraction,
        )
        return Entrant(enrolled, code, model, trained=True)

    @cached_property
    def fits(self) -> list[Sweep]:
        return [Sweep(f"{store.FITS}/{entrant.key}", entrant) for entrant in self.entrants]

    @cached_property
    def rescaled_fits(self) -> list[Sweep]:
        if not any(METRICS[request.name].needs_rescaled_fit for request in self.manifest.metrics):
            return []
        factor = 1 + self.manifest.settings.preprocessing.sensitivity_eps
        return [
            Sweep(f"{store.RESCALED}/{digest(entrant.key, factor)}", entrant, factor)
            for entrant in self.entrants
        ]

    @cached_property
    def diagnoses(self) -> list[Sweep]:
        if not self.manifest.settings.diagnose:
            return []
        return [Sweep(f"{store.DIAGNOSES}/{digest(FORMAT_VERSION, code_hash(_DIAGNOSING))}")]

    @property
    def sweeps(self) -> list[Sweep]:
        return [*self.fits, *self.rescaled_fits, *self.diagnoses]

    @cached_property
    def n_records(self) -> int:
        return sum(cell.size for cell in self.manifest.cells)

    @property
    def n_fits(self) -> int:
        return self.n_records * len(self.entrants)

    @cached_property
    def run_id(self) -> str:
        """The name, and a hash of everything that decides the output."""
        files: list[Any] = [
            (series.annotations.get("source_sha256"), series.unusable)
            for cell in self.manifest.cells
            if (series := getattr(cell.source, "series", None))
        ]
        settings = self.manifest.settings.model_dump_json(exclude_unset=True)
        sweeps = [sweep.folder for sweep in self.sweeps]
        decided = digest(settings, list(self.cells), files, sweeps, package_hash())
        return f"{slug(self.manifest.name)}-{decided[:10]}"

    @property
    def export_root(self) -> Path:
        return Path(self.manifest.settings.report.export_root).expanduser()

    @property
    def folder(self) -> Path:
        return self.export_root / self.run_id

    @property
    def shared_store(self) -> Path:
        named = self.manifest.settings.execution.estimate_cache_dir
        if named is None:
            return self.export_root / ".store"
        return (self.manifest.base_dir / Path(named).expanduser()).resolve()

    @cached_property
    def store(self) -> Path:
        """Where jobs write: the shared store, unless reading or writing it is switched off."""
        execution = self.manifest.settings.execution
        if execution.cache_read and execution.cache_write:
            return self.shared_store
        return self.export_root / ".store" / store.PRIVATE / self.run_id

    @property
    def readable_stores(self) -> list[Path]:
        shared = [self.shared_store] if self.manifest.settings.execution.cache_read else []
        return list(dict.fromkeys([self.store, *shared]))

    @property
    def writable_stores(self) -> list[Path]:
        shared = [self.shared_store] if self.manifest.settings.execution.cache_write else []
        return list(dict.fromkeys([self.store, *shared]))
