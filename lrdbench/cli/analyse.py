"""``lrdbench analyse``: is there long memory in these files?"""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from lrdbench.campaign.engine import console
from lrdbench.cli.campaigns import Cores
from lrdbench.cli.estimates import contrast_lines, print_estimates, white_noise_lines
from lrdbench.cli.multifractal import multifractal_findings, multifractal_json, multifractal_lines
from lrdbench.cli.read import Columns, Files, given_keys, with_reader_options
from lrdbench.cli.verdicts import print_verdicts
from lrdbench.records.series import reading_lines
from lrdbench.records.sources import Observed
from lrdbench.runs import layout

app = typer.Typer()

_MOST_LINES = 100


@app.command("analyze", hidden=True)
@app.command()
@with_reader_options
def analyse(
    files: Files,
    column: Columns = None,
    preset: Annotated[
        str | None,
        typer.Option(help="Use a field's usual analysis: hrv, eeg, volatility, climate or river."),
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
    max_scale: Annotated[str | None, typer.Option(help="The longest one, likewise.")] = None,
    offset: Annotated[
        list[str] | None,
        typer.Option(help="The date or time of a known step; repeat for several."),
    ] = None,
    period: Annotated[
        list[str] | None,
        typer.Option(help="The period of a known cycle, such as 1y; repeat for several."),
    ] = None,
    estimator: Annotated[
        list[str] | None,
        typer.Option(help="Also run this estimator, such as DFA; repeat for several."),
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

    options, stream = given_keys(reader), sys.stderr if as_json else sys.stdout
    mapping = analysis.analysis_manifest(list(dict.fromkeys(files)), column or [], options, out)
    if preset:
        mapping = with_preset(mapping, preset)
        console.note("note", [mapping["description"]])
    asked = [*(estimator or []), *(["MultifractalTest"] if multifractal else [])]
    mapping["estimators"] += [name for name in asked if name not in mapping["estimators"]]
    scales = {"min_scale": min_scale, "max_scale": max_scale}
    lists = {"offsets": offset, "periods": period}
    settings = {key: _number(text) for key, text in scales.items() if text}
    settings |= {key: list(map(_number, texts)) for key, texts in lists.items() if texts}
    if settings or not clean:
        usual = mapping["diagnose"] if isinstance(mapping["diagnose"], dict) else {}
        mapping["diagnose"] = usual | settings | {"clean": clean}
    mapping = analysis.with_explicit_keys(analysis.with_figures(mapping), out)
    manifest = analysis.checked(mapping, out)
    read = (cell.source.series for cell in manifest.cells if isinstance(cell.source, Observed))
    lines = reading_lines({series.record_id: series.annotations for series in read})
    if len(lines) > _MOST_LINES:
        lines[_MOST_LINES - 10 : -10] = ["... (lrdbench read lists them all)"]
    print(*lines, "", sep="\n", file=stream, flush=True)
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
    if not manifest.settings.diagnose or (estimator and not as_json):
        print_estimates(folder, as_json, multifractal_json(spectra))
    for line in multifractal_lines(spectra) + white_noise_lines(folder) + contrast_lines(folder):
        print(line, file=stream)
    console.print_pairs(pointers, stream)


def _number(text: str) -> Any:
    """A flag's text as a manifest would hold it."""
    try:
        return int(text) if text.isdecimal() else float(text)
    except ValueError:
        return text
