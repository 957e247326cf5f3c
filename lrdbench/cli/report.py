"""``lrdbench report``"""

from pathlib import Path
from typing import Annotated

import typer

from lrdbench.campaign.engine import console
from lrdbench.runs import layout

app = typer.Typer()


@app.command()
def report(folder: Annotated[Path, typer.Argument(help="A finished run folder.")]) -> None:
    """Make a run's report again. This reads only its folder, and runs none of the code there."""
    from lrdbench.report.writing import rewrite_report

    console.note("warning", rewrite_report(folder))
    console.print_pairs({"html_report": folder / layout.REPORT})
