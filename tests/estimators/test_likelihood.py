"""Each estimate is checked against a slow, direct minimisation of its definition."""

import numpy as np
import pytest
from scipy import linalg, optimize, special

from lrdbench import estimate, estimate_batch, simulate
from lrdbench.estimators.registry import AT_BOUND
from lrdbench.numerics.gaussian import memory_autocovariance
from lrdbench.numerics.information import cramer_rao_variance


def fit(x, name, **params):
    return estimate(x, name, n_bootstrap=0, **params)


def argmin(function):
    options = {"xatol": 1e-9}
    return optimize.minimize_scalar(function, bounds=(0.001, 0.999), options=options).x


def ordinates(x):
    j = np.arange(1, (x.size + 1) // 2)
    return j / x.size, abs(np.fft.fft(x)[j]) ** 2


def whittle(power, shape):
    return np.log(np.mean(power / shape)) + np.mean(np.log(shape))


@pytest.mark.parametrize(("n", "H"), [(64, 0.3), (999, 0.03), (1024, 0.93), (30_000, 0.7)])
def test_whittle_fgn_minimises_its_contrast(n, H):
    x = simulate("fGn", n=n, H=H, seed=4)
    turns, power = ordinates(x)

    def contrast(h):
        aliases = special.zeta(2 * h + 1, turns) + special.zeta(2 * h + 1, 1 - turns)
        return whittle(power, np.sin(np.pi * turns) ** 2 * aliases)

    result = fit(x, "WhittleFGN")
    assert result.point == pytest.approx(argmin(contrast), abs=1e-3 * result.stderr)


@pytest.mark.parametrize("model", ["fgn", "arfima"])
@pytest.mark.parametrize("H", [0.1, 0.55, 0.95])
def test_exact_mle_maximises_the_dense_likelihood(model, H):
    x = simulate("fGn", n=101, H=H, seed=5)
    centred = x - x.mean()

    def deviance(h):
        matrix = linalg.toeplitz(memory_autocovariance(model, h, x.size))
        return (
            x.size * np.log(centred @ linalg.solve(matrix, centred)) + np.linalg.slogdet(matrix)[1]
        )

    assert fit(x, "ExactMLE", model=model).point == pytest.approx(argmin(deviance), abs=1e-5)


def test_exact_mle_has_the_published_bias_and_variance():
    # McLeod, Yu and Krougly (2007), Table 14, n = 200; three standard errors of 4,000 series.
    x = simulate("fGn", n=200, H=0.7, seed=6, size=4000)
    error = estimate_batch(x, "ExactMLE", n_bootstrap=0).point - 0.7
    assert 200**0.5 * error.mean() == pytest.approx(-0.27, abs=0.035)
    assert 200 * error.var() == pytest.approx(0.48, abs=0.035)


def test_exact_mle_refuses_a_series_past_its_limit():
    assert "32768" in fit(simulate("fGn", n=32769, H=0.7, seed=1), "ExactMLE").failure_reason


@pytest.mark.parametrize("H", [0.3, 0.7])
def test_whittle_fgn_is_near_the_bound_and_knows_its_error(H):
    x = simulate("fGn", n=1024, H=H, seed=7, size=3000)
    fits = estimate_batch(x, "WhittleFGN", n_bootstrap=0)
    rmse = np.sqrt(np.mean((fits.point - H) ** 2))
    assert 0.96 < rmse / cramer_rao_variance("fgn", H, 1024) ** 0.5 < 1.10
    assert fits.stderr.mean() == pytest.approx(rmse, rel=0.05)


@pytest.mark.parametrize(("phi", "theta"), [([0.5], []), ([], [0.4, 0.3]), ([0.6, -0.3], [0.5])])
def test_arfima_with_short_memory_minimises_its_contrast(phi, theta):
    x = simulate("ARFIMA", n=2000, d=0.2, phi=phi or 0, theta=theta or 0, seed=8)
    turns, power = ordinates(x)
    z = np.exp(-2j * np.pi * turns)

    def contrast(at):
        ar, ma = np.r_[1, -at[1 : 1 + len(phi)]], np.r_[1, at[1 + len(phi) :]]
        transfer = np.polyval(ma[::-1], z) / np.polyval(ar[::-1], z) / (1 - z) ** at[0]
        return whittle(power, abs(transfer) ** 2)

    expected = optimize.minimize(contrast, [0.2, *phi, *theta], jac="3-point", tol=1e-10).x
    result = fit(x, "WhittleARFIMA", p=len(phi), q=len(theta), estimand="d")
    found = [result.point, *result.diagnostics["phi"], *result.diagnostics["theta"]]
    assert found == pytest.approx(expected, abs=1e-6)
    assert result.warnings == ()


def test_arfima_standard_error_allows_for_the_ar_term():
    n = 2**16
    result = fit(simulate("ARFIMA", n=n, d=0.1, phi=-0.5, seed=9), "WhittleARFIMA", p=1)
    (phi,) = result.diagnostics["phi"]
    information = np.pi**2 / 6 - (np.log(1 - phi) / phi) ** 2 * (1 - phi**2)
    assert result.stderr == pytest.approx((n * information) ** -0.5, rel=0.005)


@pytest.mark.parametrize(("phi", "theta"), [(0, 0), (-0.6, 0), (0, 0.7)])
def test_bic_finds_the_orders(phi, theta):
    x = simulate("ARFIMA", n=2048, d=0.2, phi=phi, theta=theta, seed=10, size=10)
    fits = estimate_batch(x, "WhittleARFIMA", p="auto", q="auto", max_order=1, n_bootstrap=0)
    assert sum((d["p"], d["q"]) == (phi != 0, theta != 0) for d in fits.diagnostics) >= 9
    assert fits.point.median() == pytest.approx(0.7, abs=0.03)


@pytest.mark.parametrize("name", ["WhittleFGN", "WhittleARFIMA", "ExactMLE"])
def test_an_estimate_at_a_bound_warns_and_has_no_empty_interval(name):
    overdifferenced = np.diff(simulate("fGn", n=300, H=0.5, seed=11), 3)
    result = estimate(overdifferenced, name, n_bootstrap=20)
    assert result.point == pytest.approx(0.001)
    assert AT_BOUND in result.warnings
    assert result.ci_low is None or result.ci_high > result.ci_low
    assert result.stderr > 0


def test_high_orders_say_what_length_they_need():
    x = simulate("fGn", n=192, H=0.6, seed=12)
    assert "needs at least 192 points" in fit(x[:-1], "WhittleARFIMA", p=3, q=2).failure_reason
    assert fit(x, "WhittleARFIMA", p=3, q=2).valid
