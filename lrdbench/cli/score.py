"""``lrdbench score``: a user's estimator on a frozen suite."""

from pathlib import Path
from typing import Annotated

import typer

from lrdbench.campaign.engine import console
from lrdbench.cli.campaigns import Cores
from lrdbench.cli.check_estimator import Batched, EstimatorName, ParamPairs, Takes, parse_params
from lrdbench.cli.tables import print_table
from lrdbench.core.estimands import Estimand, Kind

app = typer.Typer()


@app.command()
def score(
    function: EstimatorName,
    suite: Annotated[
        str,
        typer.Option(help="standard_v1, observed_v1, andi_fbm or, for a classifier, verdicts_v1."),
    ] = "standard_v1",
    param: ParamPairs = None,
    takes: Takes = Kind.NOISE,
    estimand: Annotated[
        str | None, typer.Option(help="What it returns: H (the default) or d.")
    ] = None,
    batched: Batched = False,
    length: Annotated[
        list[int] | None,
        typer.Option(help="Use only series of this length. May be repeated."),
    ] = None,
    replicates: Annotated[
        int | None,
        typer.Option(help="Fewer series for each scenario, H and length, to save time."),
    ] = None,
    out: Annotated[Path, typer.Option(help="Where the manifest and the run go.")] = Path("reports"),
    cores: Cores = None,
) -> None:
    """Rank an estimator against built-in ones on a frozen suite, and say where it wins."""
    from lrdbench.campaign import analysis, standard
    from lrdbench.campaign.engine.launch import launch
    from lrdbench.report.score import placing, ranking_table, scenario_table
    from lrdbench.report.score_file import write_result
    from lrdbench.runs.folder import read_run

    panel = standard.standard_manifest(out, length or (), replicates, suite)
    params = parse_params(param or ())
    target = None if estimand is None else Estimand.parse(estimand)
    entry = standard.challenger(function, params, target, takes, batched=batched, suite=suite)
    manifest = analysis.saved(analysis.checked(standard.with_challenger(panel, entry), out))
    session = launch(manifest, cores=cores)
    folder, name = session.campaign.folder, entry["name"]
    run = read_run(folder, folder.name, per_series=False)
    for table in (ranking_table(run, name), scenario_table(run, name)):
        print_table(table)
        print()
    print(*placing(run, name), "", sep="\n")
    result = write_result(run, manifest, suite, manifest.estimators[0], out / "scores")
    console.print_pairs({"manifest": manifest.path, "result": result})
    session.announce()
    session.require_results()
