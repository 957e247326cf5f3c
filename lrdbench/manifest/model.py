"""A manifest that has been checked, with its names looked up and its grids expanded."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lrdbench.core.durations import has_unit
from lrdbench.core.estimands import Estimand, Kind, Mode, Null, Role
from lrdbench.core.parameters import Params
from lrdbench.core.plugins.loading import UserFunction
from lrdbench.estimators.commands import UserCommand
from lrdbench.estimators.configured import Estimator, configure
from lrdbench.estimators.plugins import wrap
from lrdbench.estimators.registry import ESTIMATORS, Method
from lrdbench.manifest.settings import EstimatorEntry, ManifestSettings
from lrdbench.records.cells import Cell


@dataclass(frozen=True, kw_only=True)
class Enrolled:
    """One estimator of a campaign. Plain data, so that it can be sent to a worker."""

    # ``DFA``, or ``DFA::short_scales`` with the base name ``DFA``.
    name: str
    base_name: str
    variant: str | None
    family: str
    estimand: Estimand
    # As written, with a variant's overriding the entry's, and ``model_path`` made absolute.
    params: Params
    # Those of ``params`` that come from the entry's ``grid``.
    grid: Params = field(default_factory=dict)
    # The user's function or command; None for a built-in.
    code: UserFunction | UserCommand | None = None
    # The levels at which it gives intervals; empty if it gives none.
    ci_levels: tuple[float, ...]
    null_hypothesis: Null | None = None
    # The first record's sampling rate, if a parameter has a unit. Other records' may differ.
    sampling_rate: float | None = None
    # Whether the study is of simulated series, which decides the default interval.
    simulated: bool = False
    entry: EstimatorEntry

    @property
    def has_units(self) -> bool:
        """Whether what it does depends on a record's sampling rate."""
        return self.code is None and any(map(has_unit, self.params.values()))

    @property
    def method(self) -> Method:
        if self.code is None:
            return ESTIMATORS[self.base_name]
        traits = self.base_name, self.estimand, self.entry.takes or Kind.NOISE
        if isinstance(self.code, UserCommand):
            return self.code.method(*traits, self.null_hypothesis)
        batched, null = self.entry.batched, self.null_hypothesis
        return wrap(self.code.load(), *traits, batched=batched, null_hypothesis=null)

    def build(self, at_rate: float | None = None, **overrides: Any) -> Estimator:
        rate = at_rate or self.sampling_rate
        params = {**self.params, **overrides}
        return configure(self.method, params, self.estimand, rate, simulated=self.simulated)


@dataclass(frozen=True)
class MetricRequest:
    name: str
    # Empty for a metric that has no levels.
    levels: tuple[float, ...]
    # Checked, with defaults filled in.
    params: Params
    # A user's function, as the manifest gives it, and what its entry says of it.
    function: str | None = None
    maximise: bool | None = None
    ideal: float | None = None
    roles: tuple[Role, ...] = ()
    resamples: int | None = None
    # Changes with the function's code, so that two runs can tell whether they measure alike.
    code_key: str | None = None

    def lacks_direction(self, values: Iterable[float]) -> bool:
        """Whether this is a user's signed metric, of which the lowest need not be the best."""
        unstated = self.function and self.maximise is None and self.ideal is None
        return bool(unstated) and any(value < 0 for value in values)

    @property
    def label(self) -> str:
        """The ``metric_name`` of its rows."""
        suffix = self.params.get("label")
        return f"{self.name}:{suffix}" if suffix else self.name


@dataclass(frozen=True, kw_only=True, repr=False)
class Manifest:
    settings: ManifestSettings
    # The YAML as written, the file it came from, and where its relative paths start.
    text: str
    path: Path | None
    base_dir: Path
    # A cell is a stratum, in the order of the strata table.
    cells: tuple[Cell, ...]
    training_cells: tuple[Cell, ...]
    estimators: tuple[Enrolled, ...]
    metrics: tuple[MetricRequest, ...]
    warnings: tuple[str, ...]
    # The label of each metric that is a user's function -> that function.
    metric_code: Mapping[str, UserFunction] = field(default_factory=dict)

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
    def keeps_series(self) -> bool:
        """Whether the run folder holds the values of its records."""
        return self.mode is Mode.OBSERVATIONAL or self.settings.report.include_simulated_series

    @property
    def global_seed(self) -> int:
        return self.settings.seeds.global_seed

    def __repr__(self) -> str:
        return f"Manifest({self.name!r}, mode={self.mode.value!r})"
