"""Metric rows as the cells of a table for a paper."""

import math

import pandas as pd

from lrdbench.core.phrases import listing
from lrdbench.report import wording
from lrdbench.report.views.study import Study


def with_texts(
    study: Study, rows: pd.DataFrame, digits: int | None = None, errors: bool = True
) -> tuple[pd.DataFrame, list[str]]:
    """The rows with a ``text`` and an ``error``, and the notes that explain them."""
    texts = {}
    for _, alike in rows.groupby(["metric", "nominal"], dropna=False, observed=True):
        decimals = wording.common_decimals(alike["mcse"]) if digits is None else digits
        for row in alike.itertuples():
            value, error = wording.rounded(row.value, row.mcse, decimals)
            texts[row.Index] = wording.INCOMPLETE * row.incomplete + value, error if errors else ""
    notes = []
    if study.simulated and len(rows):
        ends = dict.fromkeys(f"{end:,.0f}" for end in (rows["n"].min(), rows["n"].max()))
        notes.append(f"Each value is from {' to '.join(ends)} series.")
    largest = rows.groupby("metric", sort=False, observed=True)["mcse"].max()
    if not errors and len(largest := largest[largest > 0]):
        each = [_rounded_up(error) for error in largest]
        if len(each) > 1:
            names = (study.labels(wording.metric_words(metric)) for metric in largest.index)
            each = [f"{most} ({name})" for most, name in zip(each, names, strict=True)]
        notes.append(f"Monte Carlo standard errors are at most {listing(each, len(each))}.")
    if rows["incomplete"].any():
        notes.append(wording.INCOMPLETE_NOTE)
    found = pd.DataFrame(texts.values(), list(texts), ["text", "error"], dtype=object)
    return rows.join(found), notes


def _rounded_up(error: float) -> str:
    unit = 10.0 ** (math.floor(math.log10(error)) - 1)
    return wording.number(unit * math.ceil(error / unit - 1e-9), 2)
