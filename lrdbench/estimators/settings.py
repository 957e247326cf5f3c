"""The parameters that every estimator takes, beside its own."""

from typing import Annotated, Literal

from pydantic import Field, field_validator

from lrdbench.core.limits import MAX_RESAMPLES
from lrdbench.core.parameters import Fraction, Settings, Text


class SharedSettings(Settings):
    ci_method: Literal["block_bootstrap", "asymptotic", "calibrated"] = Field(
        "block_bootstrap", description="How intervals are made."
    )
    ci_levels: tuple[Fraction, ...] = Field(
        (0.95,), min_length=1, description="Nominal levels of the intervals."
    )
    n_bootstrap: Annotated[int, Field(ge=0, le=MAX_RESAMPLES)] | None = Field(
        None, description="Block resamples; 0 for none. Default 200, or 0 for learned estimators."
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
