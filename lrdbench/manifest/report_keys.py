"""The keys of one entry of ``report.tables`` or ``report.figures``."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from lrdbench.core.parameters import Settings, Text


def _listed(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


Names = Annotated[tuple[Text, ...], BeforeValidator(_listed)]
Columns = Annotated[float, Field(ge=0.3, le=3)]


class Exhibit(Settings):
    metric: Names = Field(min_length=1, description="One or more of the metrics.")
    rows: Names = Field(
        (), description="Keys: estimator, metric, level, a grid's parameter or a stratum's key."
    )
    columns: Names = Field((), description="As rows.")
    where: dict[str, Annotated[tuple[Any, ...], BeforeValidator(_listed)]] = Field(
        {}, description="A key -> the values to keep."
    )
    average: Names = Field((), description="Keys to average over, or all. Others become rows.")
    relative_to: Text | None = Field(None, description="An estimator, by whose values to divide.")
    errors: bool = Field(True, description="Show each value's Monte Carlo error.")
    name: Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]{1,64}$")] | None = Field(
        None, description="Names its files; by default its metric."
    )
    caption: Text | None = Field(None, description="In place of the generated one.")


class PaperTable(Exhibit):
    digits: int | None = Field(
        None, ge=0, le=10, description="Decimals; by default as errors need."
    )
    bold: Literal["best", False] = Field(False, description="best marks the best estimator.")


class PaperFigure(Exhibit):
    x: Text = Field(description="The key along the horizontal axis.")
    colour: Text = Field("estimator", description="The key that tells the lines apart.")
    size: Columns | tuple[Columns, Columns] | Literal["single", "double"] | None = Field(
        None,
        description="The width, or width and height, in journal columns: 1 is 86 mm, 2 is 178.",
    )
