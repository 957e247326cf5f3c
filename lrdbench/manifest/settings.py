"""Every key of a manifest, declared once. The JSON Schema and the reference come from here."""

from typing import Annotated, Any, Literal

from pydantic import (
    BeforeValidator,
    ConfigDict,
    Discriminator,
    Field,
    Tag,
    TypeAdapter,
    model_validator,
)

from lrdbench.core.estimands import Kind, Mode, Null, Role
from lrdbench.core.limits import MAX_FITS, MAX_RESAMPLES
from lrdbench.core.parameters import Count, Fraction, Positive, Probability, Settings, Text
from lrdbench.manifest.peer_keys import PeerEstimatorKeys, PeerManifestKeys, PeerReportKeys
from lrdbench.manifest.precision import Precision
from lrdbench.manifest.report_keys import PaperFigure, PaperTable
from lrdbench.readers.options import SeriesFile, SeriesLabels
from lrdbench.records.step_entries import DEPENDS, Chain, StepEntry


class GeneratorEntry(Settings):
    family: Text = Field(description="The generator, or a name for function.")
    params: dict[str, Any] = Field(description="Its parameters; a list is an axis of the grid.")
    replicates: int = Field(1, ge=1, le=MAX_FITS, description="Series at each grid point.")
    function: Text | None = Field(
        None, description="Your own f(n, rng, **params): my_file.py:name. This runs code."
    )
    depends: list[Text] = Field([], description=DEPENDS)
    kind: Kind | None = Field(None, description="What function makes; noise by default.")
    sampling_rate: Positive | None = Field(None, description="Samples a second, for units.")
    transform: Chain = Field([], description="Steps that are applied in turn, as for a file.")
    truth: dict[str, float | Text | None] | None = Field(
        None, description="Such as {H: 0.5}: a number or a parameter's name, after any transform."
    )
    scenario: Text | None = Field(None, description="A label, which becomes a column.")


class GeneratorGrid(Settings):
    type: Literal["generator_grid"]
    generators: list[GeneratorEntry] = Field(min_length=1)


class SeriesIndex(Settings):
    type: Literal["csv_series_index"]
    series: list[SeriesFile] = Field(min_length=1)


class InlineSeries(SeriesLabels):
    values: list[Annotated[float, Field(allow_inf_nan=True)]] = Field(
        min_length=2, description="The samples, used as they are."
    )


class InlineTable(Settings):
    type: Literal["inline_table"]
    series: list[InlineSeries] = Field(min_length=1)


class OperatorEntry(StepEntry):
    params: dict[str, Any] = Field(
        {}, description="Its parameters, as a grid; severity replaces the generated label."
    )


class Contamination(Settings):
    operators: list[OperatorEntry] = Field([], description="Each makes a copy of every series.")


class Preprocessing(Settings):
    operators: list[OperatorEntry] = Field([], description="Each corrects a copy of every record.")
    include_raw: bool = Field(True, description="Also fit the uncorrected records.")
    sensitivity_eps: Positive = Field(1e-4, description="The step of preprocessing_sensitivity.")


class VariantEntry(Settings):
    name: Text = Field(description="The estimator is enrolled as <name>::<variant>.")
    params: dict[str, Any] = Field({}, description="Override the entry's, key by key.")


class ValueOfD(Settings):
    d: float = Field(description="The d, under the null, of the series that the test takes.")


class EstimatorEntry(PeerEstimatorKeys):
    name: Text = Field(description="A built-in or installed estimator, or a name for function.")
    function: Text | None = Field(
        None, description="Your own: my_file.py:name or package.module:name. This runs code."
    )
    command: Annotated[list[Text], Field(min_length=1)] | None = Field(
        None, description="Your own, as a program and its arguments. This runs code."
    )
    depends: list[Text] = Field([], description=DEPENDS)
    conda: Text | None = Field(
        None, description="A conda environment's .yaml file, in which your own then runs."
    )
    takes: Kind | None = Field(None, description="What your own expects; noise by default.")
    batched: bool = Field(False, description="The function takes a (series, n) array.")
    null_hypothesis: Literal["short_memory", "long_memory", "monofractal"] | ValueOfD | None = (
        Field(None, description="Of your own test: a name, or {d: 1} for a unit root.")
    )
    target_estimand: Text | None = Field(
        None, description="The scale of results; H by default for estimators of memory."
    )
    family: Text | None = Field(None, description="Groups family_level_disagreement.")
    params: dict[str, Any] = Field({}, description="Not a grid: a list here is one value.")
    grid: dict[str, Any] = Field(
        {}, description="Parameter -> values. Each combination is enrolled as <name>::key=value."
    )
    variants: Annotated[list[VariantEntry], Field(min_length=1)] | None = Field(
        None, description="Enrolled in place of the plain estimator."
    )

    @model_validator(mode="before")
    @classmethod
    def _bare_name(cls, entry: Any) -> Any:
        return {"name": entry} if isinstance(entry, str) else entry

    @property
    def null(self) -> Null | None:
        stated = self.null_hypothesis
        if isinstance(stated, ValueOfD):
            return Null.of_d(stated.d, self.takes or Kind.NOISE)
        return Null(stated) if stated else None


