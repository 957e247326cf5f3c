"""Commands that start, check and tidy up after campaigns."""

import os
from pathlib import Path
from typing import Annotated

import typer

from lrdbench.campaign.engine import console
from lrdbench.core.cores import using_cores
from lrdbench.core.errors import InputError

app = typer.Typer()

ManifestName = Annotated[
    str, typer.Argument(metavar="MANIFEST", help="A YAML file, or the name of a bundled suite.")
]


def _limit_cores(context: typer.Context, cores: int | None) -> int | None:
    return context.with_resource(using_cores(cores))


Cores = Annotated[
    int | None, typer.Option(min=1, help="Cores to use; all by default.", callback=_limit_cores)
]


@app.command()
def run(
    manifest: Annotated[
        str,
        typer.Argument(
            metavar="MANIFEST",
            help="A YAML file, a bundled suite, or a run folder to repeat with the code it holds.",
        ),
    ],
    snakemake_arguments: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[-- SNAKEMAKE_ARGUMENTS]",
            help="Whatever follows -- is passed on to Snakemake.",
            show_default=False,
        ),
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", "-n", help="Only count the work.")] = False,
    cores: Cores = None,
    profile: Annotated[
        str, typer.Option(help="To run on a cluster: slurm, cluster-generic or a profile's folder.")
    ] = "default",
    base_dir: Annotated[
        Path | None,
        typer.Option(
            help="Where the manifest's relative paths start; by default its own folder. "
            "When repeating a run folder, where its data files are."
        ),
    ] = None,
) -> None:
    """Run the study that a manifest describes and write its report, reusing earlier results."""
    from lrdbench.campaign.engine.dry_run import print_dry_run
    from lrdbench.campaign.engine.launch import launch
    from lrdbench.campaign.engine.profiles import find_profile
    from lrdbench.campaign.loading import load_manifest
    from lrdbench.campaign.planning.campaign import Campaign
    from lrdbench.campaign.planning.preparation import preview

    extra = snakemake_arguments or []
    if extra and not extra[0].startswith("-"):
        raise InputError(f"run takes one manifest; what is {extra[0]!r}?")
    if repeats := _is_run_folder(manifest):
        from lrdbench.campaign import rerun

        loaded = rerun.unpack(Path(manifest), base_dir)
    else:
        loaded = load_manifest(manifest, base_dir=base_dir)
    console.note("warning", loaded.warnings)
    if dry_run and not extra:
        find_profile(profile)
        print_dry_run(preview(Campaign(loaded)))
    else:
        extra = [*extra, "-n"] if dry_run else extra
        session = launch(loaded, cores=cores, profile=profile, extra=extra)
        if not session.has_run:
            return
        session.announce()
        if repeats:
            rerun.require_same_numbers(Path(manifest), session.campaign.folder)
        session.require_results()


def _is_run_folder(given: str) -> bool:
    """A name that is both a suite and a folder means the suite."""
    from lrdbench.core.bundle import suites

    return os.path.isdir(given) and given not in suites()  # noqa: PTH112 - never raises


@app.command()
def validate(manifest: ManifestName) -> None:
    """Check a manifest, with the files and functions that it names."""
    from lrdbench.campaign.loading import load_manifest

    loaded = load_manifest(manifest)
    console.note("warning", loaded.warnings)
    console.print_pairs(
        {
            "manifest_valid": manifest,
            "manifest_id": loaded.manifest_id,
            "mode": loaded.mode.value,
            "estimators": len(loaded.estimators),
            "metrics": len(loaded.metrics),
        }
    )


@app.command()
def validate_output(run_dir: Annotated[Path, typer.Argument(help="A run folder.")]) -> None:
    """Check that a run folder has the required files and columns, and that none was changed."""
    from lrdbench.runs.contract import output_contract, output_problems

    version = output_contract()["contract_version"]
    if problems := output_problems(run_dir):
        console.note("output_invalid", [run_dir])
        console.note("contract_version", [version])
        console.note("error", problems)
        raise typer.Exit(2)
    console.print_pairs({"output_valid": run_dir, "contract_version": version})


@app.command()
def clean(
    where: Annotated[
        Path, typer.Argument(help="A store, an output folder that holds one, or a manifest.")
    ] = Path("reports"),
    dry_run: Annotated[bool, typer.Option("--dry-run", "-n", help="Only show the sizes.")] = False,
) -> None:
    """Show the size of a store (the cache of results), and remove what no run folder uses."""
    from lrdbench.store.cleaning import clean_store

    for root in _find_stores(where):
        console.print_pairs(clean_store(root, dry_run=dry_run, on_wait=console.note_waiting))


def _find_stores(where: Path) -> list[Path]:
    from lrdbench.store import parts as store

    if where.is_file():
        from lrdbench.campaign.loading import load_manifest
        from lrdbench.campaign.planning.campaign import Campaign

        campaign = Campaign(load_manifest(where))
        places = [campaign.shared_store, campaign.export_root / ".store"]
    else:
        places = [where, *where.glob(".store"), *where.glob("*/.store")]
    candidates = [root for place in places for root in (place, *place.glob(f"{store.PRIVATE}/*"))]
    found = [root for root in dict.fromkeys(candidates) if (root / store.MARKER).is_file()]
    if not found:
        raise InputError(f"no store in {where}; name a store, its export_root or its manifest")
    return found


@app.command()
def init(
    path: Annotated[Path, typer.Argument(help="The file to write.")] = Path("study.yaml"),
) -> None:
    """Write a commented manifest (the YAML file that describes a study) to start from."""
    from lrdbench.core.bundle import MANIFEST_SCHEMA, STARTER

    if path.exists():
        raise InputError(f"{path} exists; name another file")
    schema_line = f"# yaml-language-server: $schema={MANIFEST_SCHEMA.as_uri()}\n"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(schema_line.encode() + STARTER.read_bytes())
    console.print_pairs({"manifest": path})
