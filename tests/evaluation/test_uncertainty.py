import numpy as np
import pytest
from evaluation.studies import NAN, OUTLIERS, TREND, fgn, intervals, stressed, study
from pytest import approx

from lrdbench.evaluation.resampling import percentiles


def interval(case, name="A", stratum=-1):
    table = case.uncertainty
    (row,) = table[(table.estimator_name == name) & (table.stratum == stratum)].itertuples()
    return row


@pytest.mark.filterwarnings("ignore:All-NaN")
def test_percentiles_are_numpys():
    draws = np.random.default_rng(0).random((37, 2, 3))
    draws[:9, 0, 0], draws[:, 1, 1] = NAN, NAN
    shares = np.array([0.025, 0.5, 0.9])
    np.testing.assert_allclose(percentiles(draws, shares), np.nanquantile(draws, shares, axis=0))


def test_two_values_have_a_known_bootstrap_distribution():
    # Resampled means are -0.1, 0.1 and 0.3, with chances 1/4, 1/2 and 1/4.
    settings = {"n_bootstrap": 2000, "ci_levels": [0.3, 0.9]}
    table = study([fgn(0.5, 2)], {"A": [0.4, 0.8]}, ["bias"], uncertainty=settings).uncertainty
    rows = table.query("stratum == 0")[["nominal", "value", "ci_low", "ci_high", "n"]]
    np.testing.assert_allclose(rows, [[0.3, 0.1, 0.1, 0.1, 2], [0.9, 0.1, -0.1, 0.3, 2]])


def test_global_rows_resample_the_strata_that_have_a_value():
    points = {"A": [0.6, 0.6, NAN, NAN, 1.2, 1.2]}
    row = interval(
        study([fgn(H, 2) for H in (0.5, 0.7, 0.9)], points, ["bias"], uncertainty={"enabled": True})
    )
    assert (row.value, row.ci_low, row.ci_high, row.n) == approx((0.2, 0.1, 0.3, 2))
    assert row.aggregation == "bootstrap_over_strata"


@pytest.mark.parametrize("metric", ["bias", "rmse", "paired_mae_ratio"])
def test_resampling_records_agrees_with_the_delta_method(metric):
    rng = np.random.default_rng(1)
    clean = [rng.normal(H, 0.1, 300) for H in (0.5, 0.7)]
    points = np.hstack([x + rng.normal(0, noise, 300) for x in clean for noise in (0, 0.03, 0.05)])
    cells = [cell for H in (0.5, 0.7) for cell in stressed(H, 300, (OUTLIERS, TREND))]
    settings = {"n_bootstrap": 3000, "global_resampling": "records"}
    case = study(cells, {"A": points}, [metric], uncertainty=settings)
    for stratum in (1, -1):
        row, aggregate = interval(case, stratum=stratum), case.row(metric, stratum=stratum)
        # The width from 3,000 resamples is uncertain by 1.8%.
        assert row.ci_high - row.ci_low == approx(2 * 1.96 * aggregate.mcse, rel=0.07)
        assert (row.value, row.n) == (aggregate.value, aggregate.n)


def test_paired_rmse_is_a_difference_of_rmses_on_shared_records():
    points = {"b": [0.6, 0.4, 0.9], "Z": [0.8, 0.2, NAN]}
    metrics = ["rmse", "pairwise_estimator_disagreement"]
    case = study([fgn(0.5, 3)], points, metrics, uncertainty={"paired": True})
    for stratum in (0, -1):
        row = interval(case, "Z__minus__b", stratum)
        assert (row.value, row.ci_low, row.ci_high) == approx((0.2, 0.2, 0.2))
        assert (row.estimator_a, row.estimator_b) == ("Z", "b")
    assert interval(case, "Z__minus__b", 0).n == 2
    assert set(case.uncertainty.estimator_name) == {"b", "Z", "b__vs__Z", "Z__minus__b"}


def test_pairing_removes_the_noise_that_estimators_share():
    x = np.random.default_rng(2).normal(0.5, 0.1, 20)
    settings = {"paired": True, "global_resampling": "records"}
    case = study([fgn(0.5, 20)], {"A": x + 0.01, "B": x}, ["bias"], uncertainty=settings)
    row = interval(case, "A__minus__B")
    assert (row.ci_low, row.ci_high) == approx((0.01, 0.01))
    assert interval(case).ci_high - interval(case).ci_low > 0.05


def test_which_metrics_get_which_rows():
    points = {"A": [0.4, 0.6], "B": [0.5, 0.7]}
    case = study(
        [fgn(0.5, 2)],
        points,
        ["bias", "mae", "coverage", "coverage_error"],
        columns=intervals(A=[(0, 1)] * 2),
        uncertainty={
            "metrics": ["bias", "coverage_error"],
            "paired": True,
            "paired_metrics": ["mae"],
        },
    )
    rows = case.uncertainty[["metric_name", "estimator_name", "stratum"]]
    kinds = [("bias", "A"), ("bias", "B"), ("mae", "A__minus__B")]
    expected = {(*kind, stratum) for kind in kinds for stratum in (0, -1)}
    assert set(rows.itertuples(index=False)) == expected | {("coverage_error", "A", -1)}


def test_one_replicate_gives_a_value_without_bounds():
    settings = {"global_resampling": "records"}
    table = study(
        [fgn(0.5, 1), fgn(0.7, 1)], {"A": [0.6, 0.9]}, ["bias"], uncertainty=settings
    ).uncertainty
    assert table.value.tolist() == approx([0.1, 0.2, 0.15])
    assert table[["ci_low", "ci_high"]].isna().all(axis=None)


def test_a_stratum_keeps_its_interval_when_the_grid_grows_and_changes_it_with_the_seed():
    x = np.random.default_rng(3).random(20)

    def low(cells, points, stratum, **settings):
        case = study(cells, {"A": points}, ["mae"], uncertainty={"enabled": True, **settings})
        return interval(case, stratum=stratum).ci_low

    alone = low([fgn(0.7, 10)], x[10:], 0)
    assert low([fgn(0.5, 10), fgn(0.7, 10)], x, 1) == approx(alone, rel=1e-12)
    assert low([fgn(0.7, 10)], x[10:], 0, seed=5) != approx(alone)
