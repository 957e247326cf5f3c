"""Non-Gaussian, volatility and break processes, against their theory."""

import numpy as np
import pytest
import scipy
from statsmodels.tsa.arima_process import arma_acovf

from lrdbench import InputError, simulate
from lrdbench.core.estimands import Estimand
from lrdbench.records.generators.innovations import fractional_noise
from lrdbench.records.registry import GENERATORS


def fractional_covariance(d, k):
    """Hosking (1981), in closed form."""
    gamma, k = scipy.special.gamma, np.abs(k)
    return gamma(1 - 2 * d) / (gamma(d) * gamma(1 - d)) * scipy.special.poch(k + 1 - d, 2 * d - 1)


def assert_mean(samples, expected):
    """Rows are independent, so their means give the Monte Carlo error."""
    means = samples.reshape(len(samples), -1).mean(axis=1)
    assert means.mean() == pytest.approx(expected, abs=3.5 * scipy.stats.sem(means))


def product(x, lag):
    return x[:, lag:] * x[:, :-lag]


def truths(family, **params):
    return GENERATORS[family].describe(GENERATORS[family].resolve({"n": 64, **params})).truths


@pytest.mark.parametrize("d", [-0.45, 0.1, 0.49])
def test_shocks_pass_through_the_cholesky_factor(d):
    covariance = scipy.linalg.toeplitz(fractional_covariance(d, np.arange(200)))
    np.testing.assert_allclose(
        fractional_noise(np.eye(200), d).T, np.linalg.cholesky(covariance), atol=1e-10
    )


@pytest.mark.parametrize(
    ("params", "law"),
    [
        ({"innovations": "student_t", "df": 3}, scipy.stats.t(3, scale=3**-0.5)),
        ({"innovations": "skewed"}, scipy.stats.expon(-1)),
        ({"innovations": "skewed", "skewness": -1}, scipy.stats.pearson3(-1)),
        ({"innovations": "stable", "alpha": 2}, scipy.stats.norm(0, 2**0.5)),
    ],
)
def test_undoing_the_filter_gives_back_the_law_of_the_shocks(params, law):
    x = simulate("ARFIMA", n=8000, d=0.3, phi=0.5, seed=1, **params)
    j = np.arange(x.size)
    undo = np.convolve(scipy.special.binom(0.3, j) * (-1.0) ** j, [1, -0.5])
    shocks = scipy.signal.fftconvolve(x, undo)[500 : x.size]
    assert scipy.stats.kstest(shocks, law.cdf).pvalue > 0.01


def test_stable_shocks_have_their_characteristic_function():
    x = simulate("ARFIMA", n=500, d=0, innovations="stable", alpha=1.4, seed=2, size=60)
    for u in (0.2, 1, 2):
        assert_mean(np.cos(u * x), np.exp(-(u**1.4)))


def test_garch_shocks_are_uncorrelated_and_their_squares_are_arma():
    a, b = 0.1, 0.8
    x = simulate(
        "ARFIMA", n=4000, d=0, innovations="garch", garch_alpha=a, garch_beta=b, seed=3, size=100
    )
    kurtosis = 3 * (1 - (a + b) ** 2) / (1 - (a + b) ** 2 - 2 * a**2)
    squares = arma_acovf([1, -a - b], [1, -b], 6)
    assert_mean(x**2, 1)
    assert_mean(x**4, kurtosis)
    assert_mean(product(x, 1), 0)
    for lag in (1, 5):
        assert_mean(product(x**2 - 1, lag), (kurtosis - 1) * squares[lag] / squares[0])


@pytest.mark.parametrize("innovations", ["student_t", "skewed", "garch"])
def test_no_memory_is_lost_with_other_shocks(innovations):
    x = simulate("ARFIMA", n=64, d=0.45, innovations=innovations, seed=4, size=600)
    assert_mean(product(x, 50), fractional_covariance(0.45, 50))


def test_a_law_keeps_only_its_own_parameters():
    resolve = GENERATORS["ARFIMA"].resolve
    plain = resolve({"n": 9, "d": 0.1})
    assert set(plain) == {"n", "d", "sigma", "phi", "theta", "p", "q", "method"}
    stable = resolve({"n": 9, "d": 0.1, "innovations": "stable", "df": 3})
    assert stable == plain | {"innovations": "stable", "alpha": 1.7}


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"df": 3}, "without innovations: student_t"),
        ({"innovations": "student_t", "df": 2}, "greater than 2"),
        ({"innovations": "stable", "alpha": 1.25}, "below 1 - 1/alpha, which is 0.2 "),
        ({"innovations": "garch", "garch_alpha": 0.15}, "must be below 1"),
        ({"innovations": "skewed", "skewness": 0}, "gaussian"),
        ({"innovations": "student"}, "did you mean 'student_t'"),
    ],
)
def test_impossible_innovations_are_refused(params, message):
    with pytest.raises(InputError, match=message):
        simulate("ARFIMA", n=64, d=0.3, **params)


