"""The per-record and aggregate tables of a run."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from lrdbench.core.results import GLOBAL, Evidence
from lrdbench.core.shareable import abridged, without_folders
from lrdbench.evaluation.fits import Fits
from lrdbench.evaluation.measurement import Measurement, measure, requests
from lrdbench.evaluation.monte_carlo import monte_carlo_errors
from lrdbench.evaluation.summaries import Means, sum_by
from lrdbench.evaluation.tables import TEXT, Coded, LongTable
from lrdbench.evaluation.terms import Grid
from lrdbench.manifest.outline import StudyDescription

_METRIC_ROW = {
    "estimator_name": TEXT,
    "metric_name": TEXT,
    "nominal": np.float64,
    "value": np.float64,
}
COUNTS = ("n_attempted", "n_included", "n_missing")
FAILURE_REASON = "failure_reason"
STRATUM_COUNTS = ("n_strata_attempted", "n_strata_included")


@np.errstate(all="ignore")
def evaluate(evidence: Evidence, manifest: StudyDescription) -> tuple[pd.DataFrame, pd.DataFrame]:
    """``per_series`` and ``aggregate`` of a `MetricBundle`, without the columns of the strata."""
    fits = Fits(evidence, manifest)
    record = pd.CategoricalDtype(fits.record_ids.rename(None))
    per_series = LongTable(
        {"record_id": record, **_METRIC_ROW, "stratum": np.int32, "missing_reason": TEXT}
        | {"paired_record_id": record}
    )
    aggregate = LongTable(
        {**_METRIC_ROW, "mcse": np.float64, "n": np.int64, "stratum": np.int32}
        | {"aggregation": TEXT, **dict.fromkeys((*COUNTS, *STRATUM_COUNTS), np.int64)}
        | ({FAILURE_REASON: TEXT} if any(each.function for each in manifest.metrics) else {})
    )
    for request in requests(manifest).values():
        for measurement in measure(fits, request):
            if measurement.metric.has_record_rows:
                _add_records(per_series, measurement, fits)
            _add_aggregates(aggregate, measurement, fits)
    return per_series.frame(), aggregate.frame()


def _add_records(table: LongTable, measurement: Measurement, fits: Fits) -> None:
    terms, present, included = measurement.terms, measurement.present, measurement.included
    rows, columns = np.nonzero(present)
    reasons = {"": included, **terms.reasons, "not_finite": True}
    first_reason = np.select(list(reasons.values()), np.arange(len(reasons), dtype=np.int8))
    numbers = {"value": terms.values, **terms.parts}
    table.add(
        rows.size,
        record_id=rows,
        estimator_name=Coded(measurement.names, columns),
        metric_name=measurement.label,
        nominal=measurement.level,
        stratum=fits.stratum[rows],
        missing_reason=Coded(list(reasons), first_reason[present]),
        paired_record_id=-1 if terms.partner is None else terms.partner[rows],
        **{name: np.where(included, grid, np.nan)[present] for name, grid in numbers.items()},
    )


def _add_aggregates(table: LongTable, measurement: Measurement, fits: Fits) -> None:
    sample, rule = measurement.sample, measurement.terms.rule
    means = Means.of(sample, fits)
    stratum_error, global_error = monte_carlo_errors(sample, means, fits)
    attempted = sum_by(fits.stratum, measurement.present)
    included = sum_by(fits.stratum, measurement.included)
    available = (included > 0) & (means.weighted(rule)[1] > 0)
    tallies = attempted, included, attempted - included, attempted > 0, available
    counts = dict(zip((*COUNTS, *STRATUM_COUNTS), tallies, strict=True))

    if rule.has_stratum_rows:
        shown = attempted > 0
        strata, columns = np.nonzero(shown)
        numbers = {"value": means.by_stratum(rule), "mcse": stratum_error, "n": included, **counts}
        numbers |= zip(rule.part_means, means.parts, strict=False)
        table.add(
            strata.size,
            estimator_name=Coded(measurement.names, columns),
            metric_name=measurement.label,
            nominal=measurement.level,
            stratum=strata,
            aggregation=rule.within,
            **{name: grid[shown] for name, grid in numbers.items()},
            **_failure_reasons(measurement, shown),
        )

    columns = np.flatnonzero(attempted.any(axis=0) | rule.pooled)
    numbers = {"value": means.overall(rule), "mcse": global_error, **measurement.terms.totals}
    numbers["n"] = np.count_nonzero(sum_by(fits.unit, measurement.included), axis=0)
    numbers |= {name: grid.sum(axis=0) for name, grid in counts.items()}
    numbers |= zip(rule.part_means, means.averaged(rule), strict=False)
    table.add(
        columns.size,
        estimator_name=Coded(measurement.names, columns),
        metric_name=measurement.label,
        nominal=measurement.level,
        stratum=GLOBAL,
        aggregation=rule.across,
        **{name: vector[columns] for name, vector in numbers.items()},
    )


def _failure_reasons(measurement: Measurement, shown: Grid) -> dict[str, Coded]:
    failures, codes = measurement.terms.failures, np.full(shown.shape, -1)
    for code, place in enumerate(failures):
        codes[place] = code
    reasons = list(map(without_folders, failures.values()))
    return {FAILURE_REASON: Coded(reasons, codes[shown])} if failures else {}


def failed_metrics(aggregate: pd.DataFrame) -> Iterator[tuple[str, str]]:
    """Each user's metric that has no value somewhere, and a sentence on where and why."""
    if FAILURE_REASON not in aggregate:
        return
    for name, rows in aggregate[aggregate["stratum"] != GLOBAL].groupby(
        "metric_name", observed=True
    ):
        if failed := rows[FAILURE_REASON].count():
            reason = rows[FAILURE_REASON].value_counts().index[0].removeprefix("exception:")
            where = f"{failed:,} of {len(rows):,} pairs of a stratum and an estimator"
            yield str(name), f"has no value for {where}; most often, {abridged(reason, 300)}"
