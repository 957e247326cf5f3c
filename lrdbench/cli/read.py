"""``lrdbench read``: what is in these files, and which keys read it?"""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, get_args

import typer

from lrdbench.core.errors import InputError
from lrdbench.readers.options import SeriesFile

app = typer.Typer()

Files = Annotated[
    list[Path],
    typer.Argument(help="Data files: text, xlsx, Parquet, .npy, EDF, BDF, NetCDF or MATLAB."),
]
Columns = Annotated[
    list[str] | None,
    typer.Option(help="A column to take; repeat for several. By default, all data columns."),
]

_NO_FLAG = {"path", "value_column", "value_columns", "record_id", "metadata"}
_NO_FLAG |= {"grid", "across", "notes"}
_TRANSFORM_HELP = "A step, such as abs or band_envelope:low=8,high=13. Repeat it to chain steps."


def with_reader_options(command: Callable[..., None]) -> Callable[..., None]:
    """Offer each key of the reader as a flag; the manifest's checks then apply to its value."""
    *parameters, _ = inspect.signature(command).parameters.values()
    for name, field in SeriesFile.model_fields.items():
        if name not in _NO_FLAG:
            is_list = "tuple" in repr(field.annotation) or name == "transform"
            kind: Any = list[str] if is_list else bool if "bool" in repr(field.annotation) else str
            choices = ", ".join(map(repr, _choices(field.annotation)))
            text = f"{field.description} One of {choices}." if choices else field.description
            text = f"{text} Repeat the flag for several." if is_list else text
            text = _TRANSFORM_HELP if name == "transform" else text
            option = typer.Option(help=text, rich_help_panel="Reading files")
            typed = Annotated[kind | None, option]
            parameters.append(
                inspect.Parameter(
                    name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=typed
                )
            )
    command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    command.__annotations__ = {each.name: each.annotation for each in parameters}
    return command


def _choices(annotation: Any) -> list[str]:
    """The words that a Literal, or a union with one, allows."""
    if isinstance(annotation, str):
        return [annotation]
    return [word for part in get_args(annotation) for word in _choices(part)]


def given_keys(flags: dict[str, Any]) -> dict[str, Any]:
    from lrdbench.campaign.analysis import parse_step

    keys = {key: value for key, value in flags.items() if value is not None}
    if "transform" in keys:
        keys["transform"] = [parse_step(text) for text in keys["transform"]]
    if keys.get("na_values") == ["[]"]:
        keys["na_values"] = []
    single = [key for key in ("time_column", "time_format") if len(keys.get(key, ())) == 1]
    return keys | {key: keys[key][0] for key in single}


@app.command()
@with_reader_options
def read(files: Files, column: Columns = None, **flags: Any) -> None:
    """Show the series that the files hold, and the keys that read them, as analyse would."""
    import yaml

    from lrdbench.readers.api import checked_entry
    from lrdbench.readers.read import explicit_entry, read_series
    from lrdbench.records.series import reading_lines

    given, faults = given_keys(flags) | {"value_columns": column or "auto"}, []
    for file in dict.fromkeys(files):
        try:
            found = read_series(checked_entry(file, given), Path.cwd())
        except InputError as error:
            faults.append(str(error))
            continue
        lines = reading_lines({series.record_id: series.annotations for series in found})
        lines += [f"not read: {series.unusable}" for series in found if series.unusable]
        shared = set.intersection(*(set(series.warnings) for series in found))
        for series in found:
            named = (w if w in shared else f"{series.record_id}: {w}" for w in series.warnings)
            lines += [f"warning: {warning}" for warning in named]
        entry = [explicit_entry({"path": str(file), **given}, Path.cwd())]
        print(*dict.fromkeys(lines), sep="\n")
        print(yaml.safe_dump(entry, sort_keys=False, allow_unicode=True, default_flow_style=None))
    if faults:
        raise InputError("\n".join(faults))
