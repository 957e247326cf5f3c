"""The hypothesis tests against other people's software, published tables and their own nulls."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.signal import lfilter

from lrdbench import InputError, estimate_batch, multifractal, qu_test, run_test, simulate
from lrdbench.estimators.kernels.bridge_laws import range_tails, square_tail, variance_tail
from lrdbench.estimators.kernels.haslett_raftery import PERSISTENT, arma_part_by_aic

SHORT_MEMORY = ["Lo", "KPSS", "VS", "LobatoRobinson"]
NAMES = {"lo_modified_rs": "Lo", "kpss": "KPSS", "vs_test": "VS"}
TRANSFORMS = {
    "": lambda x: x,
    "log_return": lambda x: np.diff(np.log(x)),
    "abs_log_return": lambda x: abs(np.diff(np.log(x))),
}


def series(reference, name):
    file, _, transform = name.partition(":")
    column = pd.read_csv(reference / "data" / f"{file}.csv").iloc[:, 1].to_numpy(float)
    return TRANSFORMS[transform](column)


def cases(reference, method):
    values = pd.read_csv(reference / "more_values.csv", keep_default_na=False)
    rows = values[values["method"] == method]
    assert len(rows) >= 12
    for row in rows.itertuples():
        settings = dict(part.partition("=")[::2] for part in row.settings.split("; "))
        yield row, series(reference, row.series), settings


@pytest.mark.parametrize("method", NAMES)
def test_tests_of_partial_sums_match(reference, method):
    for row, x, settings in cases(reference, method):
        lags, rule = int(settings.pop("lags")), settings.pop("rule", None)
        result = run_test(x, NAMES[method], lags=rule or lags, **settings)
        found = result.pvalue if row.quantity.startswith("p") else result.statistic
        assert (found, result.diagnostics["lags"]) == approx((float(row.value), lags), abs=1e-8)


def test_lobato_robinson_matches(reference):
    for row, x, settings in cases(reference, "lobato_robinson"):
        t = run_test(x, "LobatoRobinson", m=int(settings["m"])).statistic
        assert t == approx(float(row.value), abs=1e-6)


def test_qu_matches_the_authors_scripts(reference):
    for row, x, settings in cases(reference, "qu_test"):
        prewhiten = settings["prewhitening"] != "no"
        if prewhiten and "log_return" in row.series:
            continue  # see the next test
        result = run_test(
            x, "Qu", epsilon=float(settings.get("epsilon", 0.02)), prewhiten=prewhiten
        )
        found = result.statistic if row.quantity == "W" else result.diagnostics["d"]
        assert found == approx(float(row.value), abs=0.02 if prewhiten else 1e-3)
        assert result.diagnostics["m"] == int(settings["m"])


@pytest.mark.parametrize(
    ("transform", "expected"),
    [("abs_log_return", [0.38286, 0.63247]), ("log_return", [0.60658, 0.64935])],
)
def test_prewhitening_matches_fracdiff_where_that_converges(reference, transform, expected):
    """R's fracdiff 1.5-2 gives these ARMA(1,1) coefficients for the returns in per cent.

    On the returns as fractions it stops early, with an AIC that is worse by 30 and by 7. The
    prewhitened reference rows of Qu's test for these two series come from those fits.
    """
    x = series(reference, f"jpy_usd_daily:{transform}")
    assert arma_part_by_aic((x - x.mean())[None], PERSISTENT)[0] == approx(expected, abs=0.005)


def test_limit_laws_give_the_published_critical_values():
    """Lo (1991), table II; Kwiatkowski et al. (1992), table 1, which was simulated."""
    fractiles = {0.005: 0.721, 0.025: 0.809, 0.5: 1.223, 0.95: 1.747, 0.975: 1.862, 0.995: 2.098}
    lower, upper = range_tails(np.array([*fractiles.values()]))
    assert lower == approx([*fractiles], abs=1.5e-3)
    assert lower + upper == approx(1)
    levels = [0.1, 0.05, 0.025, 0.01]
    level = square_tail(np.array([0.347, 0.463, 0.574, 0.739]), detrended=False)
    trend = square_tail(np.array([0.119, 0.146, 0.176, 0.216]), detrended=True)
    assert [*level, *trend] == approx(levels * 2, rel=0.06)


@pytest.mark.parametrize(
    ("tail", "mean"),
    [
        (lambda x: square_tail(x, detrended=False), 1 / 6),
        (lambda x: square_tail(x, detrended=True), 1 / 15),
        (variance_tail, 1 / 12),
        (lambda v: range_tails(v)[1], np.sqrt(np.pi / 2)),
    ],
)
def test_limit_laws_have_their_known_means(tail, mean):
    assert tail(np.arange(0.0005, 5, 0.001)).sum() * 0.001 == approx(mean, abs=1e-6)


@pytest.mark.parametrize("name", [*SHORT_MEMORY, "Qu"])
def test_size_is_near_alpha_and_power_is_high(name):
    """With 1,000 series the error of a size is 0.007. Qu's test is known to be conservative."""
    noise = np.random.default_rng(0).normal(size=(1000, 2048))
    if name == "Qu":
        null = simulate("fGn", n=2048, H=0.8, seed=1, size=1000)
        alternative = noise[:100] + (np.arange(2048) > 700)
    else:
        null, alternative = noise, simulate("fGn", n=2048, H=0.85, seed=1, size=100)
    size, power = ((estimate_batch(x, name)["point"] <= 0.05).mean() for x in (null, alternative))
    assert 0.02 <= size <= 0.075
    assert power > 0.5


