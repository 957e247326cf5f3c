"""Contrasts between conditions, in words. The report and the console say the same."""

from typing import Any

import pandas as pd

from lrdbench.core.estimands import Estimand
from lrdbench.core.phrases import count
from lrdbench.report.wording import MINUS, beside_span, level, number, span

# More sentences than this would bury the rest; the table has them all.
_MOST_SENTENCES = 8


def sentences(contrasts: pd.DataFrame) -> list[tuple[str, str]]:
    """For each contrast, what is compared and what was found."""
    shown = contrasts.fillna({"pipeline": "", "note": ""}).head(_MOST_SENTENCES)
    found = [(f"{name(row)}, {pair(row)}:", _finding(row)) for row in shown.itertuples()]
    if more := len(contrasts) - len(shown):
        found.append((f"{count(more, 'more contrast')}:", "see tables/contrasts.csv."))
    return found


def name(row: Any) -> str:
    return row.estimator_name + (f" ({row.pipeline})" if row.pipeline else "")


def pair(row: Any) -> str:
    return f"{row.condition_b} {MINUS} {row.condition_a}"


def subjects(row: Any) -> str:
    if not row.n_subjects_a + row.n_subjects_b:
        return ""
    if row.n_paired == row.n_subjects_a == row.n_subjects_b:
        return f"{count(row.n_paired, 'subject')} in both"
    shared = f", {row.n_paired:,} in both" if row.n_paired else ""
    return f"{row.n_subjects_b:,} and {row.n_subjects_a:,} subjects{shared}"


def _finding(row: Any) -> str:
    if pd.isna(row.difference):
        return row.note
    symbol = Estimand.parse(row.target_estimand).symbol
    if pd.isna(row.ci_low):
        return f"{symbol} differs by {number(row.difference, 2)}. {row.note}"
    change = beside_span(row.difference, row.ci_low, row.ci_high)
    interval = f"{level(0.95)} interval {span(row.ci_low, row.ci_high)}"
    how = f"{interval}; {row.design}, {subjects(row)}"
    return f"{symbol} differs by {change} ({how}). {row.note}".strip()
