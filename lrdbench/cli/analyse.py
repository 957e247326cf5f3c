"""``lrdbench analyse``: is there long memory in these files?"""

import inspect
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, get_args

import typer

from lrdbench.campaign.engine import console
from lrdbench.cli.campaigns import Cores
from lrdbench.cli.estimates import contrast_lines, print_estimates, white_noise_lines
from lrdbench.cli.multifractal import multifractal_findings, multifractal_json, multifractal_lines
from lrdbench.cli.verdicts import print_verdicts
from lrdbench.readers.options import SeriesFile
from lrdbench.runs import layout

app = typer.Typer()

_SET_HERE = ("path", "value_column", "value_columns", "record_id", "metadata")
_TRANSFORM_HELP = "A step, such as abs or band_envelope:low=8,high=13. Repeat it to chain steps."


def _with_reader_options(command: Callable[..., None]) -> Callable[..., None]:
    """Offer each key of the reader as a flag; the manifest's checks then apply to its value."""
    *parameters, _ = inspect.signature(command).parameters.values()
    for name, field in SeriesFile.model_fields.items():
        if name not in _SET_HERE:
            kind: Any = list[str] if name in ("na_values", "transform") else str
            kind = bool if "bool" in repr(field.annotation) else kind
            choices = ", ".join(map(repr, _choices(field.annotation)))
            text = f"{field.description} One of {choices}." if choices else field.description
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


@app.command("analyze", hidden=True)
@app.command()
@_with_reader_options
def analyse(
    files: Annotated[
        list[Path],
        typer.Argument(help="Data files: text, xlsx, Parquet, .npy, EDF, BDF, NetCDF or MATLAB."),
    ],
    column: Annotated[
        list[str] | None,
        typer.Option(help="A column to analyse; repeat for several. By default, all data columns."),
    ] = None,
    preset: Annotated[
        str | None,
        typer.Option(help="Use a field's usual analysis: hrv, eeg, volatility or climate."),
    ] = None,
    out: Annotated[Path, typer.Option(help="Where the manifest and the run go.")] = Path("reports"),
    as_json: Annotated[
        bool, typer.Option("--json", help="Print the results as a JSON list.")
    ] = False,
    benchmark: Annotated[
        bool,
        typer.Option("--benchmark", help="Also rank estimators on simulations like your data."),
    ] = False,
    multifractal: Annotated[
        bool, typer.Option("--multifractal", help="Also test whether each series is multifractal.")
    ] = False,
    min_scale: Annotated[
        str | None,
        typer.Option(help="The shortest period that the verdict uses, in samples or as 2s or 30d."),
    ] = None,
    clean: Annotated[
        bool, typer.Option(help="Remove outliers, shifts and cycles before reaching the verdict.")
    ] = True,
    cores: Cores = None,
    **reader: Any,
) -> None:
    """Say whether each series in the files has long memory, how much, and how sure that is."""
    from lrdbench.campaign import analysis
    from lrdbench.campaign.engine.launch import launch
    from lrdbench.campaign.presets import with_preset

    options = {key: value for key, value in reader.items() if value is not None}
    if "transform" in options:
        options["transform"] = [analysis.parse_step(text) for text in options["transform"]]
    mapping = analysis.analysis_manifest(list(dict.fromkeys(files)), column or [], options, out)
    if preset:
        mapping = with_preset(mapping, preset)
        console.note("note", [mapping["description"]])
    if multifractal:
        mapping["estimators"] = [*mapping["estimators"], {"name": "MultifractalTest"}]
    if min_scale or not clean:
        scale = int(min_scale) if min_scale and min_scale.isdecimal() else min_scale
        mapping["diagnose"] = {"min_scale": scale, "clean": clean}
    mapping = analysis.with_figures(mapping)
    manifest = analysis.checked(mapping, out)
    pointers = {}
    if benchmark:
        like = analysis.saved(analysis.checked(analysis.benchmark_manifest(manifest, out), out))
        mapping["report"]["benchmark_run"] = launch(like, cores=cores).campaign.run_id
        manifest = analysis.checked(mapping, out)
        pointers["benchmark_manifest"] = like.path
    manifest = analysis.saved(manifest)
    folder = launch(manifest, cores=cores).campaign.folder
    pointers |= {"manifest": manifest.path, "html_report": folder / layout.REPORT}
    spectra = multifractal_findings(folder) if multifractal else []
    if manifest.settings.diagnose:
        print_verdicts(folder, as_json, multifractal_json(spectra))
    else:
        print_estimates(folder, as_json, multifractal_json(spectra))
    for line in multifractal_lines(spectra) + white_noise_lines(folder) + contrast_lines(folder):
        print(line, file=sys.stderr if as_json else sys.stdout)
    console.print_pairs(pointers, sys.stderr if as_json else sys.stdout)