def test_prewhitening_restores_the_size_under_an_autoregression():
    x = lfilter([1], [1, -0.75], np.random.default_rng(2).normal(size=(100, 2048)))
    plain, whitened = (estimate_batch(x, "Qu", prewhiten=p)["point"] <= 0.05 for p in (False, True))
    assert plain.mean() > 0.25
    assert whitened.mean() < 0.1


@pytest.mark.parametrize("null", [{"family": "fGn", "H": 0.3}, {"family": "ARFIMA", "d": -0.3}])
def test_prewhitening_keeps_the_size_under_antipersistence(null):
    x = simulate(n=2048, seed=1, size=150, **null)
    assert (estimate_batch(x, "Qu", prewhiten=True)["point"] <= 0.05).mean() < 0.08


@pytest.mark.parametrize("d", [-0.3, 0.3, 0.7, 1, 1.3])
def test_a_test_of_any_d_has_its_size_and_power(d):
    whole = round(d)
    x = simulate("ARFIMA", n=1024, d=d - whole, seed=1, size=500)
    x = x.cumsum(axis=1) if whole else x
    size, power = (
        (estimate_batch(x, "LobatoRobinson", d=null)["point"] <= 0.05).mean()
        for null in (d, d + 0.4)
    )
    assert 0.015 <= size <= 0.075 and power > 0.9
    assert run_test(x[0], "LobatoRobinson", d=d).null_hypothesis == f"d={d}"


def test_a_missing_code_is_a_gap_unless_declined():
    x = simulate("fGn", n=2048, H=0.8, seed=1)
    coded = np.where(np.arange(x.size) % 100 == 50, -9999, x)
    for test in (partial(run_test, name="KPSS"), partial(multifractal, surrogates=19)):
        found = test(coded)
        assert "missing_code" in found.warnings
        assert found.pvalue == approx(test(x).pvalue, abs=0.2)
        assert "missing_code" not in test(coded, na_values=[]).warnings
    with pytest.warns(UserWarning, match="-9999"):
        assert qu_test(coded).d == approx(0.3, abs=0.08)
    assert qu_test(coded, na_values=[]).d < 0


def test_only_two_sided_tests_see_antipersistence():
    x = simulate("fGn", n=4096, H=0.1, seed=3)
    for name in ("Lo", "LobatoRobinson"):
        assert run_test(x, name).pvalue < 0.01
        assert run_test(x, name, alternative="long_memory").pvalue > 0.99


@pytest.mark.parametrize("name", [*SHORT_MEMORY, "Qu"])
def test_level_and_scale_change_nothing(name):
    x, params = simulate("fGn", n=600, H=0.7, seed=4), {"prewhiten": True} if name == "Qu" else {}
    expected = run_test(x, name, **params).statistic
    for changed in (1e-90 * x, 1e90 * x, 1e6 - x):
        assert run_test(changed, name, **params).statistic == approx(expected, rel=1e-5)


@pytest.mark.parametrize(
    ("x", "name", "params", "message"),
    [
        (np.arange(99.0), "DFA", {}, "unknown test 'DFA'"),
        (np.arange(99.0), "KPSS", {"trend": "linear"}, "KPSS: "),
        (np.ones(99), "Lo", {}, "constant"),
        (np.sin(np.arange(50.0)), "VS", {"lags": 50}, "51"),
        (np.sin(np.arange(50.0)), "VS", {"lags": -1}, "lags"),
    ],
)
def test_what_cannot_be_tested_is_refused(x, name, params, message):
    with pytest.raises(InputError, match=message):
        run_test(x, name, **params)
