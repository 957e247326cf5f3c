"""The parameters that every estimator takes, beside its own."""

from typing import Annotated, Literal

from pydantic import Field, field_validator

from lrdbench.core.errors import unknown
from lrdbench.core.limits import MAX_RESAMPLES
from lrdbench.core.parameters import Fraction, Settings, Text
from lrdbench.estimators.interval_registry import INTERVALS


class SharedSettings(Settings):
    ci_method: str | None = Field(
        None,
        description="How intervals are made. The default is the estimator's own if it has one; "
        "else the block bootstrap in a simulated study, and otherwise one that suits it.",
        json_schema_extra=lambda schema: schema.update(enum=[*INTERVALS.names(), None]),
    )
    ci_levels: tuple[Fraction, ...] = Field(
        (0.95,), min_length=1, description="Nominal levels of the intervals."
    )
    n_bootstrap: Annotated[int, Field(ge=0, le=MAX_RESAMPLES)] | None = Field(
        None,
        description="Asks for the block bootstrap with so many resamples; 0 asks for no interval. "
        "Default 200, but 0 for learned estimators, tests and commands.",
    )
    bootstrap_block_len: Annotated[int, Field(ge=0)] | None = Field(
        None, description="Asks for the block bootstrap with this block; 0 is max(4, n // 10)."
    )
    calibration_model: Literal["fgn", "arfima"] | None = Field(
        None,
        description="The process that is simulated for an interval. Default fgn, or the model of "
        "a parametric estimator.",
    )
    calibration_draws: Annotated[int, Field(ge=100, le=100_000)] | None = Field(
        None,
        description="Simulated series at each H. Default 1,600, and fewer, down to 100, as the "
        "series or the estimator gets more costly.",
    )
    input_representation: Literal["increments", "path"] | None = Field(
        None, description="Treat every series as noise or as a path, whatever its kind."
    )
    model_path: Text | None = Field(
        None, description="A trained model to use; learned estimators only."
    )

    @property
    def asks_for_interval(self) -> bool:
        """Whether a method is named, or the bootstrap by one of its settings."""
        return bool(self.ci_method or self.n_bootstrap or self.bootstrap_block_len is not None)

    @field_validator("ci_method")
    @classmethod
    def _registered(cls, name: str | None) -> str | None:
        if name is not None and name not in INTERVALS:
            raise ValueError(unknown("value", name, INTERVALS.names()))
        return name

    @field_validator("ci_levels", mode="before")
    @classmethod
    def _one_level(cls, levels: object) -> object:
        return (levels,) if isinstance(levels, float) else levels

    @field_validator("ci_levels")
    @classmethod
    def _distinct(cls, levels: tuple[float, ...]) -> tuple[float, ...]:
        if len(set(levels)) < len(levels):
            raise ValueError("a level is repeated")
        return levels
