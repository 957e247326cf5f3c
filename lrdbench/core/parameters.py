"""Typed settings: the base model, common ranges, and errors put into words."""

import inspect
from collections.abc import Callable, Iterator, Mapping
from typing import Annotated, Any, get_type_hints

from pydantic import BaseModel, ConfigDict, Field, ValidationError, ValidationInfo, create_model
from pydantic import field_validator as _field_validator

from lrdbench.core.errors import InputError, unknown
from lrdbench.core.limits import MAX_SERIES_LENGTH

Params = Mapping[str, Any]
Location = tuple[str | int, ...]

Positive = Annotated[float, Field(gt=0)]
NonNegative = Annotated[float, Field(ge=0)]
Fraction = Annotated[float, Field(gt=0, lt=1)]
Probability = Annotated[float, Field(ge=0, le=1)]
Count = Annotated[int, Field(ge=1)]
Length = Annotated[int, Field(ge=2, le=MAX_SERIES_LENGTH)]
Text = Annotated[str, Field(min_length=1)]


class Settings(BaseModel):
    """The base of every block of settings: immutable, finite, and closed to unknown keys."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        defer_build=True,
    )

    @_field_validator("*", mode="before")
    @classmethod
    def _plain_value(cls, value: Any, info: ValidationInfo) -> Any:
        if hasattr(value, "tolist"):
            value = value.tolist()
        declared = cls.model_fields[info.field_name or ""].annotation
        if isinstance(value, bool) and "bool" not in repr(declared) and declared is not Any:
            raise ValueError(f"{str(value).lower()} is not allowed here: this is not a switch")
        return value


class ParameterError(InputError):
    """Bad parameters of one estimator, generator, operator or metric, each with its key."""

    def __init__(self, owner: str, faults: list[tuple[Location, str]]) -> None:
        super().__init__(owner, faults)
        self.owner, self.faults = owner, faults

    def __str__(self) -> str:
        return "\n".join(
            ": ".join((self.owner, *map(str, where[:1]), message)) for where, message in self.faults
        )


def model_from_signature(name: str, function: Callable[..., Any]) -> type[Settings]:
    """A function's keyword-only arguments are its parameter schema."""
    hints = get_type_hints(_keywords_only(function), function.__globals__, include_extras=True)
    fields: dict[str, Any] = {
        key: (hints[key], ... if parameter.default is parameter.empty else parameter.default)
        for key, parameter in inspect.signature(function).parameters.items()
        if parameter.kind is parameter.KEYWORD_ONLY
    }
    return create_model(name, __base__=Settings, **fields)


def _keywords_only(function: Callable[..., Any]) -> type:
    # Other annotations may name pandas or matplotlib types that are imported for checking only.
    parameters = inspect.signature(function).parameters.values()
    kept = {p.name: p.annotation for p in parameters if p.kind is p.KEYWORD_ONLY}
    return type("Keywords", (), {"__annotations__": kept})


def explain(error: ValidationError, data: Any) -> Iterator[tuple[Location, str]]:
    """Pydantic's findings, one sentence for each place in ``data``."""
    found: dict[Location, list[str]] = {}
    for detail in error.errors(include_url=False):
        where = _locate(detail["loc"], data)
        if detail["type"] == "missing":
            found.setdefault((*where, detail["loc"][-1]), []).append("this key is required")
            continue
        message = detail["msg"].removeprefix("Value error, ")
        if detail["type"] in ("enum", "literal_error") and isinstance(detail["input"], str):
            choices = detail["ctx"]["expected"].replace(" or ", ", ").split(", ")
            message = unknown("value", detail["input"], [choice.strip("'") for choice in choices])
        elif detail["type"] in ("model_type", "dict_type"):
            message = f"should be a mapping of keys to values (got {detail['input']!r:.60})"
        elif detail["type"] != "value_error":
            message = message.replace("tuple", "list").removeprefix("Input ")
            message = message.replace("Tuple should", "should").replace(" after validation", "")
            message = f"{message} (got {detail['input']!r:.60})"
        found.setdefault(where, []).append(message)
    for where, messages in found.items():
        yield where, "; or ".join(dict.fromkeys(messages))


def _locate(path: Location, data: Any) -> Location:
    """Drop the steps that name a branch of a union instead of a place in the data."""
    kept: list[str | int] = []
    for step in path:
        in_list = isinstance(data, list | tuple) and isinstance(step, int) and step < len(data)
        if in_list or (isinstance(data, Mapping) and step in data):
            kept.append(step)
            data = data[step]
    return tuple(kept)


def plain(value: Any) -> str:
    """A parameter as one would write it."""
    if isinstance(value, list | tuple):
        return plain(value[0]) if len(value) == 1 else f"({', '.join(map(plain, value))})"
    return f"{value:.12g}" if isinstance(value, float) else str(value)
