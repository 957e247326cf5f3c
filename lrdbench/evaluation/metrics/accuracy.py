"""How far estimates fall from the truth."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

import numpy as np

from lrdbench.core.estimands import Estimand, convert_spread
from lrdbench.core.metric_traits import Topic
from lrdbench.evaluation.fits import Fits
from lrdbench.evaluation.registry import SYNTHETIC, metric
from lrdbench.evaluation.strata import scenarios
from lrdbench.evaluation.summaries import squared_deviations
from lrdbench.evaluation.terms import Grid, Resample, Rule, Terms, distance

accuracy_metric = partial(
    metric, topic=Topic.ACCURACY, modes=SYNTHETIC, requires_truth=True, scaled=True
)


def _errors(fits: Fits, values: Grid) -> Terms:
    return Terms(values, fits.has_truth, {"invalid_point": ~fits.valid})


@accuracy_metric("bias", symbol="bias", order=4, ideal=0)
def bias(fits: Fits) -> Terms:
    """Mean signed error: the estimate minus the truth.

    Biases of opposite sign cancel in the balanced-global row, so a leaderboard uses the mean over
    strata of the absolute bias. Invalid fits are left out.
    """
    return replace(_errors(fits, fits.error), loss=Rule(transform=partial(distance, target=0)))


@accuracy_metric("mae", symbol="MAE", words="MAE", order=2, headline=True)
def mae(fits: Fits) -> Terms:
    """Mean absolute error, over the valid fits."""
    return _errors(fits, np.abs(fits.error))


@accuracy_metric("rmse", symbol="RMSE", words="RMSE", order=1, headline=True)
def rmse(fits: Fits) -> Terms:
    """Root mean squared error, over the valid fits.

    A per-record row holds the squared error; the root is taken in each stratum. The
    balanced-global row is a mean of RMSEs, which is at most the RMSE of all records pooled.
    """
    return replace(_errors(fits, fits.error**2), rule=Rule(transform=np.sqrt))


@accuracy_metric("median_absolute_error", symbol="MedAE", order=3, headline=True)
def median_absolute_error(fits: Fits) -> Terms:
    """The median of the absolute errors of a stratum's valid fits.

    A few wild estimates do not move it, as they do `mae` and `rmse`. A per-record row holds the
    absolute error, and the balanced-global row is a mean of medians.
    """
    errors = np.abs(fits.error)
    return replace(
        _errors(fits, errors),
        statistics=[partial(_median, column) for column in errors.T],
        rule=Rule(within="median_within_stratum"),
    )


def _median(values: Grid, resample: Resample, _: Resample | None) -> Grid:
    sizes = resample.weights.sum(axis=1)
    return np.mean(resample.order_statistics(values, (sizes - 1) // 2, sizes // 2), axis=0)


@accuracy_metric("empirical_sd", symbol="EmpSD", words="empirical SD", order=5)
def empirical_sd(fits: Fits) -> Terms:
    """The sample standard deviation of a stratum's valid estimates: their true standard error.

    It ignores bias, so read it beside `bias`. A per-record row holds the squared deviation from
    the stratum's mean, times R / (R - 1) for R valid fits. Its `mcse` does not assume that the
    estimates are normal.
    """
    squares = squared_deviations(fits.point, fits.stratum)
    reasons: dict[str, Grid | bool] = {"invalid_point": ~fits.valid, "single_replicate": True}
    return Terms(squares, reasons=reasons, rule=Rule(transform=np.sqrt))


@accuracy_metric(
    "worst_rmse",
    symbol="WorstRMSE",
    words="worst-scenario RMSE",
    order=6,
    has_record_rows=False,
    by_stratum=False,
    aggregation_rule="max_over_scenarios",
)
def worst_rmse(fits: Fits, *, pool_lengths: bool = False) -> Terms:
    """The RMSE in the scenario where it is largest. It has only a global row.

    A scenario is the strata that differ only in the true value (H or d), and with
    `pool_lengths` in the length of the series too. Its RMSE is the root of the mean of their
    mean squared errors. Where several scenarios are within Monte Carlo error of the worst, the
    largest of them is a little too high.
    """
    rule = Rule(
        combine=lambda squares: np.sqrt(squares[0]),
        worst_of=scenarios(fits.evidence.strata, pool_lengths=pool_lengths),
        across="max_over_scenarios",
    )
    return replace(_errors(fits, fits.error**2), rule=rule)


@accuracy_metric(
    "efficiency",
    symbol="Eff",
    unit="1",
    scaled=False,
    maximise=True,
    aggregation_rule="bound_over_stratum_mse",
)
def efficiency(fits: Fits) -> Terms:
    """The Cramér-Rao variance over the mean squared error; 1 is the statistical limit.

    Defined for estimators of H, d or beta, on fGn, fBm and Gaussian ARFIMA(0,d,0) that is neither
    contaminated nor corrected. A per-record row holds the squared error over the bound, and a
    stratum's value is the reciprocal of their mean. With R replicates it is too high by a factor
    of about R / (R - 2). The bound is for unbiased estimators: one that shrinks towards the
    true value can pass 1.
    """
    spread = [convert_spread(1.0, Estimand.H, e) if e.is_memory else np.nan for e in fits.estimands]
    bound = fits.of_cells(lambda cell: cell.spec.least_variance)[:, None] * np.square(spread)
    return replace(
        _errors(fits, fits.error**2 / bound),
        present=np.isfinite(bound),
        rule=Rule(transform=np.reciprocal, within="bound_over_stratum_mse"),
    )
