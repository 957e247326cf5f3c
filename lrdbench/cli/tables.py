"""Tables on the console."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from lrdbench.report.blocks import TextTable


def print_table(table: TextTable) -> None:
    """Never wrapped or cut to the terminal's width, which would break numbers."""
    from rich.console import Console
    from rich.table import Column, Table

    sides = zip(table.columns, table.numeric, strict=False)
    columns = (Column(title, justify="right" if numeric else "left") for title, numeric in sides)
    drawn = Table(*columns, box=None, pad_edge=False)
    for row in table.rows:
        drawn.add_row(*(f"{cell.text} {cell.aside}".strip() for cell in row))
    Console(width=1000, markup=False, emoji=False, highlight=False).print(drawn)
    if (more := table.total - len(table.rows)) > 0:
        print(f"and {more:,} more rows")
