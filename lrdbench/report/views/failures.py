"""Failed fits and warnings, counted by estimator and by reason."""

import pandas as pd

from lrdbench.core.shareable import without_folders
from lrdbench.estimators.checks.notes import NOTES
from lrdbench.report.views.study import Study
from lrdbench.report.wording import pieces, split_reason

_COLUMNS = ["estimator", "code", "example", "fits", "strata", "first_stratum"]


def failures(study: Study) -> pd.DataFrame:
    """A row for each estimator and reason, the most frequent first."""
    fits = study.fits("failure_reason", "valid")
    return _by_code(fits[~fits["valid"]], "failure_reason", several=False)


def warnings(study: Study) -> pd.DataFrame:
    """The same columns as `failures`."""
    fits = study.fits("warnings")
    return _by_code(
        fits[fits["warnings"].notna() & fits["warnings"].ne("")], "warnings", several=True
    )


def _by_code(fits: pd.DataFrame, column: str, several: bool) -> pd.DataFrame:
    if fits.empty:
        return pd.DataFrame(columns=_COLUMNS)
    counts = fits.groupby(["estimator", column, "stratum"], observed=True, sort=False).size()
    rows = counts.reset_index(name="fits").astype({"estimator": str, column: object})
    if several:
        rows = rows.assign(**{column: rows[column].map(pieces)}).explode(column)
    parts = {text: split_reason(without_folders(text)) for text in rows[column].unique()}
    rows["code"] = [parts[text][0] for text in rows[column]]
    rows["example"] = [parts[text][1] or NOTES.get(text, "") for text in rows[column]]
    grouped = rows.groupby(["estimator", "code"], sort=False, observed=True).agg(
        example=("example", "first"),
        fits=("fits", "sum"),
        strata=("stratum", "nunique"),
        first_stratum=("stratum", "min"),
    )
    return grouped.reset_index().sort_values("fits", ascending=False, kind="stable")
