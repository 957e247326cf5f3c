"""Percentile bootstrap intervals for aggregates, and for differences between estimators."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from lrdbench.core.identity import derive_seed
from lrdbench.core.results import GLOBAL, Evidence
from lrdbench.evaluation.fits import Fits
from lrdbench.evaluation.measurement import Measurement, measure, requests
from lrdbench.evaluation.resampling import (
    GlobalDraws,
    Resampler,
    percentiles,
    resampled_sums,
    resampling_seed,
)
from lrdbench.evaluation.summaries import Means, Sample, sum_by
from lrdbench.evaluation.tables import TEXT, Coded, LongTable
from lrdbench.evaluation.terms import Grid, Rule
from lrdbench.manifest.model import MetricRequest
from lrdbench.manifest.outline import StudyDescription

_COLUMNS = {
    "estimator_name": TEXT,
    "metric_name": TEXT,
    **dict.fromkeys(("metric_nominal", "value", "nominal", "ci_low", "ci_high"), np.float64),
    # From resampling replicates alone, whatever ``global_resampling`` is.
    **dict.fromkeys(("mc_low", "mc_high"), np.float64),
    "stratum": np.int32,
    "uncertainty_type": TEXT,
    "aggregation": TEXT,
    "n": np.int64,
    "estimator_a": TEXT,
    "estimator_b": TEXT,
}
# Bounds the memory of paired differences, whose number grows as the square of the estimators'.
_TERMS_AT_ONCE = 2**22


@dataclass(frozen=True)
class _Columns:
    """Estimators, or differences of two, that are resampled together."""

    sample: Sample
    names: Sequence[str]
    pairs: Sequence[tuple[str, str]] = ()


@np.errstate(all="ignore")
def bootstrap(evidence: Evidence, manifest: StudyDescription) -> pd.DataFrame:
    """``uncertainty`` of a `MetricBundle`, without the columns of the strata."""
    settings, fits, table = (
        manifest.settings.uncertainty,
        Fits(evidence, manifest),
        LongTable(_COLUMNS),
    )
    for request in requests(manifest).values() if settings.active else ():
        single = _chosen(request, settings.metrics)
        paired = settings.paired and _chosen(request, settings.paired_metrics or settings.metrics)
        for measurement in measure(fits, request) if single or paired else ():
            metric = measurement.metric
            if measurement.terms.rule.pooled:
                continue
            if single:
                _add(table, _Columns(measurement.sample, measurement.names), measurement, fits)
            if paired and not (metric.global_interval_only or metric.across_estimators):
                for columns in _differences(measurement):
                    _add(table, columns, measurement, fits)
    return table.frame()


def _chosen(request: MetricRequest, names: Sequence[str]) -> bool:
    return not names or request.name in names or request.label in names


def _differences(measurement: Measurement) -> Iterator[_Columns]:
    """A's summary minus B's, both on the records where both have a value."""
    sample, names = measurement.sample, measurement.names
    by_name = np.argsort(names)
    by_name = by_name[sample.counted[:, by_name].any(axis=0)]
    left, right = np.triu_indices(by_name.size, 1)
    step = max(1, _TERMS_AT_ONCE // len(sample.counted))
    for start in range(0, left.size, step):
        a, b = by_name[left[start : start + step]], by_name[right[start : start + step]]
        pairs = [(names[i], names[j]) for i, j in zip(a, b, strict=True)]
        yield _Columns(sample.differences(a, b), ["__minus__".join(p) for p in pairs], pairs)


def _add(table: LongTable, columns: _Columns, measurement: Measurement, fits: Fits) -> None:
    settings, sample, rule = fits.manifest.settings.uncertainty, columns.sample, columns.sample.rule
    if not sample.counted.any():
        return
    levels = np.array(list(dict.fromkeys(settings.ci_levels)))
    shares = np.concatenate([(1 - levels) / 2, (1 + levels) / 2])
    seed, draws = resampling_seed(fits), settings.n_bootstrap
    means = Means.of(sample, fits)
    # Resampling strata can only leave the worst one out, so a worst case resamples records instead.
    by_records = settings.global_resampling == "records" or rule.worst_of is not None
    by_stratum = rule.has_stratum_rows and not measurement.metric.global_interval_only

    stratum_bounds = np.full((shares.size, *means.counts.shape), np.nan)
    global_draws = GlobalDraws(rule)
    for strata, (resampled,) in Resampler(fits).means([sample], draws):
        values = resampled.by_stratum(rule).swapaxes(0, 1)
        stratum_bounds[:, strata] = percentiles(values, shares)
        global_draws.add(strata, resampled)
    # A stratum with only one value gives no estimate of its error.
    stratum_bounds[:, means.counts < 2] = np.nan

    def add_rows(
        how: str, first_stratum: int, value: Grid, bounds: Grid, mc: Grid, n: Grid
    ) -> None:
        shown = np.broadcast_to(np.isfinite(value)[..., None], (*value.shape, levels.size))
        strata, column, level = np.nonzero(shown)
        pairs = columns.pairs or [("", "")] * len(columns.names)
        table.add(
            strata.size,
            estimator_name=Coded(columns.names, column),
            metric_name=measurement.label,
            metric_nominal=measurement.level,
            value=value[strata, column],
            nominal=levels[level],
            ci_low=bounds[level, strata, column],
            ci_high=bounds[level + levels.size, strata, column],
            mc_low=mc[level, strata, column],
            mc_high=mc[level + levels.size, strata, column],
            stratum=first_stratum + strata,
            uncertainty_type="paired_bootstrap_difference"
            if columns.pairs
            else "aggregate_bootstrap",
            aggregation=f"paired_{how}" if columns.pairs else how,
            n=n[strata, column],
            estimator_a=Coded([a for a, _ in pairs], column),
            estimator_b=Coded([b for _, b in pairs], column),
        )

    if by_stratum:
        values = means.by_stratum(rule)
        add_rows(
            "bootstrap_within_stratum", 0, values, stratum_bounds, stratum_bounds, means.counts
        )
    known = (means.counts != 1).all(axis=0)
    mc = bounds = np.full((shares.size, known.size), np.nan)
    if known.any() and means.counts.max() > 1:
        mc[:, known] = percentiles(global_draws.values()[:, known], shares)
    if by_records:
        how, n = "bootstrap_over_records", (sum_by(fits.unit, sample.counted) > 0).sum(axis=0)
    else:
        how, n = "bootstrap_over_strata", means.weighted(rule)[1].sum(axis=0)
        bounds = percentiles(_resample_strata(means, rule, draws, seed), shares)
    add_rows(how, GLOBAL, means.overall(rule)[None], bounds[:, None], mc[:, None], n[None])


def _resample_strata(means: Means, rule: Rule, draws: int, seed: int) -> Grid:
    """(draw, column): each column's global value, over resamples of the strata that it has."""
    shares, weights = means.weighted(rule)
    available_first = np.argsort(weights == 0, axis=0, kind="stable")
    shares = np.take_along_axis(shares, available_first[None], axis=1)
    sizes = np.count_nonzero(weights, axis=0)
    values = np.full((draws, sizes.size), np.nan)
    for size in np.unique(sizes[sizes > 0]):
        by_stratum = shares[:, :size, sizes == size].swapaxes(0, 1)
        (sums,) = resampled_sums([by_stratum], draws, derive_seed(seed, "strata"))
        values[:, sizes == size] = rule.combine(sums.swapaxes(0, 1) / size)
    return values
