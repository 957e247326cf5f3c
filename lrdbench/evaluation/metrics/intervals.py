"""Whether an estimator's intervals exist, hold the truth, and are narrow."""

from dataclasses import replace
from functools import partial

import numpy as np

from lrdbench.core.metric_traits import Topic
from lrdbench.evaluation.fits import Fits
from lrdbench.evaluation.registry import SYNTHETIC, VALUES_AND_SCORES, metric
from lrdbench.evaluation.summaries import squared_deviations
from lrdbench.evaluation.terms import Grid, Rule, Terms, distance

MISSING_CI = "missing_ci"

calibration_metric = partial(
    metric, topic=Topic.CALIBRATION, unit="1", table="uncertainty_calibration"
)


@calibration_metric(
    "coverage",
    symbol="Cov",
    order=1,
    modes=SYNTHETIC,
    requires_truth=True,
    maximise=True,
    ideal="level",
    per_level=True,
)
def coverage(fits: Fits, level: float) -> Terms:
    """The share of intervals that hold the truth, bounds included.

    Fits without an interval at the level are left out and counted as missing. A leaderboard uses
    the distance of the balanced-global coverage from the level, so that wide intervals gain
    nothing; `coverage_error` also stops strata that cover too much from hiding ones that fail.
    """
    loss = Rule(combine=lambda parts: distance(parts[0], level))
    return Terms(fits.covered(level), fits.has_truth, {MISSING_CI: True}, loss=loss)


@calibration_metric(
    "coverage_error",
    symbol="CErr",
    order=2,
    has_record_rows=False,
    modes=SYNTHETIC,
    requires_truth=True,
    needs=("coverage",),
    derived_from="coverage",
    global_interval_only=True,
)
def coverage_error(fits: Fits, level: float) -> Terms:
    """The distance of each stratum's coverage from the level, at the levels of `coverage`.

    It has no per-record rows, and it has a noise floor: perfect 95% intervals average 0.09 with
    two replicates and 0.012 with 200. Near that floor `mcse` is too large, by up to two thirds.
    """
    rule = Rule(transform=partial(distance, target=level), within="coverage_error_from_coverage")
    return replace(coverage(fits, level), rule=rule, loss=None)


@calibration_metric("ci_width", symbol="MW", words="CI width", order=3, scaled=True, per_level=True)
def ci_width(fits: Fits, level: float) -> Terms:
    """Mean width of the intervals. Read it beside `coverage`: a narrow interval may be wrong."""
    low, high = fits.interval(level)
    return Terms(high - low, reasons={MISSING_CI: True})


@calibration_metric(
    "interval_score",
    symbol="IS",
    cites="gneiting2007",
    order=4,
    unit="",
    scaled=True,
    modes=SYNTHETIC,
    requires_truth=True,
    per_level=True,
)
def interval_score(fits: Fits, level: float) -> Terms:
    """The width of the interval, plus 2 / (1 - level) times the distance by which it misses.

    Lower is better, and neither a wider nor a narrower interval than the honest one lowers it
    (Gneiting and Raftery 2007). So it ranks intervals where `coverage` and `ci_width` alone
    cannot. Fits without an interval at the level are left out and counted as missing.
    """
    low, high = fits.interval(level)
    miss = np.maximum(low - fits.truth, 0) + np.maximum(fits.truth - high, 0)
    return Terms(high - low + 2 / (1 - level) * miss, fits.has_truth, {MISSING_CI: True})


@calibration_metric(
    "relative_stderr_error",
    symbol="RelSE",
    cites="morris2019",
    words="relative error of the standard error",
    order=5,
    ideal=0,
    modes=SYNTHETIC,
)
def relative_stderr_error(fits: Fits) -> Terms:
    """The root mean square of the reported standard errors over the empirical SD, minus 1.

    -0.2 says that they are 20% too small (Morris, White and Crowther 2019). Both are taken over
    the valid fits that have a `stderr`. A leaderboard uses the mean over strata of the absolute
    value. A per-record row has no value; it holds `reported_variance` and `squared_deviation`.
    """
    reported = np.where(fits.valid, fits.column("stderr") ** 2, np.nan)
    point = np.where(np.isfinite(reported), fits.point, np.nan)

    def relative(variances: Grid) -> Grid:
        return np.sqrt(variances[:1] / variances[1:]) - 1

    return Terms(
        np.full(point.shape, np.nan),
        reasons={
            "invalid_point": ~fits.valid,
            "missing_stderr": np.isnan(point),
            "single_replicate": True,
        },
        parts={
            "reported_variance": reported,
            "squared_deviation": squared_deviations(point, fits.stratum),
        },
        rule=Rule(transform=relative, within="ratio_of_reported_to_empirical_sd"),
        loss=Rule(transform=lambda variances: distance(relative(variances), 0)),
    )


@metric(
    "ci_availability",
    symbol="CIAvail",
    words="CI availability",
    topic=Topic.CALIBRATION,
    unit="1",
    maximise=True,
    per_level=True,
    roles=VALUES_AND_SCORES,
)
def ci_availability(fits: Fits, level: float) -> Terms:
    """The share of fits that are valid and have finite bounds, in order, at the level."""
    return Terms(np.isfinite(fits.interval(level)[0]))
