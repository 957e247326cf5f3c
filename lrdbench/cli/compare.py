"""The ``compare`` command."""

from __future__ import annotations

from hashlib import sha256
from pathlib import Path
from typing import Annotated

import typer

from lrdbench.campaign.engine import console
from lrdbench.cli.tables import print_table
from lrdbench.core.errors import InputError

app = typer.Typer()


@app.command()
def compare(
    run_a: Annotated[Path, typer.Argument(help="The run folder before a change.")],
    run_b: Annotated[Path, typer.Argument(help="The run folder after it.")],
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            help="The HTML page to write, with a CSV file; by default beside RUN_B.",
        ),
    ] = None,
) -> None:
    """Show how each metric changed between two runs, on the series that they share."""
    from lrdbench.core.identity import slug
    from lrdbench.evaluation.comparison import compare_runs
    from lrdbench.report import comparison as shown
    from lrdbench.report.views.study import Study
    from lrdbench.runs.comparing import opened
    from lrdbench.runs.csv_text import csv_bytes
    from lrdbench.store.files import write_bytes

    (a, outline_a), (b, outline_b) = opened(run_a), opened(run_b)
    names = (f"{slug(run.run_id[:-10])}-{slug(run.run_id[-10:])}" for run in (a, b))
    page = output or b.path.resolve().parent / f"compare-{'-vs-'.join(names)}.html"
    if page.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"--output must name an .html file, not {page}")
    if any(page.resolve().is_relative_to(run.path.resolve()) for run in (a, b)):
        raise InputError(f"{page} is inside a run folder, which is sealed; name another --output")
    comparison, study = compare_runs(a, outline_a, b, outline_b), Study(a, outline_a)

    table, content = page.with_suffix(".csv"), csv_bytes(comparison.table)
    _refuse_to_replace(page, table, content)
    print(f"A is {a.run_id}\nB is {b.run_id}\n")
    print_table(shown.overall_table(comparison, study))
    print("", *(f"{each.lead} {each.text}" for each in shown.findings(comparison)), "", sep="\n")
    console.note("note", comparison.notes)
    html = shown.page(comparison, study, Study(b, outline_b), page).encode()
    write_bytes(table, content)
    write_bytes(page, html + _stamp(html, content))
    console.print_pairs({"comparison_csv": table, "comparison_page": page})


def _stamp(html: bytes, table: bytes) -> bytes:
    """The page's last line, by which we know that it and its table are ours and unedited."""
    return f"\n<!-- {sha256(html).hexdigest()} {sha256(table).hexdigest()} -->".encode()


def _refuse_to_replace(page: Path, table: Path, content: bytes) -> None:
    written = page.read_bytes() if page.is_file() else b""
    html, _, stamp = written.rpartition(b"\n")
    for path, body in ((page, html), (table, table.read_bytes() if table.is_file() else b"")):
        is_ours = sha256(body).hexdigest().encode() in stamp or body == content
        if path.exists() and not is_ours:
            raise InputError(
                f"{path} is not a file that compare left there, and would be replaced; "
                "move it, or name another --output"
            )
