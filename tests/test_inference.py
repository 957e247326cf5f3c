"""`trend_test` and `mean_interval`, against theory."""

import numpy as np
import pandas as pd
import pytest
import scipy

from lrdbench import InputError, mean_interval, simulate, trend_test
from lrdbench.diagnosis.inference_error import _expectations
from lrdbench.diagnosis.inference_models import families
from lrdbench.numerics.gaussian import arfima_autocovariance

NOISE = simulate("fGn", n=600, H=0.7, seed=1)


def half_width(result):
    return (result.ci_high - result.ci_low) / 2


@pytest.mark.parametrize("params", [{"d": 0}, {"d": 0.3}, {"d": 0, "phi": 0.7}])
def test_intervals_cover_and_say_how_much_was_learnt(params):
    series = 5 + simulate("ARFIMA", n=500, size=300, seed=2, **params)
    means = [mean_interval(x) for x in series]
    trends = [trend_test(x + 0.01 * np.arange(500)) for x in series]
    # 95%, give or take three standard errors.
    assert 0.912 <= np.mean([r.ci_low < 5 < r.ci_high for r in means]) <= 0.988
    assert 0.912 <= np.mean([r.ci_low < 0.01 < r.ci_high for r in trends]) <= 0.988
    gamma = (
        arfima_autocovariance(params["d"], 500)
        if params["d"]
        else params.get("phi", 0) ** np.arange(500)
    )
    effective_n = gamma[0] / scipy.linalg.toeplitz(gamma).mean()
    assert np.median([r.effective_n for r in means]) == pytest.approx(effective_n, rel=0.3)


def test_variances_are_exact_with_gaps():
    counts = np.ones(90, dtype=np.int64)
    counts[[3, 40, 41, 42, 77]] = 0
    times = np.flatnonzero(counts)
    design = np.column_stack([np.ones(times.size), times])
    found = _expectations(1, counts.tobytes(), design.tobytes(), 1).variance
    weights, lags = np.linalg.pinv(design)[1], np.abs(times[:, None] - times)
    table = np.vstack([family.autocovariance for family in families(1)])[::50]
    np.testing.assert_allclose(found[::50], table[:, lags] @ weights @ weights, rtol=1e-6)


def test_block_means_of_an_autoregression():
    single, blocks = families(1)[0].autocovariance, families(4)[0].autocovariance
    for row in (0, 40, 80):
        sums = scipy.linalg.toeplitz(single[row, :20]).reshape(5, 4, 5, 4).sum(axis=(1, 3))
        np.testing.assert_allclose(blocks[row, :5], sums[0], rtol=1e-9, atol=1e-12)


def test_block_means_of_a_random_walk():
    steps = np.arange(20)
    means = np.minimum(steps[:, None], steps).reshape(5, 4, 5, 4).mean(axis=(1, 3))
    model, differences = (
        scipy.linalg.toeplitz(families(4)[1].autocovariance[0, :5]),
        np.diff(np.eye(5)),
    )
    np.testing.assert_allclose(
        2 * differences.T @ model @ differences, differences.T @ means @ differences, atol=1e-12
    )


def test_the_slope_is_least_squares_and_the_p_value_matches_the_interval():
    x = NOISE + 0.001 * np.arange(600)
    found = trend_test(x)
    assert found.slope == pytest.approx(scipy.stats.linregress(np.arange(600), x).slope)
    assert trend_test(x, level=1 - found.pvalue).ci_low == pytest.approx(0, abs=1e-9)
    scaled = trend_test(1e-9 * x + 1e-3)
    assert (scaled.ci_low, scaled.pvalue) == pytest.approx(
        (1e-9 * found.ci_low, found.pvalue), rel=1e-5
    )
    assert mean_interval(x).mean == pytest.approx(x.mean())


def test_long_white_noise_gets_the_textbook_interval():
    x = np.random.default_rng(3).normal(size=200_000)
    assert half_width(mean_interval(x)) == pytest.approx(1.96 / x.size**0.5, rel=0.2)
    assert half_width(trend_test(x)) == pytest.approx(1.96 * (12 / x.size**3) ** 0.5, rel=0.2)


