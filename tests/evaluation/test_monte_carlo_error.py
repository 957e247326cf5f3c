"""`mcse` against formulas, and against the spread of the value over repeated studies."""

import numpy as np
import pandas as pd
import pytest
from evaluation.studies import NAN, OUTLIERS, TREND, fgn, intervals, stressed, study
from pytest import approx

# Each repetition is an estimator with its own random numbers. The standard deviation of 600
# values is itself uncertain by 1 / sqrt(1200) = 2.9%, and 12% is four times that.
REPEATS, TOLERANCE = 600, 0.12


def test_textbook_formulas():
    """Morris, White and Crowther (2019) for the bias; the delta method for the RMSE."""
    errors = np.array([0.1, -0.3, 0.2, 0.05])
    case = study([fgn(0.5, 4)], {"A": 0.5 + errors}, ["bias", "rmse"])
    rmse = np.sqrt(np.mean(errors**2))
    for stratum in (0, -1):
        assert case.row("bias", stratum=stratum).mcse == approx(errors.std(ddof=1) / 2)
        assert case.row("rmse", stratum=stratum).mcse == approx(
            np.std(errors**2, ddof=1) / 2 / (2 * rmse)
        )


def test_copies_of_a_series_are_one_unit():
    points = {"A": [0.4, 0.6] * 3}
    copies = study(stressed(0.5, 2, (OUTLIERS, TREND)), points, ["bias"]).row("bias")
    apart = study([fgn(0.5, 2, n=n) for n in (16, 32, 64)], points, ["bias"]).row("bias")
    assert (copies.mcse, copies.n, copies.n_included) == approx((0.1, 2, 6))
    assert (apart.mcse, apart.n) == approx((0.1 / 3**0.5, 6))


def test_one_value_has_no_error_and_equal_values_have_zero():
    points = {"A": [0.5, 0.5, 0.6, NAN], "B": [0.5, 0.5, NAN, NAN]}
    case = study([fgn(0.5, 2), fgn(0.7, 2)], points, ["rmse"])
    assert case.row("rmse", stratum=0).mcse == 0
    assert np.isnan(case.row("rmse", stratum=1).mcse)
    assert np.isnan(case.row("rmse").mcse)
    assert case.row("rmse", "B").mcse == 0
    assert study(stressed(0.5, 1), {"A": [0.4, 0.6]}, ["bias"]).aggregate.mcse.isna().all()


def assert_matches_spread(aggregate):
    groups = aggregate.assign(variance=aggregate.mcse**2).groupby(
        ["metric_name", "stratum"], observed=True
    )
    assert (groups.mcse.count() == REPEATS).all()
    ratio = np.sqrt(groups.variance.mean()) / groups.value.std()
    assert ratio.to_dict() == approx(dict.fromkeys(ratio.index, 1), abs=TOLERANCE)


def test_errors_match_the_spread_with_correlated_copies_and_failures():
    rng, sizes = np.random.default_rng(2), {0.5: 60, 0.7: 100}
    cells = [cell for H, size in sizes.items() for cell in stressed(H, size, (OUTLIERS, TREND))]
    strata = []
    for H, size in sizes.items():
        clean = H + H / 5 * rng.standard_normal((REPEATS, size))
        strata += [clean, *(clean + rng.normal(shift, 0.03, clean.shape) for shift in (0.02, 0.1))]
    points = np.hstack(strata)
    points[rng.random(points.shape) < 0.1] = NAN
    named = {str(i): row for i, row in enumerate(points)}
    metrics = ["bias", "mae", "rmse", "efficiency", "coverage", "coverage_error", "validity_rate"]
    metrics += [
        "estimate_drift",
        "paired_mae_ratio",
        "net_coverage_loss",
        "false_positive_lrd_rate",
    ]
    bounds = intervals(**{name: np.c_[row - 0.1, row + 0.1] for name, row in named.items()})
    assert_matches_spread(study(cells, named, metrics, columns=bounds).aggregate)


@pytest.mark.parametrize(
    "metric", ["roc_auc", "true_positive_rate", "false_positive_rate", "balanced_accuracy"]
)
def test_classification_errors_match_the_spread(metric):
    rng, centres = np.random.default_rng(3), {0.3: 0.1, 0.5: 0.45, 0.7: 0.5, 0.9: 0.9}
    cells = [cell for H in centres for cell in stressed(H, 25)]
    clean = [rng.normal(centre, 0.2, (REPEATS, 25)) for centre in centres.values()]
    scores = np.hstack([x + rng.normal(0, 0.05, x.shape) for x in clean for _ in range(2)])
    scores[rng.random(scores.shape) < 0.2] = NAN
    named = {str(i): row for i, row in enumerate(scores)}
    assert_matches_spread(
        study(cells, named, [metric], estimands=dict.fromkeys(named, "class")).aggregate
    )


def test_numbers_do_not_depend_on_other_estimators_or_on_the_order_of_records():
    rng, cells = (
        np.random.default_rng(4),
        [c for H in np.linspace(0.1, 0.9, 9) for c in stressed(H, 7)],
    )
    points = {name: rng.random(126) for name in "BA"}
    points["B"][:20] = NAN
    arguments = {"metrics": ["rmse", "paired_mae_ratio"], "uncertainty": {"n_bootstrap": 50}}
    alone, beside = study(cells, {"A": points["A"]}, **arguments), study(cells, points, **arguments)
    order = rng.permutation(126)
    shuffled = study(cells, {"A": points["A"][order]}, **arguments)
    shuffled.evidence.records[:] = shuffled.evidence.records.iloc[order].to_numpy()
    for other in (beside, shuffled):
        for table in ("aggregate", "uncertainty"):
            left, right = (
                getattr(case, table)
                .query("estimator_name == 'A'")
                .select_dtypes("number")
                .reset_index(drop=True)
                for case in (alone, other)
            )
            pd.testing.assert_frame_equal(left, right, rtol=1e-12, atol=0)
