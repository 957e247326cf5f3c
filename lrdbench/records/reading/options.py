"""What a manifest, or the command line, may say about a file of series."""

from typing import Any, Literal

from pydantic import Field

from lrdbench.core.estimands import Kind
from lrdbench.core.parameters import Positive, Settings, Text


class SeriesLabels(Settings):
    record_id: Text | None = Field(None, description="The name of the series.")
    kind: Kind = Field(Kind.NOISE, description="Whether the values are noise or a path.")
    sampling_rate: Positive | None = Field(None, description="Recorded only.")
    metadata: dict[str, Any] = Field(
        {}, description="Labels; subject, session, channel, condition and segment_id are strata."
    )


class SeriesFile(SeriesLabels):
    path: Text = Field(description="A file or a glob, relative to the manifest.")
    value_column: Text | None = Field(None, description="The column to read.")
    value_columns: Literal["all"] | tuple[Text, ...] | None = Field(
        None, description="Several columns, a series each."
    )
    time_column: Text | None = Field(None, description="Numbers or dates.")
    missing_policy: Literal["drop", "error", "interpolate", "longest_run"] = Field(
        "drop", description="What to do with missing values."
    )
    transform: Literal["diff", "log", "log_return", "abs_log_return"] | None = Field(
        None, description="Applied after reading."
    )
