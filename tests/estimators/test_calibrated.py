"""The default interval of a user's own series, and the simulation behind it."""

import numpy as np
import pytest
from scipy.signal import lfilter
from scipy.stats import norm

from lrdbench import Estimate, estimate, estimate_batch, simulate
from lrdbench.core.estimands import Kind
from lrdbench.estimators.configured import configure
from lrdbench.estimators.intervals.calibrated import calibrated
from lrdbench.estimators.intervals.calibration_table import GRID, CalibrationTable
from lrdbench.estimators.intervals.points import PointEstimates
from lrdbench.estimators.plugins import wrap
from lrdbench.estimators.registry import ESTIMATORS

Z = norm.ppf(0.975)
# A column of a table for an estimator whose error is exactly standard normal.
NORMAL = norm.ppf(np.arange(1, 8000) / 8000)[:, None]
QUICK = {"ci_method": "calibrated", "calibration_draws": 100}
ALPHA1 = {"min_scale": 4, "max_scale": 16, "every_scale": True}


def invert(estimates, points, **params):
    """``estimates`` has a column for each H of the grid."""
    points = np.array(points, dtype=float)
    return calibrated(
        PointEstimates(
            estimator=configure(ESTIMATORS["DFA"], params),
            x=np.zeros((points.size, 256)),
            kind=Kind.NOISE,
            seeds=[],
            point=points,
            **dict.fromkeys(["stderr", "low", "high"]),
            table=np.sort(estimates - GRID, axis=0),
        )
    )


def covered(fits, truth):
    assert fits["point"].between(fits["ci_low"], fits["ci_high"]).all()
    return ((fits["ci_low"] <= truth) & (fits["ci_high"] >= truth)).mean()


def lag_one(x, weight=1.0):
    x = x - x.mean()
    return weight * (x[1:] @ x[:-1]) / (x @ x)


def test_a_slightly_biased_estimator_gets_the_normal_interval_about_the_corrected_point():
    found = invert(GRID + 0.01 + 0.04 * NORMAL, [0.64], ci_levels=(0.95, 0.5))
    half = 0.04 * np.array([Z, norm.ppf(0.75)])
    assert found.low[0] == pytest.approx(0.63 - half, abs=1e-4)
    assert found.high[0] == pytest.approx(0.63 + half, abs=1e-4)
    assert found.columns["point_corrected"][0] == pytest.approx(0.63)


def test_a_very_biased_estimator_gets_a_one_sided_interval_that_reaches_its_estimate():
    found = invert(GRID + 0.2 + 0.02 * NORMAL, [0.72])
    expected = 0.52 - 0.02 * norm.ppf(0.95), 0.72
    assert (found.low[0, 0], found.high[0, 0]) == pytest.approx(expected, abs=1e-4)


def test_an_interval_can_be_far_narrower_than_the_grid():
    found = invert(GRID + 0.001 * NORMAL, [0.55])
    assert (found.low[0, 0], found.high[0, 0]) == pytest.approx((0.548040, 0.551960), abs=1e-5)


def test_an_estimator_that_says_nothing_gets_the_whole_range():
    result = estimate(simulate("fGn", n=32, H=0.7, seed=1), lambda x: 0.5, **QUICK)
    assert (result.ci_low, result.ci_high) == pytest.approx((0, 1), abs=0.011)


def test_an_extreme_level_gets_the_draws_that_it_needs():
    result = estimate(simulate("fGn", n=64, H=0.6, seed=1), "GPH", ci_levels=(0.9, 0.999), **QUICK)
    assert result.intervals[0.999][0] < result.intervals[0.9][0] < result.point


@pytest.mark.parametrize(
    ("name", "params", "family", "H"),
    [
        ("RS", {}, "fGn", 0.33),
        ("GHE", {"kind": "path"}, "fBm", 0.77),
        ("WhittleMLE", {}, "fGn", 0.74),  # a few in a hundred stop at its bound
        ("WhittleFGN", {"calibration_model": "arfima"}, "ARFIMA", 0.25),
        ("WhittleARFIMA", {}, "ARFIMA", 0.2),
        ("Variance", {}, "fGn", 0.87),
        ("HouPerron", {}, "fGn", 0.23),
    ],
)
def test_the_default_covers_between_grid_points_and_is_median_unbiased(name, params, family, H):
    memory = {"d": H - 0.5} if family == "ARFIMA" else {"H": H}
    fits = estimate_batch(simulate(family, n=200, seed=3, size=2000, **memory), name, **params)
    assert 0.92 < covered(fits, H) < 0.98
    # Three standard errors, from 2,000 series and 1,600 draws.
    assert (fits.point_corrected < H).mean() == pytest.approx(0.5, abs=0.05)


