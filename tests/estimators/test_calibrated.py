import numpy as np
import pytest
from scipy.stats import norm

from lrdbench import estimate, estimate_batch, simulate
from lrdbench.core.estimands import Kind
from lrdbench.estimators.configured import configure
from lrdbench.estimators.intervals.calibrated import UNEXPLAINED, calibrated, make_table
from lrdbench.estimators.intervals.calibration_table import GRID
from lrdbench.estimators.plugins import wrap
from lrdbench.estimators.registry import ESTIMATORS

Z = norm.ppf(0.975)
# A column of a table for an estimator whose error is exactly standard normal.
NORMAL = norm.ppf(np.arange(1, 8000) / 8000)[:, None]
QUICK = {"ci_method": "calibrated", "calibration_draws": 100}


def invert(table, points, **params):
    estimator = configure(ESTIMATORS["DFA"], {"ci_method": "calibrated", **params})
    return calibrated(estimator, np.array(points, dtype=float), 256, Kind.NOISE, np.sort(table, 0))


def lag_one(x, weight=1.0):
    x = x - x.mean()
    return weight * (x[1:] @ x[:-1]) / (x @ x)


@pytest.mark.parametrize("slope", [0.5, -2.0])
def test_a_linear_estimator_gets_the_normal_interval(slope):
    found = invert(3 + slope * (GRID + 0.04 * NORMAL), [3 + slope * 0.63], ci_levels=(0.95, 0.5))
    half = 0.04 * np.array([Z, norm.ppf(0.75)])
    assert found.low[0] == pytest.approx(0.63 - half, abs=1e-5)
    assert found.high[0] == pytest.approx(0.63 + half, abs=1e-5)
    assert found.columns["point_corrected"][0] == pytest.approx(0.63)
    assert not any(mask.any() for mask in found.warnings.values())


def test_an_interval_can_be_far_narrower_than_the_grid():
    found = invert(GRID + 0.001 * NORMAL, [0.55])
    assert (found.low[0, 0], found.high[0, 0]) == pytest.approx((0.548040, 0.551960), abs=1e-5)


def test_past_the_range_of_h_an_estimate_is_flagged():
    found = invert(GRID + 0.05 * NORMAL, [1.05, 1.2, -0.2])
    assert (found.low[0, 0], found.high[0, 0]) == pytest.approx((1.05 - 0.05 * Z, 1), abs=1e-5)
    assert found.warnings["point_corrected_at_end_of_range"].tolist() == [True, False, False]
    assert found.warnings[UNEXPLAINED].tolist() == [False, True, True]
    assert np.isnan(
        [found.low[1:, 0], found.high[1:, 0], found.columns["point_corrected"][1:]]
    ).all()


def test_a_pile_at_a_bound_is_explained_from_where_it_holds_the_tail():
    found = invert(np.clip(GRID + 0.06 * NORMAL, 0.12, 0.85), [0.85, 0.12])
    assert found.low[:, 0] == pytest.approx([0.85 - 0.06 * Z, 0], abs=1e-4)
    assert found.high[:, 0] == pytest.approx([1, 0.12 + 0.06 * Z], abs=1e-4)


def test_a_curve_that_turns_back_gives_the_hull_and_says_so():
    found = invert(abs(GRID - 0.5) + 0.01 * NORMAL, [0.25])
    assert (found.low[0, 0], found.high[0, 0]) == pytest.approx((0.2304, 0.7696), abs=1e-4)
    assert found.warnings["calibration_separate_ranges_of_h_explain_estimate"].all()
    assert not found.warnings[UNEXPLAINED].any()
    assert np.isnan(found.columns["point_corrected"][0])


def test_an_estimator_that_says_nothing_gets_the_whole_range():
    result = estimate(simulate("fGn", n=32, H=0.7, seed=1), lambda x: 0.5, **QUICK)
    assert (result.ci_low, result.ci_high) == (0, 1)


def test_a_level_beyond_the_draws_has_no_interval():
    result = estimate(simulate("fGn", n=64, H=0.6, seed=1), "GPH", ci_levels=(0.9, 0.999), **QUICK)
    assert list(result.intervals) == [0.9]
    assert "calibration_too_few_draws_for_level" in result.warnings
    assert UNEXPLAINED not in result.warnings


@pytest.mark.parametrize(
    ("name", "params", "family", "H"),
    [
        ("RS", {}, "fGn", 0.33),
        ("GHE", {"kind": "path"}, "fBm", 0.77),
        ("WhittleMLE", {}, "fGn", 0.74),  # a few in a hundred stop at its bound
        ("WhittleFGN", {"calibration_model": "arfima"}, "ARFIMA", 0.25),
    ],
)
def test_covers_between_grid_points_and_is_median_unbiased(name, params, family, H):
    memory = {"d": H - 0.5} if family == "ARFIMA" else {"H": H}
    x = simulate(family, n=200, seed=3, size=3000, **memory)
    fits = estimate_batch(x, name, ci_method="calibrated", calibration_draws=3000, **params)
    # Three standard errors, from 3,000 series and 3,000 draws.
    assert ((fits.ci_low <= H) & (fits.ci_high >= H)).mean() == pytest.approx(0.95, abs=0.017)
    assert (fits.point_corrected < H).mean() == pytest.approx(0.5, abs=0.039)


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

    x, table = simulate("fGn", n=40, H=0.6, seed=2), 100 * GRID.size
    assert [cost(x), cost(-x), cost(x, ci_levels=0.8)] == [table + 1, 1, 1]
    assert cost(x, weight=2.0) == cost(x[1:]) == cost(x, kind="path") == table + 1
    assert cost(x, weight=np.array([3.0])) == cost(x, weight=np.array([4.0])) == table + 1


def test_a_table_ignores_levels_and_survives_failures():
    def table(method, n, **params):
        return make_table(configure(method, {**QUICK, **params}), n, Kind.NOISE)

    plain = table(ESTIMATORS["GPH"], 64)
    assert plain.shape == (100, GRID.size)
    assert np.array_equal(plain, table(ESTIMATORS["GPH"], 64, ci_levels=0.5))
    assert np.isnan(table(ESTIMATORS["GPH"], 8)).all()

    def fussy(x):
        if x[0] > 0:
            raise RuntimeError("no")
        return lag_one(x)

    assert 0.3 < np.isnan(table(wrap(fussy, "fussy"), 200)).mean() < 0.7
    x = simulate("fGn", n=200, H=0.7, seed=1)
    result = estimate(-np.sign(x[0]) * x, fussy, ci_levels=0.8, **QUICK)
    assert "calibration_draws_discarded" in result.warnings
    assert 0.5 < result.intervals[0.8][0] < result.intervals[0.8][1] < 0.9
