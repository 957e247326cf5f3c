"""The benchmark's own intervals in words, the same on the page and in LaTeX."""

import pandas as pd

from lrdbench.core.phrases import count
from lrdbench.report.views.study import Study
from lrdbench.report.wording import beside_span, level, span

MONTE_CARLO = "Monte Carlo interval"
OVER_STRATA = "Interval over strata"


def interval_columns(rows: pd.DataFrame) -> dict[str, list[tuple[str, float]]]:
    """Heading -> for each of these rows of `Study.uncertainty`, a text and what it sorts by."""
    each = list(rows.itertuples())
    columns = {
        "Value": [(beside_span(row.value, row.low, row.high), row.value) for row in each],
        MONTE_CARLO: [(span(row.low, row.high), row.low) for row in each],
        OVER_STRATA: [(span(row.design_low, row.design_high), row.design_low) for row in each],
        "Level": [(level(row.nominal), row.nominal) for row in each],
    }
    if rows["design_low"].isna().all():
        del columns[OVER_STRATA]
    return columns


def monte_carlo_note(study: Study) -> str:
    resamples = count(study.outline.settings.uncertainty.n_bootstrap, "resample")
    if study.replicates < 2:
        return "There is no Monte Carlo interval, since a stratum has only one series."
    return (
        f"The Monte Carlo interval, from {resamples} of the replicates within each stratum, shows "
        "how far a mean over these strata could move with other random series."
    )


def resampling_note(study: Study) -> str:
    note = monte_carlo_note(study)
    if study.uncertainty["design_low"].notna().any():
        note += (
            " The interval over strata resamples the strata and holds their values fixed. It shows "
            "how much the mean depends on which strata were chosen; it is not a Monte Carlo error, "
            "and with few strata it can be much the narrower."
        )
    return note
