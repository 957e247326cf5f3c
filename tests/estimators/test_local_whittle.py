import numpy as np
import pytest
from scipy import optimize, special

from lrdbench import InputError, estimate, estimate_batch, qu_test, simulate
from lrdbench.estimators.hypotheses.qu import _limit_draws
from lrdbench.estimators.registry import AT_BOUND


def fit(x, name, **params):
    return estimate(x, name, n_bootstrap=0, estimand="d", **params)


def fit_all(x, name, **params):
    return estimate_batch(x, name, n_bootstrap=0, estimand="d", **params)


def integrated(d, n, seed, **size):
    return simulate("NonstationaryARFIMA", n=n, d=d, seed=seed, **size)


def with_shifts(x, expected, seed):
    rng = np.random.default_rng(seed)
    jumps = (rng.random(x.shape) < expected / x.shape[-1]) * rng.standard_normal(x.shape)
    return x + jumps.cumsum(axis=-1)


def exact_contrast(x, d, m):
    lags = np.arange(x.size)
    differenced = np.convolve(x, special.binom(d, lags) * (-1) ** lags)[: x.size]
    power = abs(np.fft.fft(differenced)[1 : m + 1]) ** 2
    return np.log(power.mean()) - 2 * d * np.log(2 * np.pi * lags[1 : m + 1] / x.size).mean()


def global_minimum(function):
    grid = np.linspace(-0.99, 2.19, 100)
    best = grid[np.argmin([function(d) for d in grid])]
    bounds = best - 0.04, best + 0.04
    return optimize.minimize_scalar(function, bounds=bounds, options={"xatol": 1e-8}).x


@pytest.mark.parametrize("d", [-0.7, 0.2, 0.9, 1.8])
def test_elw_minimises_its_contrast(d):
    x = integrated(d, 150, seed=1)
    expected = global_minimum(lambda at: exact_contrast(x, at, 30))
    assert fit(x, "ExactLocalWhittle", m=30, mean="none").point == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("d", [0.1, 0.5, 0.6, 0.7, 1.4])
def test_two_step_elw_minimises_its_contrast_with_the_blended_mean(d):
    x = 10 + integrated(d, 300, seed=2)

    def contrast(at):
        weight = 1 if at <= 0.5 else 0 if at >= 0.75 else (1 + np.cos(4 * np.pi * at)) / 2
        return exact_contrast(x - weight * x.mean() - (1 - weight) * x[0], at, 60)

    assert fit(x, "TwoStepELW", m=60).point == pytest.approx(global_minimum(contrast), abs=1e-4)


@pytest.mark.parametrize(
    ("name", "params", "d", "bias", "sd"),
    [
        ("ExactLocalWhittle", {"mean": "none"}, 1.3, -0.0014, 0.0781),
        ("LocalWhittle", {}, 1.3, -0.2108, 0.0982),
        ("LocalWhittle", {}, -0.7, 0.0353, 0.0885),
    ],
)
def test_table_1_of_shimotsu_and_phillips(name, params, d, bias, sd):
    error = fit_all(integrated(d, 500, seed=3, size=1500), name, m=56, **params).point - d
    assert (error.mean(), error.std()) == pytest.approx((bias, sd), abs=3 * sd / 1500**0.5)


def test_the_taper_removes_a_trend_and_its_standard_error_holds():
    x = integrated(1.2, 1024, seed=4, size=1500)
    plain, trended = (
        fit_all(x + slope * np.arange(1024), "LocalWhittle", taper="hc") for slope in (0, 5)
    )
    assert trended.point.to_numpy() == pytest.approx(plain.point.to_numpy(), abs=1e-9)
    assert plain.point.mean() == pytest.approx(1.2, abs=0.02)
    assert plain.point.std() == pytest.approx(plain.stderr[0], rel=0.06)


@pytest.mark.parametrize("name", ["ExactLocalWhittle", "TwoStepELW", "HouPerron", "LocalWhittle"])
def test_an_estimate_at_a_bound_warns(name):
    t = np.arange(512)
    rising_spectrum = sum(j**3 * np.cos(2 * np.pi * j * (t - 255) / 512 + j) for j in range(1, 150))
    result = fit(rising_spectrum * np.hanning(512), name)
    assert AT_BOUND in result.warnings
    assert result.point == (-0.99 if name == "HouPerron" else -1)


@pytest.mark.parametrize("seed", range(6))
def test_hou_perron_minimises_its_contrast(seed):
    x = with_shifts(simulate("ARFIMA", n=512, d=0.2, seed=seed), 2 * seed, seed)
    frequencies = 2 * np.pi * np.arange(1, 148) / 512
    power = abs(np.fft.fft(x)[1:148]) ** 2

    def contrast(at):
        shape = frequencies ** (-2 * at[0]) + at[1] ** 2 / frequencies**2 / 512
        return np.log(np.mean(power / shape)) + np.mean(np.log(shape))

    searches = (
        optimize.minimize(contrast, [0, root], jac="3-point", tol=1e-10) for root in (0.1, 3)
    )
    d, root = min(searches, key=lambda search: search.fun).x
    result = fit(x, "HouPerron")
    assert (result.point, result.diagnostics["theta"]) == pytest.approx((d, root**2), abs=1e-4)


def test_hou_perron_withstands_shifts_that_fool_local_whittle():
    x = with_shifts(simulate("fGn", n=1024, H=0.5, seed=5, size=600), 10, seed=6)
    fits = fit_all(x, "HouPerron")
    assert abs(fits.point.mean()) < 0.02 < 0.3 < fit_all(x, "LocalWhittle", m=256).point.mean()
    assert (abs(fits.point) < 1.96 * fits.stderr).mean() == pytest.approx(0.95, abs=0.03)


def test_hou_perron_warns_when_there_is_nothing_but_shifts():
    assert "memory_not_identified" in fit(np.arange(1024) > 400, "HouPerron", kind="noise").warnings
    assert fit(simulate("fGn", n=1024, H=0.7, seed=1), "HouPerron").warnings == ()


@pytest.mark.parametrize(
    ("epsilon", "critical"), [(0.02, [1.118, 1.252, 1.517]), (0.05, [1.022, 1.155, 1.426])]
)
def test_qu_limit_has_the_published_critical_values(epsilon, critical):
    sizes = [(_limit_draws(epsilon) > value).mean() for value in critical]
    assert sizes == pytest.approx([0.1, 0.05, 0.01], rel=0.1)


def test_qu_test_keeps_its_size_and_finds_shifts():
    def rejected(batch):
        return np.mean([qu_test(x).pvalue < 0.05 for x in batch])

    assert rejected(simulate("ARFIMA", n=2048, d=0.3, seed=7, size=300)) < 0.07
    assert rejected(with_shifts(simulate("fGn", n=4096, H=0.5, seed=8, size=40), 6, seed=9)) > 0.75


@pytest.mark.parametrize(
    ("x", "params", "message"),
    [
        (np.ones(100), {}, "constant"),
        (np.r_[np.inf, np.arange(99.0)], {}, "infinite"),
        (np.arange(10.0), {}, "needs at least 32 points"),
        (np.arange(100.0), {"m": 80}, "at most 49"),
        (np.arange(100.0), {"m": 2.5}, "m: .*integer"),
        (np.arange(100.0), {"epsilon": 0}, "epsilon: .*greater than 0"),
    ],
)
def test_qu_test_names_what_is_wrong(x, params, message):
    with pytest.raises(InputError, match=message):
        qu_test(x, **params)
