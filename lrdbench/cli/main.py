"""The ``lrdbench`` command. Each command imports what it needs, so that all start quickly."""

import sys
from typing import Annotated

import typer

from lrdbench.cli import analyse, campaigns, check_estimator, compare, listings, report, score
from lrdbench.core.errors import LrdbenchError
from lrdbench.core.version import __version__

app = typer.Typer(
    help="Benchmark estimators of long-range dependence, or analyse your own series.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for group in (campaigns, report, compare, analyse, check_estimator, score, listings):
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


def main() -> None:
    # A name that the terminal's encoding lacks is escaped, as on standard error.
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        app(prog_name="lrdbench")
    except (LrdbenchError, OSError) as error:
        from lrdbench.campaign.engine.console import print_error

        sys.exit(print_error(error))