class MetricEntry(Settings):
    """The metric's own parameters stand beside these keys."""

    model_config = ConfigDict(extra="allow")

    name: Text = Field(description="The metric, or a name for function.")
    levels: tuple[Fraction, ...] = Field(
        (0.95,), min_length=1, description="Nominal levels, for metrics of intervals."
    )
    function: Text | None = Field(
        None, description="Your own, of a stratum's fits: my_file.py:name. This runs code."
    )
    params: dict[str, Any] = Field({}, description="Of function; they may also stand beside name.")
    depends: list[Text] = Field([], description="Files that function reads.")
    maximise: bool | None = Field(None, description="Whether more of function is better, or less.")
    ideal: float | None = Field(
        None, description="The best value of function, such as 0 for a bias."
    )
    roles: Annotated[list[Role], Field(min_length=1)] | None = Field(
        None, description="The results that function gets; values by default, if there are any."
    )
    resamples: int = Field(
        200, ge=20, le=400, description="Calls of function behind each Monte Carlo error."
    )

    @model_validator(mode="before")
    @classmethod
    def _bare_name(cls, entry: Any) -> Any:
        return {"name": entry} if isinstance(entry, str) else entry


class Leaderboard(Settings):
    name: str | None = Field(None, description="A label.")
    mode: Mode | None = Field(None, description="If given, the manifest's mode.")
    component_metrics: list[Text] = Field(min_length=1, description="Metrics of the manifest.")
    weights: dict[str, Probability] = Field(description="One for each component, summing to 1.")
    ranking_rule: Literal["weighted_rank"] = "weighted_rank"
    tie_break_rule: Text = Field(
        "best_primary_metric", description="That, none, or the name of a component."
    )


class Report(PeerReportKeys):
    export_root: Text = Field("reports", description="Relative to the working directory.")
    formats: list[Literal["html", "csv", "latex"]] = Field(
        ["html", "csv"], description="HTML and CSV are always written; latex adds tables and PDFs."
    )
    figure_set: list[Text] | None = Field(
        None, description="Figures to draw; by default those that suit the mode."
    )
    tables: list[PaperTable] = Field([], description="Each is a LaTeX file, and on the page.")
    figures: list[PaperFigure] = Field([], description="Each is a PDF and a PNG, and on the page.")
    labels: dict[str, Text] = Field(
        {}, description="A key, value, metric or estimator -> what the reader sees."
    )
    math: bool = Field(False, description="$...$ in labels and captions is mathematics.")
    benchmark_run: Text | None = Field(
        None, description="A finished run, relative to the manifest, whose ranking is shown too."
    )
    include_simulated_series: bool = Field(
        True, description="False leaves their values out of the run folder; a rerun remakes them."
    )


class Uncertainty(Settings):
    enabled: bool | None = Field(None, description="True by default if the block has any key.")
    n_bootstrap: int = Field(200, ge=1, le=MAX_RESAMPLES, description="Resamples.")
    ci_levels: tuple[Fraction, ...] = Field((0.95,), min_length=1, description="Nominal levels.")
    seed: int | None = Field(None, description="global_seed by default.")
    metrics: list[Text] = Field([], description="Metrics that get intervals; empty means all.")
    paired: bool = Field(False, description="Add differences between estimators.")
    paired_metrics: list[Text] = Field([], description="Those that get differences; as metrics.")
    global_resampling: Literal["strata", "records"] = Field(
        "strata", description="What balanced-global rows resample."
    )

    @property
    def active(self) -> bool:
        return bool(self.model_fields_set) if self.enabled is None else self.enabled


