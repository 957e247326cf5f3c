"""LocalWhittleNoise, LocalPolyWhittle, McCloskeyPerron and BayesHK: outside values, and theory."""

import numpy as np
import pandas as pd
import pytest
import scipy

from lrdbench import estimate, estimate_batch, simulate

TRANSFORMS = {
    "": lambda x: x,
    "log_return": lambda x: np.diff(np.log(x)),
    "abs_log_return": lambda x: abs(np.diff(np.log(x))),
}


def cases(reference, method, quantity):
    values = pd.read_csv(reference / "more_values.csv", keep_default_na=False)
    rows = values[(values["method"] == method) & (values["quantity"] == quantity)]
    assert len(rows) >= 3
    for row in rows.itertuples():
        name, _, transform = row.series.partition(":")
        column = pd.read_csv(reference / "data" / f"{name}.csv").iloc[:, 1].to_numpy(float)
        settings = dict(part.partition("=")[::2] for part in row.settings.split("; "))
        yield TRANSFORMS[transform](column), settings, float(row.value)


def fit_d(x, name, **params):
    return estimate(x, name, estimand="d", ci_method="asymptotic", **params)


def fgn(H, n, rows):
    return np.array([simulate("fGn", n=n, H=H, seed=seed) for seed in range(rows)])


def test_local_whittle_noise_matches_longmemoryts(reference):
    for x, settings, d in cases(reference, "local_whittle_noise", "d"):
        assert fit_d(x, "LocalWhittleNoise", m=int(settings["m"])).point == pytest.approx(
            d, abs=5e-4
        )
    for x, settings, theta in cases(reference, "local_whittle_noise", "theta"):
        found = fit_d(x, "LocalWhittleNoise", m=int(settings["m"])).diagnostics["theta"]
        assert found == pytest.approx(theta, rel=0.01)


def test_local_poly_whittle_matches_longmemoryts(reference):
    for x, settings, d in cases(reference, "local_poly_whittle", "d"):
        found = fit_d(x, "LocalPolyWhittle", m=int(settings["m"]), order=int(settings["order"]))
        assert found.point == pytest.approx(d, abs=1e-4)


@pytest.mark.parametrize(("quantity", "field"), [("d", "point"), ("se", "stderr")])
def test_mccloskey_perron_matches_longmemoryts(reference, quantity, field):
    for x, settings, value in cases(reference, "mccloskey_perron", quantity):
        adaptive = settings["variant"] == "adaptive"
        found = fit_d(x, "McCloskeyPerron", m=int(settings["m"]), adaptive=adaptive)
        assert getattr(found, field) == pytest.approx(value, abs=1e-8)
        assert found.diagnostics["first_frequency"] == int(settings["first_frequency"])


@pytest.mark.parametrize(
    ("quantity", "field"), [("posterior_mean", "point"), ("posterior_sd", "stderr")]
)
def test_bayes_hk_matches_hkprocess(reference, quantity, field):
    for x, settings, value in cases(reference, "bayes_hk", quantity):
        found = estimate(x[: int(settings.get("first", x.size))], "BayesHK")
        assert getattr(found, field) == pytest.approx(value, abs=1e-4)


@pytest.mark.parametrize(("H", "n"), [(0.03, 200), (0.3, 16), (0.7, 100), (0.98, 200)])
def test_bayes_hk_equals_the_posterior_from_dense_matrices(H, n):
    x, grid, lags = simulate("fGn", n=n, H=H, seed=1), (np.arange(500) + 0.5) / 500, np.arange(n)
    logs = []
    for h in grid:
        column = ((lags + 1) ** (2 * h) - 2 * lags ** (2 * h) + abs(lags - 1) ** (2 * h)) / 2
        root = np.linalg.cholesky(scipy.linalg.toeplitz(column))
        z, ones = scipy.linalg.solve_triangular(root, np.c_[x, np.ones(n)], lower=True).T
        squares = z @ z - (z @ ones) ** 2 / (ones @ ones)
        logs.append(
            -np.log(root.diagonal()).sum() - np.log(ones @ ones) / 2 - (n - 1) / 2 * np.log(squares)
        )
    weights = scipy.special.softmax(logs)
    found = estimate(x, "BayesHK")
    assert found.point == pytest.approx(weights @ grid, abs=1e-4)
    ends = np.interp([0.025, 0.975], weights.cumsum(), grid + 0.001)
    assert (found.ci_low, found.ci_high) == pytest.approx(ends, abs=5e-4)


def test_a_polynomial_of_order_zero_is_local_whittle_and_each_order_costs_what_theory_says():
    x = simulate("fGn", n=2**16, H=0.8, seed=0)
    plain = fit_d(x, "LocalWhittle", m=4000)
    found = [fit_d(x, "LocalPolyWhittle", m=4000, order=order) for order in range(3)]
    assert found[0].point == pytest.approx(plain.point, abs=1e-6)
    # The variance constants of Andrews and Sun (2004) are 1, 9/4 and 3.52.
    assert [4 * 4000 * fit.stderr**2 for fit in found] == pytest.approx([1, 2.25, 3.52], rel=0.06)


@pytest.mark.parametrize(
    ("name", "spoil"),
    [
        ("LocalWhittleNoise", lambda x, rng: x + 1.5 * rng.standard_normal(x.shape)),
        ("LocalPolyWhittle", lambda x, rng: scipy.signal.lfilter([1], [1, -0.4], x)),
        ("McCloskeyPerron", lambda x, rng: x + 3 * (np.arange(x.shape[1]) > 3000)),
    ],
)
def test_each_withstands_what_it_was_made_for_and_knows_its_error(name, spoil):
    x = spoil(fgn(0.8, 8192, 100), np.random.default_rng(0))
    found = estimate_batch(x, name, ci_method="asymptotic")
    plain = estimate_batch(x, "LocalWhittle", m_power=0.8, n_bootstrap=0)
    assert abs(found["point"].mean() - 0.8) < abs(plain["point"].mean() - 0.8) / 2
    assert found["stderr"].median() == pytest.approx(found["point"].std(), rel=0.3)


def test_white_noise_does_not_identify_a_signal_under_noise():
    found = estimate_batch(fgn(0.5, 1024, 40), "LocalWhittleNoise", n_bootstrap=0)
    assert np.mean(["memory_not_identified" in each for each in found["warnings"]]) > 0.5


def test_a_band_that_ends_before_the_trimming_does_is_refused():
    found = estimate(simulate("fGn", n=4096, H=0.7, seed=0), "McCloskeyPerron", m=64)
    assert "m must be at least 100" in found.failure_reason
