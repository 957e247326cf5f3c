"""How many series, and which strata, stand behind a value."""

import pandas as pd

from lrdbench.core.phrases import count, listing
from lrdbench.report.views.study import Study


def over_strata(study: Study, rows: pd.DataFrame) -> str:
    """Such as ``4 clean and 8 contaminated strata``, for rows by stratum."""
    strata = rows["stratum"].unique()
    kinds = study.design.kinds["Kind"].iloc[strata].value_counts(sort=False)
    if len(study.design.untreated) == len(study.design.cells):
        return count(len(strata), "stratum", "strata")
    noun = "stratum" if len(strata) == 1 else "strata"
    return f"{listing(f'{number:,} {kind}' for kind, number in kinds.items())} {noun}"


def usual_count(rows: pd.DataFrame, within: list[str]) -> pd.Series:
    """For each row, the greatest ``n`` of its group. A value from fewer series states its own."""
    return rows.groupby(within, observed=True, sort=False)["n"].transform("max")