class Execution(Settings):
    max_workers: Count | None = Field(None, description="Caps concurrent fits below --cores.")
    estimate_cache_dir: Text | None = Field(
        None, description="The store, relative to the manifest; <export_root>/.store by default."
    )
    cache_read: bool = Field(True, description="Reuse fits from the store.")
    cache_write: bool = Field(True, description="Add new fits to the store.")
    records_per_job: Count | None = Field(None, description="Overrides the planner's job size.")
    fit_timeout: Positive | None = Field(
        None, description="Seconds for a fit with its interval, or a call of your code."
    )


class TrainingContamination(Contamination):
    include_clean: bool = Field(True, description="Also train on the clean series.")


class TrainingSettings(Settings):
    enabled: bool = Field(False, description="Train; this overrides any model_path.")
    target_estimand: Literal["hurst_scaling_proxy"] = "hurst_scaling_proxy"
    source: GeneratorGrid | None = Field(None, description="Training series, apart from all tests.")
    contamination: TrainingContamination = TrainingContamination.model_construct()
    validation_fraction: float = Field(0.0, ge=0, lt=1, description="The share that is held out.")


class Seeds(Settings):
    global_seed: int = Field(0, description="Every random number follows from it.")


class Validation(Settings):
    reject_unknown_keys: bool = Field(True, description="False makes unknown keys warnings.")


def _date_as_text(value: Any) -> Any:
    return value.isoformat() if hasattr(value, "isoformat") else value


_Scale = Annotated[int, Field(ge=1)] | Annotated[float, Field(gt=0, allow_inf_nan=False)] | Text


class Diagnose(Settings):
    min_scale: _Scale | None = Field(
        None, description="The shortest period to use: samples, or a time such as 2s or 30d."
    )
    max_scale: _Scale | None = Field(None, description="The longest period to use, likewise.")
    offsets: list[Annotated[float | Text, BeforeValidator(_date_as_text)]] = Field(
        [], description="The times of known steps: dates, or numbers if the series has no dates."
    )
    periods: list[_Scale] = Field([], description="The periods of known cycles, such as 1y.")
    clean: bool = Field(True, description="Allow for outliers, skew, shifts, trends and cycles.")


def _switch_or_settings(value: Any) -> bool | Diagnose:
    """Choose between a boolean and a mapping here, or Pydantic would report a mistake for both."""
    if isinstance(value, dict | Diagnose):
        return Diagnose.model_validate(value)
    return TypeAdapter(bool).validate_python(value)


def diagnose_options(setting: bool | Diagnose) -> dict[str, Any]:
    """As keywords of `lrdbench.diagnose`."""
    return (setting if isinstance(setting, Diagnose) else Diagnose()).model_dump()


def _source_type(source: Any) -> Any:
    # Pydantic refuses a discriminator by field name when that field has a validator before it.
    return source.get("type") if isinstance(source, dict) else getattr(source, "type", None)


class ManifestSettings(PeerManifestKeys):
    manifest_id: Text = Field(description="A label for the study.")
    name: Text = Field(description="The report's title, and the start of the run folder's name.")
    description: str = Field("", description="Shown in the report.")
    mode: Mode
    source: (
        Annotated[GeneratorGrid, Tag("generator_grid")]
        | Annotated[SeriesIndex, Tag("csv_series_index")]
        | Annotated[InlineTable, Tag("inline_table")]
    ) = Field(discriminator=Discriminator(_source_type))
    contamination: Contamination = Contamination.model_construct()
    preprocessing: Preprocessing = Preprocessing.model_construct()
    estimators: list[EstimatorEntry] = Field(description="May be empty only with diagnose.")
    metrics: list[MetricEntry] = Field(min_length=1)
    leaderboards: list[Leaderboard] = Field([], description="Rankings of the estimators.")
    uncertainty: Uncertainty = Uncertainty.model_construct()
    precision: Precision | None = Field(
        None, description="Makes replicates a pilot, and adds more where they are needed."
    )
    ml_training: TrainingSettings = TrainingSettings.model_construct()
    diagnose: Annotated[bool | Diagnose, BeforeValidator(_switch_or_settings)] = Field(
        False, description="Judge whether each series has long memory: true, or these settings."
    )
    white_noise_reference: int = Field(
        0,
        ge=0,
        le=100_000,
        description="Series of white noise to put through the recordings' steps.",
    )
    report: Report = Report.model_construct()
    execution: Execution = Execution.model_construct()
    seeds: Seeds = Seeds.model_construct()
    validation: Validation = Validation.model_construct()
