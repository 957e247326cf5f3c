"""Steps as a manifest writes them, and how those become checked steps."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, model_validator

from lrdbench.core.durations import has_unit
from lrdbench.core.errors import InputError
from lrdbench.core.estimands import Kind
from lrdbench.core.parameters import Params, Settings, Text
from lrdbench.core.plugins.loading import UserFunction
from lrdbench.records.chain import Step
from lrdbench.records.plugins import user_operator
from lrdbench.records.registry import ALL_OPERATORS, Operator, find_operator

DEPENDS = "Files or folders that your code reads; editing one redoes its work."
# Stands in for a duration until a record's sampling rate is known.
_SOME_SAMPLES = 16
_LONGEST_CHAIN = 64


class StepEntry(Settings):
    name: Text = Field(description="The step, or a name for function.")
    params: dict[str, Any] = Field({}, description="Its parameters.")
    function: Text | None = Field(
        None, description="Your own f(x, **params): my_file.py:name. This runs code."
    )
    depends: list[Text] = Field([], description=DEPENDS)
    kind: Kind | None = Field(None, description="What function returns, if not what it is given.")

    @model_validator(mode="before")
    @classmethod
    def _bare_name(cls, entry: Any) -> Any:
        return {"name": entry} if isinstance(entry, str) else entry


def _as_list(steps: Any) -> Any:
    return [] if steps is None else steps if isinstance(steps, list | tuple) else [steps]


Chain = Annotated[list[StepEntry], Field(max_length=_LONGEST_CHAIN), BeforeValidator(_as_list)]


def find(entry: StepEntry, base_dir: Path) -> tuple[Operator, UserFunction | None]:
    if entry.function is None:
        if entry.kind or entry.depends:
            raise InputError("kind and depends are for your own functions only")
        return find_operator(entry.name), None
    if any(entry.name in registry for registry in ALL_OPERATORS):
        raise InputError(f"{entry.name} is a built-in step; give yours another name")
    code = UserFunction.find(entry.function, base_dir, entry.depends)
    return user_operator(code, entry.name, entry.kind), code


def make_step(
    entry: StepEntry, code: UserFunction | None, written: Params, *, corrects: bool = False
) -> Step:
    """One step, with the parameters ``written``. Raises `ParameterError`."""
    operator = user_operator(code, entry.name, entry.kind) if code else find_operator(entry.name)
    durations = {} if code else {k: value for k, value in written.items() if has_unit(value)}
    params = operator.resolve({**written, **dict.fromkeys(durations, _SOME_SAMPLES)}, ["severity"])
    params |= {k: v for k, v in durations.items() if k != "severity"}
    shown = {key: params[key] for key in operator.always_shown} | dict(written)
    label = ";".join(f"{key}={value}" for key, value in sorted(shown.items()))
    severity = written.get("severity", label or "default")
    return Step(corrects, entry.name, params, severity, code, entry.kind)


def make_chain(entries: Sequence[StepEntry], base_dir: Path) -> tuple[Step, ...]:
    """Raises `InputError`."""
    steps = tuple(make_step(entry, find(entry, base_dir)[1], entry.params) for entry in entries)
    if sum(step.operator.splits for step in steps) > 1:
        raise InputError("a series can be cut into windows only once")
    return steps
