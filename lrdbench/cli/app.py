"""The commands of ``lrdbench``. Each imports what it needs, so that all start quickly."""

from typing import Annotated

import typer

from lrdbench.cli import analyse, campaigns, check_estimator, compare, listings, read, report, score
from lrdbench.core.version import __version__

app = typer.Typer(
    help="Benchmark estimators of long-range dependence, or analyse your own series.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for group in (campaigns, report, compare, analyse, read, check_estimator, score, listings):
    app.add_typer(group.app)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"lrdbench {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Print the version."
        ),
    ] = False,
) -> None:
    pass
