"""Results that are absent, in whole or in part. Planning imports this, so it needs no pandas."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd


class NoData(Exception):
    """The run holds nothing for this figure or table; the message says what it needs."""


def incomplete(rows: pd.DataFrame, within: str = "panel") -> pd.Series:
    """The means that take in fewer ``strata`` than others in their panel, as when fits fail."""
    strata = rows.get("strata", 0 * rows["value"])
    return strata < strata.groupby(rows[within].to_numpy(), observed=True).transform("max")
