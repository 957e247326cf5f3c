"""The tables of a run. ``docs/outputs.md`` describes their columns."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

# The ``stratum`` of a balanced-global row.
GLOBAL = -1
# Among the diagnostics of a recording's fit: how its interval was made, and what that assumes.
INTERVAL_BASIS = "ci_basis"


def bound_columns(level: float) -> tuple[str, str]:
    """The columns of ``estimates`` that hold the interval at one level."""
    return f"ci_low_{level!r}", f"ci_high_{level!r}"


def interval_bases(estimates: pd.DataFrame) -> pd.Series:
    """Each fit's `INTERVAL_BASIS`, where it has one."""
    found = estimates["diagnostics_json"].astype(object).fillna("")
    return found.str.extract(rf'"{INTERVAL_BASIS}": ?"([^"]*)"', expand=False)


@dataclass(frozen=True, kw_only=True, repr=False)
class Evidence:
    """What was fitted, and what came out: all that metrics are computed from.

    strata
        Row i describes stratum i: a typed column for each stratum key, empty where the stratum
        lacks the key. A list-valued parameter is JSON text.
    records
        A row a record: ``record_id, source_type, source_name, n, values_path, truth_family,
        target_estimand, target_value, source_sha256, sampling_rate``, ``qc_*`` for files,
        ``annotations_json, kind, replicate, warnings, stratum, unit, clean_record_id,
        raw_record_id``. Copies of one source series share a ``unit`` (0, 1, ...). A contaminated
        record names the clean one under the same correction; a corrected record names its input.
    truths
        ``record_id, target_estimand, target_value, process_family, is_primary, notes``; H, d and
        beta are all present where one is. No rows in observational mode.
    estimates
        Every record x estimator, by record and then in the manifest's order: ``record_id,
        estimator_name, point, ci_low, ci_high, stderr, valid, runtime_seconds, failure_reason,
        warnings, target_estimand, interval_seconds, point_corrected, bootstrap_point_std, seed,
        diagnostics_json``, the ``bound_columns`` of each level that any estimator has, and
        ``point_rescaled`` if a metric needs it. Repeated text is categorical; none is missing.
    """

    strata: pd.DataFrame
    records: pd.DataFrame
    truths: pd.DataFrame
    estimates: pd.DataFrame


@dataclass(frozen=True, repr=False)
class MetricBundle:
    """The metrics of a run, as three DataFrames. This is the type of ``Run.metrics``.

    A stratum is the replicates of one point of the design, and a balanced-global row is the mean
    over all strata. Each table also has the columns of ``Run.strata``, empty on global rows.

    Attributes
    ----------
    per_series
        What each record contributes: ``record_id, estimator_name, metric_name, nominal, value,
        stratum, missing_reason, paired_record_id``. ``nominal`` is the metric's level, if it has
        one. The reason is empty text unless the value is missing. The paired record is the one
        that it is compared with: its clean or uncorrected original, or the oracle's correction.
        ``paired_mae_ratio`` adds ``stressed_absolute_error, clean_absolute_error``, and has no
        value here.
    aggregate
        The value in each stratum and overall: ``estimator_name, metric_name, nominal, value, mcse,
        n, stratum, aggregation, n_attempted, n_included, n_missing, n_strata_attempted,
        n_strata_included``. ``mcse`` is the Monte Carlo standard error, and ``n`` counts
        independent series. ``stratum`` is -1 on balanced-global rows. ``paired_mae_ratio`` adds
        ``numerator_mae, denominator_mae``; classification metrics add ``n_scored, n_positive``.
    uncertainty
        Bootstrap intervals of those values: ``estimator_name, metric_name, metric_nominal, value,
        nominal, ci_low, ci_high, mc_low, mc_high, stratum, uncertainty_type, aggregation, n,
        estimator_a, estimator_b``. The last two are empty text except on differences between
        estimators. ``mc_*`` is the Monte Carlo interval. The bounds are empty where a stratum has
        only one value.

    Examples
    --------
    >>> from lrdbench import load_run
    >>> metrics = load_run("reports/study-3f9c0a71d2").metrics
    >>> overall = metrics.aggregate.query("stratum == -1")
    >>> table = overall[["estimator_name", "metric_name", "value", "mcse"]]
    """

    per_series: pd.DataFrame
    aggregate: pd.DataFrame
    uncertainty: pd.DataFrame


@dataclass(frozen=True, kw_only=True, repr=False)
class Run(Evidence):
    """The results of a finished run, as `BenchmarkRunner.run` and `load_run` return them.

    Attributes
    ----------
    run_id, path
        The run's id, and its folder.
    fits
        The most convenient table: every estimate with its truth, error, design and labels.
    records, estimates
        DataFrames with a row for each series, and for each series and estimator.
    strata, truths
        DataFrames of the settings of each stratum, and of each simulated series' true values.
    metrics
        A `MetricBundle`.
    leaderboards
        ``leaderboard, estimator_name, rank, score, rank_low, rank_high, share_first``, then
        ``metric__<component>`` (its balanced-global value), ``loss__<component>`` (what is ranked;
        lower is better), ``rank__<component>`` and ``target_estimand``. ``rank_low``,
        ``rank_high``, ``share_first`` and ``share_outright`` come from resampling, and are empty
        if a stratum has only one replicate. ``tied`` marks a score that another estimator has too.
    diagnosis
        A row for each record when the manifest has ``diagnose: true``, else None.
    training
        The content of ``ml_models/training_summary.json``; empty if nothing was trained.
    environment
        The platform and the package versions that the run used.

    Examples
    --------
    >>> from lrdbench import load_run
    >>> run = load_run("reports/study-3f9c0a71d2")
    >>> ranking = run.leaderboards[["estimator_name", "rank"]]
    >>> len(run.fits) == len(run.estimates)
    True
    """

    run_id: str
    path: Path
    metrics: MetricBundle
    leaderboards: pd.DataFrame
    diagnosis: pd.DataFrame | None = None
    training: dict[str, Any] = field(default_factory=dict)
    environment: dict[str, Any] = field(default_factory=dict)

    @cached_property
    def fits(self) -> pd.DataFrame:
        """One tidy table, with a row for each record and estimator.

        It has the columns of ``estimates``, which include the parameters of an estimator's
        ``grid``; ``truth`` and ``error``, on the estimator's own scale; the record's ``stratum``,
        ``replicate`` and ``source_name``; and the design and the labels, from ``strata``.

        Examples
        --------
        >>> from lrdbench import load_run
        >>> fits = load_run("reports/study-3f9c0a71d2").fits
        >>> bias = fits.groupby(["estimator_name", "H"], observed=True)["error"].mean()
        """
        from lrdbench.core.fit_table import fit_table

        return fit_table(self.estimates, self.records, self.strata, self.truths)

    def __repr__(self) -> str:
        return f"Run({self.run_id!r}, {len(self.records)} records, {len(self.estimates)} fits)"
