"""A study as plain data, which a run folder keeps and its report is made from.

An `Outline` has the attribute names of a `Manifest`, but neither the series nor any code.
"""

import math
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

from lrdbench.core.estimands import Estimand, Mode
from lrdbench.estimators.registry import ESTIMATORS
from lrdbench.manifest.enrolment import grid_label
from lrdbench.manifest.model import Enrolled, Manifest, MetricRequest
from lrdbench.manifest.settings import ManifestSettings
from lrdbench.records.cells import Cell
from lrdbench.records.chain import Step
from lrdbench.records.sources import Observed, Simulated


@dataclass(frozen=True, kw_only=True)
class StepOutline:
    identity: str
    name: str = field(compare=False)
    params: dict[str, Any] = field(compare=False)
    severity: str = field(compare=False)


@dataclass(frozen=True, kw_only=True)
class SourceOutline:
    identity: str
    # The generator, or the observed series.
    name: str = field(compare=False)
    params: dict[str, Any] = field(default_factory=dict, compare=False)
    # The parameters that are not left at their defaults.
    chosen: tuple[str, ...] = ()
    transforms: tuple[StepOutline, ...] = ()
    # The names of an observed series' own labels, each a column of the strata.
    labels: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class SpecOutline:
    n: int
    # The Cramér-Rao bound for H, where it is known and a metric calls for it.
    least_variance: float = math.nan
    shifts_mean: bool | None = False


@dataclass(frozen=True, kw_only=True)
class CellOutline:
    source: SourceOutline
    contamination: StepOutline | None = None
    correction: StepOutline | None = None
    size: int
    spec: SpecOutline

    @property
    def steps(self) -> list[StepOutline]:
        return [step for step in (self.contamination, self.correction) if step]


@dataclass(frozen=True, kw_only=True)
class EstimatorOutline:
    name: str
    base_name: str
    variant: str | None = None
    family: str
    target_estimand: str
    params: dict[str, Any]
    # Its point of the entry's ``grid``.
    grid: dict[str, Any] = field(default_factory=dict)
    ci_levels: tuple[float, ...] = ()
    # In a simulated study, how its intervals are made. A recording's fit says so itself.
    ci_basis: str = ""
    # The user's function or command, as the manifest gives it.
    function: str | None = None
    learned: bool = False
    null_hypothesis: str | None = None

    @property
    def estimand(self) -> Estimand:
        return Estimand.parse(self.target_estimand)

    def name_without(self, keys: Collection[str]) -> str:
        """Its name, less these parameters of its grid."""
        if not self.variant or not self.grid.keys() & keys:
            return self.name
        own = self.variant.removesuffix(grid_label(self.grid)).removesuffix(",")
        rest = grid_label({key: value for key, value in self.grid.items() if key not in keys})
        return "::".join(filter(None, [self.base_name, ",".join(filter(None, [own, rest]))]))


@dataclass(frozen=True, kw_only=True)
class Expansion:
    """What the manifest's text expanded to. Working it out needs the data and the code."""

    cells: tuple[CellOutline, ...]
    training_cells: tuple[CellOutline, ...] = ()
    estimators: tuple[EstimatorOutline, ...]
    metrics: tuple[MetricRequest, ...]
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True, repr=False)
class Outline(Expansion):
    settings: ManifestSettings
    text: str

    @property
    def manifest_id(self) -> str:
        return self.settings.manifest_id

    @property
    def name(self) -> str:
        return self.settings.name

    @property
    def mode(self) -> Mode:
        return self.settings.mode

    @property
    def global_seed(self) -> int:
        return self.settings.seeds.global_seed


# Metrics and ranks can be computed from either, except users' metrics, which need their code.
StudyDescription = Manifest | Outline


def outline_of(manifest: Manifest) -> Outline:
    bounded = any(request.name in ("rmse", "efficiency") for request in manifest.metrics)
    return Outline(
        settings=manifest.settings,
        text=manifest.text,
        cells=tuple(cell_outline(cell, bounded) for cell in manifest.cells),
        training_cells=tuple(cell_outline(cell, False) for cell in manifest.training_cells),
        estimators=tuple(map(_estimator, manifest.estimators)),
        metrics=manifest.metrics,
        warnings=manifest.warnings,
    )


def cell_outline(cell: Cell, bounded: bool) -> CellOutline:
    return CellOutline(
        source=_source(cell.source),
        contamination=_step(cell.contamination) if cell.contamination else None,
        correction=_step(cell.correction) if cell.correction else None,
        size=cell.size,
        spec=SpecOutline(
            n=cell.spec.n,
            shifts_mean=cell.spec.shifts_mean,
            least_variance=cell.spec.least_variance if bounded else math.nan,
        ),
    )


def _source(source: Simulated | Observed) -> SourceOutline:
    steps = tuple(map(_step, source.chain))
    if isinstance(source, Observed):
        return SourceOutline(
            identity=source.identity,
            name=source.record_id,
            transforms=steps,
            labels=tuple(source.series.labels),
        )
    generator = source.generator
    fields = {} if generator.caller else generator.schema.model_fields
    defaults = (
        generator.caller.defaults if generator.caller else {k: f.default for k, f in fields.items()}
    )
    return SourceOutline(
        identity=source.identity,
        name=source.family,
        params=dict(source.params),
        chosen=tuple(key for key, value in source.params.items() if value != defaults.get(key)),
        transforms=steps,
    )


def _step(step: Step) -> StepOutline:
    return StepOutline(
        identity=step.identity, name=step.name, params=dict(step.params), severity=step.severity
    )


def _ci_basis(enrolled: Enrolled) -> str:
    estimator = enrolled.build()
    own = ["its own ci or stderr, if it returns one"] if estimator.takes_own_interval else []
    name = estimator.ci_method(0)
    return "; else ".join([*own, estimator.interval_basis(name)] if name else own)


def _estimator(enrolled: Enrolled) -> EstimatorOutline:
    return EstimatorOutline(
        name=enrolled.name,
        base_name=enrolled.base_name,
        variant=enrolled.variant,
        family=enrolled.family,
        target_estimand=enrolled.estimand.value,
        params=dict(enrolled.params),
        ci_levels=enrolled.ci_levels,
        ci_basis=_ci_basis(enrolled) if enrolled.simulated else "",
        grid=dict(enrolled.grid),
        null_hypothesis=enrolled.null_hypothesis,
        function=enrolled.entry.function or (enrolled.code and enrolled.code.reference) or None,
        learned=enrolled.base_name in ESTIMATORS and bool(enrolled.method.learner),
    )
