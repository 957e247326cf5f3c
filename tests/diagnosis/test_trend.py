"""`trend_test` and `mean_interval`, against theory."""

import numpy as np
import pandas as pd
import pytest
import scipy

from lrdbench import InputError, mean_interval, simulate, trend_test
from lrdbench.numerics.gaussian import arfima_autocovariance

NOISE = simulate("fGn", n=600, H=0.7, seed=1)


def half_width(result):
    return (result.ci_high - result.ci_low) / 2


@pytest.mark.parametrize("params", [{"d": 0}, {"d": 0.3}, {"d": 0, "phi": 0.7}])
def test_intervals_cover_and_say_how_much_was_learnt(params):
    series = 5 + simulate("ARFIMA", n=500, size=60, seed=2, **params)
    means = [mean_interval(x) for x in series]
    trends = [trend_test(x + 0.01 * np.arange(500)) for x in series]
    # 95%, less three standard errors.
    assert np.mean([r.ci_low < 5 < r.ci_high for r in means]) >= 0.865
    assert np.mean([r.ci_low < 0.01 < r.ci_high for r in trends]) >= 0.865
    gamma = (
        arfima_autocovariance(params["d"], 500)
        if params["d"]
        else params.get("phi", 0) ** np.arange(500)
    )
    effective_n = gamma[0] / scipy.linalg.toeplitz(gamma).mean()
    assert np.median([r.effective_n for r in means]) == pytest.approx(effective_n, rel=0.3)


def test_a_step_is_no_trend_whether_found_or_given():
    t = np.arange(600)
    series = simulate("fGn", n=600, H=0.6, size=12, seed=8) + 2.5 * (t >= 350)
    for known in ({}, {"offsets": [350]}):
        found = [trend_test(x, **known) for x in series]
        assert sum(each.ci_low < 0 < each.ci_high for each in found) >= 10
        assert np.median(list(map(half_width, found))) < 2.5 / 600 / 2
    assert "shifts_fitted: " in trend_test(series[0]).warnings[0]
    assert "level_changes" in mean_interval(series[0]).warnings[0]


def test_a_step_that_may_be_a_trend_is_called_so():
    series = simulate("fGn", n=600, H=0.5, size=20, seed=9) + 0.6 * (np.arange(600) >= 300)
    assert sum("step_or_trend" in " ".join(trend_test(x).warnings) for x in series) >= 5


def test_a_covariate_takes_its_part():
    driver = pd.Series(np.random.default_rng(9).normal(size=600).cumsum())
    x = pd.Series(NOISE) + 0.5 * driver
    found, clean = trend_test(x, covariates=driver[::-1]), trend_test(NOISE)
    assert found.slope == pytest.approx(clean.slope, abs=half_width(clean))
    assert half_width(found) < half_width(trend_test(x)) / 3
    with pytest.raises(InputError, match="time itself"):
        trend_test(x, covariates=np.arange(600))
    with pytest.raises(InputError, match="a row for each of the 600"):
        trend_test(NOISE, covariates=np.ones(5))


def test_large_integers_keep_their_digits():
    counts = np.rint(30 * NOISE).astype(np.int64)
    found, small = trend_test(counts + 2**62), trend_test(counts)
    assert (found.slope, found.ci_high) == pytest.approx((small.slope, small.ci_high), rel=1e-3)
    mean = mean_interval(counts + 2**62)
    assert mean.ci_low < 2**62 < mean.ci_high < 2**62 + 4096


@pytest.mark.parametrize("function", [trend_test, mean_interval])
def test_a_missing_code_is_a_gap(function):
    lost = np.arange(600) // 20 == 9
    coded, gapped = (function(np.where(lost, code, NOISE)) for code in (-9999, np.nan))
    assert (coded.ci_low, coded.ci_high) == (gapped.ci_low, gapped.ci_high)
    assert coded.warnings[0].startswith("missing_code: Taken as missing: -9999")
    kept = function(np.where(lost, -9999, NOISE), na_values=[])
    assert "missing_code" not in " ".join(kept.warnings)


def test_a_stations_velocity_agrees_with_hector(reference):
    """Hector's fit, in the vignette of the R package gmwmx, gives 3.087 mm a year."""
    if not (path := reference.parent / "real/gnss_dobs_north.csv").exists():
        pytest.skip("the real series are absent")
    x = pd.read_csv(path, index_col=0, parse_dates=True)["value"]
    found = trend_test(x, offsets=["2010-03-30", "2018-06-19T18:30"], periods=["1y", "0.5y"])
    assert (found.slope, half_width(found) / 1.96) == pytest.approx((3.087, 0.11), abs=0.03)


def test_the_slope_is_near_least_squares_and_the_p_value_matches_the_interval():
    x = NOISE + 0.001 * np.arange(600)
    found = trend_test(x)
    assert found.slope == pytest.approx(
        scipy.stats.linregress(np.arange(600), x).slope, abs=0.2 * half_width(found)
    )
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
    walks = simulate("fBm", n=500, H=0.5, size=30, seed=4)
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
    white = np.random.default_rng(7).normal(size=1500)
    mondays = pd.Series(white + 5 * (days.day_of_week == 0), days)
    found = mean_interval(mondays)
    assert found.mean == pytest.approx(mondays.mean(), abs=0.01)
    assert half_width(found) == pytest.approx(half_width(mean_interval(white)), rel=0.1)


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
