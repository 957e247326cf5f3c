"""What contamination does: each contaminated record against its clean parent."""

from dataclasses import replace
from functools import partial

import numpy as np

from lrdbench.core.estimands import Mode
from lrdbench.core.metric_traits import Topic
from lrdbench.core.parameters import NonNegative
from lrdbench.evaluation.fits import Fits
from lrdbench.evaluation.registry import metric
from lrdbench.evaluation.terms import Grid, Rule, Terms, error_ratio, of_partner

stress_metric = partial(
    metric, topic=Topic.STRESS, modes=(Mode.STRESS_TEST,), table="stress_metrics"
)
error_metric = partial(stress_metric, requires_truth=True)
coverage_metric = partial(error_metric, unit="1", per_level=True)


def _pairs(fits: Fits, values: Grid, **reasons: Grid | bool) -> Terms:
    contaminated = fits.of_cells(lambda cell: cell.contamination is not None)
    no_parent = {"missing_clean_estimate": fits.clean[:, None] < 0}
    return Terms(values, contaminated[:, None], no_parent | reasons, partner=fits.clean)


def _point_pairs(fits: Fits, values: Grid, **reasons: Grid | bool) -> Terms:
    return _pairs(
        fits, values, invalid_point_pair=~(fits.valid & fits.valid[fits.clean]), **reasons
    )


def _drift(fits: Fits) -> Grid:
    return fits.point - of_partner(fits.point, fits.clean)


def _absolute_errors(fits: Fits) -> tuple[Grid, Grid]:
    error = np.abs(fits.error)
    return error, of_partner(error, fits.clean)


@stress_metric(
    "absolute_estimate_drift",
    symbol="AbsDrift",
    order=2,
    shows_damage=True,
    headline=True,
    scaled=True,
)
@stress_metric(
    "estimate_drift", symbol="Drift", order=1, shows_damage=True, headline=True, scaled=True
)
def estimate_drift(fits: Fits) -> Terms:
    """The absolute change of the estimate from the clean series to its contaminated copy.

    `estimate_drift` and `absolute_estimate_drift` are one metric under two names.
    """
    return _point_pairs(fits, np.abs(_drift(fits)))


@stress_metric(
    "signed_estimate_drift",
    symbol="SignedDrift",
    order=3,
    shows_damage=True,
    scaled=True,
    can_rank=False,
    ideal=0,
)
def signed_estimate_drift(fits: Fits) -> Terms:
    """The contaminated estimate minus the clean one: the direction in which it is pushed."""
    return _point_pairs(fits, _drift(fits))


@error_metric(
    "absolute_error_inflation", symbol="ErrorInflation", order=4, shows_damage=True, scaled=True
)
def absolute_error_inflation(fits: Fits) -> Terms:
    """The contaminated absolute error minus the clean one; negative if contamination helps."""
    stressed, clean = _absolute_errors(fits)
    return _point_pairs(fits, stressed - clean, missing_target_truth=~fits.has_truth)


@error_metric(
    "relative_degradation_ratio", symbol="RDR", order=6, shows_damage=True, unit="1", needs=("mae",)
)
def relative_degradation_ratio(fits: Fits) -> Terms:
    """The contaminated absolute error over the clean one, pair by pair.

    Null where the clean error is below 1e-12. Clean errors near zero give this ratio no finite
    mean: its average never settles, and its `mcse` cannot be trusted. Prefer `paired_mae_ratio`.
    """
    ratio = error_ratio(*_absolute_errors(fits))
    return _point_pairs(
        fits, ratio, missing_target_truth=~fits.has_truth, near_zero_clean_error=True
    )


@error_metric(
    "paired_mae_ratio",
    symbol="PairedMAERatio",
    words="paired MAE ratio",
    order=5,
    shows_damage=True,
    unit="1",
    aggregation_rule="ratio_of_paired_stratum_maes",
)
def paired_mae_ratio(fits: Fits, *, denominator_epsilon: NonNegative = 1e-12) -> Terms:
    """The contaminated MAE over the clean MAE, on pairs in which both fits are valid.

    The balanced-global row is the mean of the strata's numerators over the mean of their
    denominators. Null where the denominator is at most `denominator_epsilon`. A per-record row
    has no value; it holds `stressed_absolute_error` and `clean_absolute_error`.
    """
    stressed, clean = _absolute_errors(fits)
    rule = Rule(
        combine=lambda mae: np.where(mae[1].real > denominator_epsilon, mae[0] / mae[1], np.nan),
        within="ratio_of_paired_stratum_maes",
        across="ratio_of_equal_weight_available_stratum_maes",
        part_means=("numerator_mae", "denominator_mae"),
    )
    return replace(
        _point_pairs(fits, np.full(clean.shape, np.nan), missing_target_truth=~fits.has_truth),
        parts={"stressed_absolute_error": stressed, "clean_absolute_error": clean},
        rule=rule,
    )


@stress_metric("validity_collapse", symbol="VCol", order=7, unit="1")
def validity_collapse(fits: Fits) -> Terms:
    """The share of pairs in which the clean fit is valid and the contaminated one is not."""
    clean = of_partner(fits.valid, fits.clean)
    return replace(_pairs(fits, clean * ~fits.valid), answered=clean == 1)


@coverage_metric("net_coverage_loss", symbol="NetCoverageLoss")
def net_coverage_loss(fits: Fits, level: float) -> Terms:
    """Clean coverage minus contaminated coverage, on pairs in which both fits have an interval."""
    covered = fits.covered(level)
    lost = of_partner(covered, fits.clean) - covered
    return _point_pairs(
        fits, lost, missing_target_truth=~fits.has_truth, missing_interval_pair=True
    )


@coverage_metric("coverage_loss_rate", symbol="CoverageLoss")
@coverage_metric("coverage_collapse", symbol="CCol", needs=("coverage",))
def coverage_collapse(fits: Fits, level: float) -> Terms:
    """The share of pairs whose clean interval holds the truth and whose contaminated one does not.

    Pairs that gain coverage do not offset it, as they do in `net_coverage_loss`.
    `coverage_collapse` and `coverage_loss_rate` are one metric under two names.
    """
    net = net_coverage_loss(fits, level)
    return replace(net, values=np.maximum(net.values, 0))