def test_a_random_walk_has_no_trend_and_its_mean_is_doubted():
    walks = simulate("fBm", n=500, H=0.5, size=100, seed=4)
    assert np.mean([trend_test(x).pvalue < 0.05 for x in walks]) <= 0.15
    means = [mean_interval(x) for x in walks]
    assert np.mean([bool(found.warnings) for found in means]) >= 0.9
    found = mean_interval(walks[0].cumsum())
    assert (found.ci_low, found.ci_high) == (-np.inf, np.inf)
    assert found.warnings[0].startswith("no_stationary_mean")


@pytest.mark.parametrize(
    ("index", "unit", "samples"),
    [
        (pd.RangeIndex(600), "sample", 1),
        (pd.Index(1400 + np.arange(600) / 4, name="year"), "year", 4),
        (pd.date_range("1950", periods=600, freq="MS"), "year", 12),
        (pd.period_range("1950", periods=600, freq="M"), "year", 12),
        (pd.date_range("2020", periods=600, tz="Europe/Paris"), "year", 365.2425),
        (pd.Index(pd.date_range("2020", periods=600).date), "year", 365.2425),
        (pd.timedelta_range(0, periods=600, freq="10ms"), "second", 100),
    ],
)
def test_the_index_gives_the_unit_and_absent_rows_are_gaps(index, unit, samples):
    x = NOISE + 0.01 * np.arange(600)
    x[200:320] = np.nan
    plain, timed = (
        trend_test(x),
        trend_test(pd.Series(x, index).dropna()[::-1] if unit != "sample" else pd.Series(x, index)),
    )
    assert plain.ci_low < 0.01 < plain.ci_high
    assert timed.unit == unit
    assert (timed.slope, timed.ci_high) == pytest.approx(
        (samples * plain.slope, samples * plain.ci_high), rel=1e-3
    )


def test_cycles_neither_tilt_the_trend_nor_pass_for_memory():
    days = pd.date_range("2000", periods=2400)
    noise, t = simulate("fGn", n=2400, H=0.7, seed=5), np.arange(2400)
    for period, index, unit in ((365.2425, days, 365.2425), (37.3, None, 1)):
        clean = trend_test(pd.Series(noise, index))
        found = trend_test(pd.Series(noise + 10 * np.sin(2 * np.pi * t / period), index))
        assert found.periods == pytest.approx([period / unit], rel=1e-3)
        assert found.slope == pytest.approx(clean.slope, abs=0.15 * half_width(clean))
        assert half_width(found) == pytest.approx(half_width(clean), rel=0.1)


def test_weekends_make_no_cycle_and_do_not_move_the_mean():
    days = pd.bdate_range("2000", periods=1500)
    for walk in simulate("fBm", n=1500, H=0.5, size=5, seed=6):
        assert all(period > 0.1 for period in trend_test(pd.Series(walk, days)).periods)
    mondays = pd.Series(
        np.random.default_rng(7).normal(size=1500) + 5 * (days.day_of_week == 0), days
    )
    found = mean_interval(mondays)
    assert found.mean == pytest.approx(mondays.mean(), abs=0.01)
    assert half_width(found) == pytest.approx(1.96 / 1500**0.5, rel=0.3)


@pytest.mark.parametrize("function", [trend_test, mean_interval])
@pytest.mark.parametrize(
    ("x", "message"),
    [
        (NOISE[:19], "at least 20 values"),
        (pd.Series([], dtype=float), "at least 20 values"),
        (np.full(50, 0.1), "constant"),
        (np.append(NOISE, np.inf), "infinite"),
        (pd.Series(NOISE, np.arange(600) // 2), "repeats a time"),
        (pd.Series(NOISE, map(str, range(600))), "neither dates nor numbers"),
        (pd.Series(NOISE, np.append(np.arange(599), 10**9)), "nearly all gaps"),
        (NOISE.reshape(2, -1), "one series"),
    ],
)
def test_bad_input_is_refused_with_its_cause(function, x, message):
    with pytest.raises(InputError, match=message):
        function(x)


def test_an_exact_line_and_a_percentage_are_refused():
    with pytest.raises(InputError, match="exact line"):
        trend_test(np.arange(100))
    with pytest.raises(InputError, match=r"such as 0\.95"):
        trend_test(NOISE, level=95)