@pytest.mark.parametrize(("n", "phi"), [(300, 0.0), (3000, 0.0), (3000, 0.7)])
def test_a_slope_over_named_scales_gets_the_sampling_interval_of_that_slope(n, phi):
    x = lfilter([1], [1, -phi], simulate("fGn", n=n, H=0.5, seed=4, size=1000))
    fits = estimate_batch(x, "DFA", **ALPHA1)
    assert fits["point"].mean() > 0.56  # well above H, even for white noise
    assert 0.92 < covered(fits, fits["point"].mean()) < 0.98
    assert "slope over these scales" in fits["ci_basis"][0]


def test_the_estimator_for_noisy_series_covers_under_noise():
    signal, noise = (simulate("fGn", n=512, H=H, seed=int(10 * H), size=200) for H in (0.9, 0.5))
    assert covered(estimate_batch(signal + noise, "LocalWhittleNoise"), 0.9) > 0.92


def test_the_method_and_its_assumption_are_said():
    x = simulate("fGn", n=1024, H=0.7, seed=5)
    for name, params, words in (
        ("DFA", {}, "calibrated by simulation, assuming fGn"),
        ("WhittleARFIMA", {"p": 1}, "standard error, assuming ARFIMA(1,d,0)"),
        ("ExactMLE", {"model": "arfima"}, "assuming ARFIMA(0,d,0)"),
        ("BayesHK", {}, "own, assuming fGn"),
        ("DFA", {"n_bootstrap": 20}, "block bootstrap"),
        ("DFA", {"bootstrap_block_len": 50}, "block bootstrap"),
    ):
        found = estimate(x, name, **params)
        assert words in found.ci_basis and words in str(found)
    assert estimate(x, "DFA", n_bootstrap=0).ci_basis is None


def test_a_functions_own_error_is_its_default_interval():
    x = simulate("fGn", n=64, H=0.7, seed=5)
    own = estimate(x, lambda x: Estimate(0.7, stderr=0.1, ci=(0.65, 0.8)))
    normal = estimate(x, lambda x: Estimate(0.7, stderr=0.01))
    assert (own.ci_low, own.ci_high) == (0.65, 0.8)
    assert (normal.ci_low, normal.ci_high) == pytest.approx((0.7 - 0.01 * Z, 0.7 + 0.01 * Z))
    asked = estimate(x, lambda x: Estimate(lag_one(x), stderr=0.01), n_bootstrap=20)
    assert "bootstrap" in asked.ci_basis


def test_a_series_gets_the_same_interval_alone_and_among_others():
    x = np.vstack([simulate("fGn", n=150, H=H, seed=6, size=2) for H in (0.1, 0.5, 0.95)])
    alone = estimate(x[2], "DMA")
    assert estimate_batch(x, "DMA").loc[2, ["ci_low", "ci_high"]].tolist() == [
        alone.ci_low,
        alone.ci_high,
    ]


def test_results_are_on_the_scale_asked_for():
    x = simulate("fGn", n=128, H=0.6, seed=2)
    hurst, beta = (estimate(x, "GPH", estimand=scale, **QUICK) for scale in ("H", "beta"))
    for field in ("ci_low", "ci_high", "point_corrected"):
        assert getattr(beta, field) == pytest.approx(2 * getattr(hurst, field) - 1)


def test_a_table_is_made_once_for_each_function_parameters_and_length():
    calls = []

    def counted(x, weight=1.0):
        calls.append(1)
        return lag_one(x, weight)

    def cost(series, **params):
        calls.clear()
        estimate(series, counted, **QUICK, **params)
        return len(calls)

    x = simulate("fGn", n=40, H=0.6, seed=2)
    assert 200 < cost(x) < 100 * GRID.size
    assert [cost(x), cost(-x), cost(x, ci_levels=0.8)] == [1, 1, 1]
    assert min(cost(x, weight=2.0), cost(x[1:]), cost(x, kind="path")) > 200
    assert min(cost(x, weight=np.array([3.0])), cost(x, weight=np.array([4.0]))) > 200


def test_a_table_ignores_levels_and_survives_failures():
    def table(method, n, **params):
        return CalibrationTable(configure(method, {**QUICK, **params}), n, Kind.NOISE).whole()

    plain = table(ESTIMATORS["GPH"], 64)
    assert plain.shape == (100, GRID.size)
    assert np.array_equal(plain, table(ESTIMATORS["GPH"], 64, ci_levels=0.5))
    assert np.isnan(table(ESTIMATORS["GPH"], 8)).all()

    def fussy(x):
        if x[0] > 0:
            raise RuntimeError("no")
        return lag_one(x)

    assert 0.3 < np.isnan(table(wrap(fussy, "fussy"), 200)[:, 5]).mean() < 0.7
    x = simulate("fGn", n=200, H=0.7, seed=1)
    result = estimate(-np.sign(x[0]) * x, fussy, ci_levels=0.8, **QUICK)
    assert "calibration_draws_discarded" in result.warnings
    assert result.intervals[0.8][0] < 0.7 < result.intervals[0.8][1] < 0.9
