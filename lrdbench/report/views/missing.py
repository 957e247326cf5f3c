"""Results that are absent, in whole or in part. Planning imports this, so it needs no pandas."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd


class NoData(Exception):
    """The run holds nothing for this figure or table; the message says what it needs."""


def incomplete(rows: pd.DataFrame) -> pd.Series:
    """The rows that `Study` has marked; none if they are not metric rows."""
    return rows.reindex(columns=["incomplete"])["incomplete"].eq(True)
