"""Whether an estimator's intervals exist, hold the truth, and are narrow."""

from dataclasses import replace
from functools import partial

import numpy as np

from lrdbench.evaluation.fits import Fits
from lrdbench.evaluation.registry import SYNTHETIC, metric
from lrdbench.evaluation.terms import Rule, Terms, distance

MISSING_CI = "missing_ci"

calibration_metric = partial(metric, unit="1", table="uncertainty_calibration")


@calibration_metric(
    "coverage", symbol="Cov", modes=SYNTHETIC, requires_truth=True, maximise=True, per_level=True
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
    modes=SYNTHETIC,
    requires_truth=True,
    needs=("coverage",),
    derived_from="coverage",
)
def coverage_error(fits: Fits, level: float) -> Terms:
    """The distance of each stratum's coverage from the level, at the levels of `coverage`.

    It has no per-record rows, and it has a noise floor: perfect 95% intervals average 0.09 with
    two replicates and 0.012 with 200. Near that floor `mcse` is too large, by up to two thirds.
    """
    rule = Rule(transform=partial(distance, target=level), within="coverage_error_from_coverage")
    return replace(coverage(fits, level), rule=rule, loss=None)


@calibration_metric("ci_width", symbol="MW", per_level=True)
def ci_width(fits: Fits, level: float) -> Terms:
    """Mean width of the intervals. Read it beside `coverage`: a narrow interval may be wrong."""
    low, high = fits.interval(level)
    return Terms(high - low, reasons={MISSING_CI: True})


@metric(
    "ci_availability",
    symbol="CIAvail",
    unit="1",
    maximise=True,
    per_level=True,
    scores_classifiers=True,
)
def ci_availability(fits: Fits, level: float) -> Terms:
    """The share of fits that are valid and have finite bounds, in order, at the level."""
    return Terms(np.isfinite(fits.interval(level)[0]))