def test_stochastic_volatility_in_its_three_forms():
    shared = {"n": 256, "d": 0.3, "volatility_sd": 0.8, "seed": 5, "size": 1500}
    r, size, logs = (
        simulate("LMSV", output=form, **shared)
        for form in ("returns", "absolute_returns", "log_squares")
    )
    np.testing.assert_allclose(size, np.abs(r))
    np.testing.assert_allclose(logs, np.log(r**2), atol=1e-12)
    c = 0.64 * fractional_covariance(0.3, np.arange(31))
    logs += np.euler_gamma + np.log(2)
    assert_mean(logs**2, c[0] + np.pi**2 / 2)
    mean_size = np.sqrt(2 / np.pi) * np.exp(c[0] / 8)
    for lag in (1, 30):
        assert_mean(product(r, lag), 0)
        assert_mean(product(logs, lag), c[lag])
        assert_mean(product(size - mean_size, lag), mean_size**2 * np.expm1(c[lag] / 4))
    for form, d in {"returns": 0, "absolute_returns": 0.3, "log_squares": 0.3}.items():
        found = truths("LMSV", d=0.3, output=form)
        assert (found[Estimand.D], found[Estimand.CLASS]) == (d, d > 0)


def test_markov_switching_is_stationary_with_geometric_correlations():
    x = simulate("MarkovSwitching", n=128, switch_prob=0.02, shift=3, seed=6, size=2000)
    assert_mean(x[:, 0], 0)
    assert_mean(x**2, 1 + 9 / 4)
    for lag in (1, 10, 60):
        assert_mean(product(x, lag), 9 / 4 * 0.96**lag)
    assert truths("MarkovSwitching")[Estimand.H] == truths("STOPBREAK")[Estimand.H] == 0.5


def test_stopbreak_inverts_to_white_noise_and_has_its_limits():
    x = simulate("STOPBREAK", n=3000, gamma=5, seed=7)
    level, shocks = 0.0, []
    for value in x:
        shocks.append(value - level)
        level += shocks[-1] ** 3 / (5 + shocks[-1] ** 2)
    noise = simulate("STOPBREAK", n=3000, gamma=1e15, seed=7)
    np.testing.assert_allclose(shocks, noise, atol=1e-8)
    assert scipy.stats.kstest(noise, "norm").pvalue > 0.01
    walk = simulate("STOPBREAK", n=3000, gamma=1e-15, seed=7)
    np.testing.assert_allclose(walk, np.cumsum(noise), atol=1e-8)


def fou_errors(H, step):
    """The recursion against the continuous process: variance ratio, largest gap in correlation."""
    lags = np.arange(int(5 / step))
    j = np.arange(-int(40 / step), int(40 / step) + 1)
    k = np.abs(lags[:, None] - j)
    noise = 0.5 * ((k + 1.0) ** (2 * H) - 2 * k ** (2 * H) + np.abs(k - 1.0) ** (2 * H))
    discrete = step ** (2 * H) * noise @ np.exp(-step * np.abs(j)) / -np.expm1(-2 * step)

    def continuous(t):
        """From x(t) = B(t) - the integral of exp(-u) B(t - u), with theta = 1."""
        pieces = [(-np.inf, -t), (-t, 0), (0, np.inf)]
        smoothed = sum(
            scipy.integrate.quad(lambda u: np.exp(-abs(u)) * abs(t + u) ** (2 * H), *piece)[0]
            for piece in pieces
        )
        return smoothed / 4 - t ** (2 * H) / 2

    exact = np.array([continuous(step * lag) for lag in lags])
    assert exact[0] == pytest.approx(scipy.special.gamma(2 * H + 1) / 2)
    return discrete[0] / exact[0], np.abs(discrete / discrete[0] - exact / exact[0]).max()


@pytest.mark.parametrize(
    ("step", "excess", "usual", "rough"),
    [(0.02, 0.021, 0.0002, 0.003), (0.1, 0.11, 0.002, 0.015), (1, 1.5, 0.06, 0.2)],
)
def test_fou_is_as_far_from_the_continuous_process_as_its_manual_says(step, excess, usual, rough):
    assert f"| {step} | {100 * excess:.3g}% | {usual} | {rough} |" in GENERATORS["fOU"].doc
    for H, bound in {0.1: rough, 0.3: usual, 0.5: 1e-7, 0.9: usual}.items():
        ratio, gap = fou_errors(H, step)
        assert 1 < ratio < 1 + excess
        assert gap < bound
