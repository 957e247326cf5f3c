"""Metric rows as the cells of a LaTeX table."""

import pandas as pd

from lrdbench.report import wording
from lrdbench.report.views.missing import incomplete
from lrdbench.report.views.study import Study

MAX_ROWS = 2000


def value_texts(study: Study, rows: pd.DataFrame) -> tuple[list[str], str]:
    """A text for each row, and the notes that explain them."""
    rows, texts = rows.reset_index(drop=True), [""] * len(rows)
    usual = rows["n"].mode().max() if study.simulated and len(rows) else 0
    for _, alike in rows.groupby(["metric", "nominal"], dropna=False, observed=True):
        decimals = wording.common_decimals(alike["mcse"])
        for row, marked in zip(alike.itertuples(), incomplete(alike), strict=True):
            value, error = wording.rounded(row.value, row.mcse, decimals)
            text = wording.INCOMPLETE * marked + (f"{value} ({error})" if error else value)
            texts[row.Index] = text + (f" [{row.n:,.0f}]" if usual and row.n != usual else "")
    notes = []
    if rows["mcse"].notna().any():
        notes.append("Monte Carlo standard errors are in parentheses.")
    if usual:
        others = ", or from the number in brackets" * bool(rows["n"].ne(usual).any())
        notes.append(f"Each value is from {usual:,.0f} series{others}.")
    if any(text.startswith(wording.INCOMPLETE) for text in texts):
        notes.append(wording.INCOMPLETE_NOTE)
    return texts, " ".join(notes)
