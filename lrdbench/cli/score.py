"""``lrdbench score``: a user's estimator on the standard benchmark."""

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
    param: ParamPairs = None,
    takes: Takes = Kind.NOISE,
    estimand: Annotated[str, typer.Option(help="What it returns: H or d.")] = "H",
    batched: Batched = False,
    length: Annotated[
        list[int] | None,
        typer.Option(help="Use only series of this length: 256, 1024 or 4096. May be repeated."),
    ] = None,
    replicates: Annotated[
        int | None,
        typer.Option(
            help="Series for each scenario, H and length; 100 by default. Lower it to save time."
        ),
    ] = None,
    out: Annotated[Path, typer.Option(help="Where the manifest and the run go.")] = Path("reports"),
    cores: Cores = None,
) -> None:
    """Rank an estimator against built-in ones on the standard benchmark, and say where it wins."""
    from lrdbench.campaign import analysis, standard
    from lrdbench.campaign.engine.launch import launch
    from lrdbench.report.score import placing, ranking_table, scenario_table
    from lrdbench.runs.folder import load_run

    suite = standard.standard_manifest(out, length or (), replicates)
    params = parse_params(param or ())
    entry = standard.challenger(function, params, Estimand.parse(estimand), takes, batched=batched)
    manifest = analysis.saved(analysis.checked(standard.with_challenger(suite, entry), out))
    session = launch(manifest, cores=cores)
    run, name = load_run(session.campaign.folder), entry["name"]
    for table in (ranking_table(run, name), scenario_table(run, name)):
        print_table(table)
        print()
    print(*placing(run, name), "", sep="\n")
    console.print_pairs({"manifest": manifest.path})
    session.announce()
    session.require_results()
