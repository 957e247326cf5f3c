"""The parameters that every estimator takes, beside its own."""

from typing import Annotated, Literal

from pydantic import Field, field_validator

from lrdbench.core.errors import unknown
from lrdbench.core.limits import MAX_RESAMPLES
from lrdbench.core.parameters import Fraction, Settings, Text
from lrdbench.estimators.intervals.registry import INTERVALS


class SharedSettings(Settings):
    ci_method: str = Field(
        "block_bootstrap",
        description="How intervals are made. An estimator with its own interval may default to it.",
        json_schema_extra=lambda schema: schema.update(enum=[*INTERVALS.names()]),
    )
    ci_levels: tuple[Fraction, ...] = Field(
        (0.95,), min_length=1, description="Nominal levels of the intervals."
    )
    n_bootstrap: Annotated[int, Field(ge=0, le=MAX_RESAMPLES)] | None = Field(
        None,
        description="Block resamples; 0 for none. Default 200, but 0 for learned estimators, "
        "tests and commands.",
    )
    bootstrap_block_len: int = Field(0, ge=0, description="Block length; 0 is max(4, n // 10).")
    calibration_model: Literal["fgn", "arfima"] = Field(
        "fgn", description="The process under which calibrated intervals hold."
    )
    calibration_draws: int = Field(
        8000, ge=100, le=100_000, description="Simulated series at each H of a calibration table."
    )
    input_representation: Literal["increments", "path"] | None = Field(
        None, description="Treat every series as noise or as a path, whatever its kind."
    )
    model_path: Text | None = Field(
        None, description="A trained model to use; learned estimators only."
    )

    @field_validator("ci_method")
    @classmethod
    def _registered(cls, name: str) -> str:
        if name not in INTERVALS:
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
