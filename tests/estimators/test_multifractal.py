"""Multifractal estimators and the surrogate test, against theory and other software."""

import numpy as np
import pandas as pd
import pytest
import pywt
import scipy

from lrdbench import InputError, estimate, estimate_batch, multifractal, simulate
from lrdbench.core.estimands import Estimand
from lrdbench.estimators.kernels.leaders import wavelet_leaders
from lrdbench.estimators.kernels.multifractal import leader_moments
from lrdbench.estimators.kernels.surrogates import iaaft_surrogates
from lrdbench.records.registry import GENERATORS

METHODS = ["MFDFA", "WaveletLeaders"]
NOISE = simulate("fGn", n=2048, H=0.7, seed=1)


def truth(family, estimand, **params):
    source = GENERATORS[family]
    return source.describe(source.resolve({"n": 64, **params})).truth_of(Estimand.parse(estimand))


def reference_rows(reference, method):
    table = pd.read_csv(reference / "more_values.csv").query("method == @method")
    assert len(table) >= 30
    for (series, written), rows in table.groupby(["series", "settings"]):
        file, _, transform = series.partition(":")
        x = pd.read_csv(reference / "data" / f"{file}.csv").iloc[:, 1].to_numpy(float)
        if transform:
            returns = np.diff(np.log(x))
            x = {"log_return": returns, "abs_log_return": np.abs(returns)}[transform]
        settings = dict(part.split("=", 1) for part in written.split("; "))
        yield x, settings, zip(rows["quantity"], rows["value"], strict=True)


def test_mfdfa_matches_fathon_and_mfdfa(reference):
    for x, settings, values in reference_rows(reference, "mfdfa"):
        params = {
            "scales": list(map(int, settings["scales"].split())),
            "detrend_order": int(settings["order"]),
            "both_ends": settings["windows"] == "both_ends",
        }
        for quantity, value in values:
            if quantity == "F(q=0; s=16)":
                found = estimate(x, "MFDFA", q=0, **params).diagnostics["scaling"]["y"][0]
            else:
                found = estimate(x, "MFDFA", q=float(quantity[2:-1]), **params).point
            assert found == pytest.approx(value, rel=1e-8)


def test_leaders_match_mfanalysis(reference):
    for x, settings, values in reference_rows(reference, "wavelet_leaders"):
        if settings["leaders"] == "textbook":
            first, last = map(int, settings["octaves"].split(".."))
            params = {"j_min": first, "j_max": last, "weighted": settings["weights"] == "count"}
            found = {
                "c1": estimate(x, "WaveletLeaders", q=0, **params).point,
                "c2": estimate(x, "WaveletLeaders", estimand="c2", **params).point,
            }
            local = leader_moments(x[None], [0], "db3", first, last)
            parts = {
                "count": local.counts,
                "C1": local.log_moments[0, 0],
                "C2": local.log_variances[0],
            }
            found |= {
                f"{name}({first + at})": v for name in parts for at, v in enumerate(parts[name])
            }
            for quantity, value in values:
                assert found[quantity] == pytest.approx(value, abs=1e-8)


@pytest.mark.parametrize("wavelet", ["db2", "db3", "sym5"])
def test_a_leader_is_the_largest_detail_near_and_under_it(wavelet):
    bank, smooth, details = pywt.Wavelet(wavelet), np.cumsum(NOISE - NOISE.mean()), []
    for j in range(1, 5):
        detail, smooth = (np.convolve(smooth, f, "valid")[::2] for f in (bank.dec_hi, bank.dec_lo))
        centres = 2**j * np.arange(detail.size) + (2**j - 1) * (bank.dec_len - 1) / 2
        details.append((centres, np.abs(detail) * 2 ** (-j / 2)))
    expected = [
        max(sizes[np.abs(places - centre) < 1.5 * 2**4].max() for places, sizes in details)
        for centre in details[-1][0][1:-1]
    ]
    found = wavelet_leaders(np.r_[0, np.cumsum(NOISE - NOISE.mean())][None], wavelet, 4, 4)[0][0]
    np.testing.assert_allclose(found, expected, rtol=1e-9)


def test_orders_two_and_zero():
    def h(q):
        return estimate(NOISE, "MFDFA", q=q)

    assert h(2).point == pytest.approx(estimate(NOISE, "DFA", n_bootstrap=0).point, abs=1e-10)
    assert h(-2.5).estimand == "h(-2.5)"
    assert h(-1.8e-14).point == pytest.approx(h(1e-5).point, abs=1e-6)
    c2 = estimate(NOISE, "MFDFA", estimand="c2").point
    assert c2 == pytest.approx((h(0.01).point - h(-0.01).point) / 0.01, abs=1e-5)


def test_the_cascade_has_its_exponents_exactly():
    x = simulate("BinomialCascade", n=2**10, weight=0.75, seed=2)
    sums = x.reshape(-1, 16).sum(axis=1)
    for q in (-3, 0.5, 2):
        slope = np.log(np.mean(sums**q) / np.mean(x**q)) / q / np.log(16)
        assert truth("BinomialCascade", f"h({q})", weight=0.75) == pytest.approx(slope)
    assert truth("BinomialCascade", "h(0)", weight=0.75) == pytest.approx(
        (np.log(sums).mean() - np.log(x).mean()) / np.log(16)
    )
    assert truth("BinomialCascade", "c2", weight=0.75) == pytest.approx(
        (np.log(sums).var() - np.log(x).var()) / np.log(16)
    )
    ones = np.bitwise_count(np.arange(100)).astype(int)
    plain = simulate("BinomialCascade", n=100, weight=0.75, random_sides=False)
    np.testing.assert_allclose(plain, 2**7 * 0.75**ones * 0.25 ** (7 - ones))


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    ("family", "params"),
    [
        ("fGn", {"H": 0.7}),
        ("MRW", {"H": 0.5, "lambda2": 0.06}),
        ("MRW", {"H": 0.75, "lambda2": 0.06}),
    ],
)
def test_truths_are_recovered(method, family, params):
    x = simulate(family, n=2**15, seed=3, size=40, **params)
    c2 = estimate_batch(x, method, estimand="c2")["point"].mean()
    assert c2 == pytest.approx(truth(family, "c2", **params), abs=0.01)
    for q in (-2, 0, 3):
        found = estimate_batch(x, method, q=q)["point"].mean()
        assert found == pytest.approx(truth(family, f"h({q})", **params), abs=0.03)


def test_no_truth_is_claimed_where_theory_gives_none():
    assert truth("MRW", "h(5)", H=0.5, lambda2=0.1) is None
    assert truth("MRW", "h(2)", H=0.3) is truth("MRW", "c2", H=0.3) is None
    assert truth("ARFIMA", "h(4)", d=0, innovations="student_t", df=3) is None


@pytest.mark.parametrize("method", METHODS)
def test_a_flat_stretch_is_reported(method):
    stuck, jittery = NOISE.copy(), NOISE.copy()
    stuck[512:640] = 0.3
    jittery[512:640] *= 1e-5
    assert "flat_windows_left_out" in estimate(stuck, method, q=-4, na_values=[]).warnings
    assert "nearly_flat_windows" in estimate(jittery, method, q=-4, na_values=[]).warnings
    assert not estimate(NOISE, method, q=-4).warnings


@pytest.mark.parametrize("q", [-4, 0, 0.1])
def test_flat_windows_count_as_if_they_were_not_there(q):
    stuck = np.insert(NOISE, 512, np.full(128, 0.3))
    found, clean = (
        estimate(x, "MFDFA", q=q, scales=[16, 32, 64, 128], na_values=[]) for x in (stuck, NOISE)
    )
    assert found.point == pytest.approx(clean.point, abs=1e-9)


@pytest.mark.parametrize("x", [NOISE, np.exp(NOISE), np.round(NOISE)])
def test_surrogates_keep_the_values_and_the_dependence(x):
    rows = np.vstack(list(iaaft_surrogates(x, 5, np.random.default_rng(0))))
    np.testing.assert_array_equal(np.sort(rows), [np.sort(x)] * 5)
    scores = scipy.stats.norm.ppf((scipy.stats.rankdata([x, *rows], axis=1) - 0.5) / x.size)
    covariances = np.fft.irfft(np.abs(np.fft.rfft(scores)) ** 2) / x.size
    assert np.abs(covariances[1:] - covariances[0]).max() < 0.04
    assert np.abs(np.corrcoef(scores)[0, 1:]).max() < 0.15


def rejections(series):
    return np.mean(
        [multifractal(x, q=2, surrogates=19, seed=i).pvalue <= 0.05 for i, x in enumerate(series)]
    )


def test_heavy_tails_and_flat_runs_are_not_multifractal():
    noise = simulate("fGn", n=1024, H=0.8, seed=4, size=40)
    stuck, filled = noise.copy(), noise.copy()
    stuck[:, 300:350] = noise[:, [300]]
    filled[:, 300:350] = np.linspace(noise[:, 300], noise[:, 349], 50).T
    for series in (
        np.exp(noise),
        np.random.default_rng(5).standard_t(4, noise.shape),
        stuck,
        filled,
    ):
        assert rejections(series) <= 0.15  # 5%, plus three standard errors
    assert "flat_runs_cut" in multifractal(stuck[0], surrogates=0, na_values=[]).warnings
    assert not multifractal(np.round(noise[0]), surrogates=0).warnings


@pytest.mark.parametrize("shape", [np.positive, np.exp])
def test_a_trend_is_not_multifractal(shape):
    x = shape(simulate("fGn", n=1024, H=0.6, seed=3, size=100)) + np.linspace(0, 5, 1024)
    p = estimate_batch(x, "MultifractalTest", surrogates=19)["point"]
    assert p.notna().all() and (p <= 0.05).mean() <= 0.1


def test_exponents_beyond_the_range_of_mfdfa_give_no_spectrum():
    white = simulate("fGn", n=4096, H=0.5, seed=1)
    for x, advice in ((np.diff(white), "running sum"), (white.cumsum().cumsum(), "kind: path")):
        with pytest.raises(InputError, match=advice):
            multifractal(x, surrogates=0)
    rough = multifractal(simulate("fGn", n=4096, H=0.1, seed=1), q=2, surrogates=0)
    assert rough.h == pytest.approx([0.1], abs=0.04)


def test_a_multifractal_walk_is_found():
    assert rejections(simulate("MRW", n=4096, H=0.5, lambda2=0.05, seed=6, size=20)) >= 0.8


def test_a_cascade_is_not_dismissed_in_silence():
    for x in simulate("BinomialCascade", n=2048, seed=8, size=5):
        found = multifractal(x, surrogates=19)
        assert found.pvalue <= 0.05 or "surrogates_also_wide" in found.warnings


def test_the_spectrum_is_the_legendre_transform_of_h():
    x, q = simulate("BinomialCascade", n=4096, seed=7), np.linspace(-4, 4, 401)
    found = multifractal(x, q=q, surrogates=0)
    tau = q * found.h - 1
    np.testing.assert_allclose(found.alpha[1:-1], np.gradient(tau, q)[1:-1], atol=1e-4)
    np.testing.assert_allclose(found.f, q * found.alpha - tau, atol=1e-12)
    assert found.width == pytest.approx(found.alpha[0] - found.alpha[-1])
    assert found.h[100] == pytest.approx(estimate(x, "MFDFA", q=-2).point)
    assert found.c2 == pytest.approx(estimate(x, "MFDFA", estimand="c2").point)
    assert np.isnan(found.pvalue)


@pytest.mark.parametrize(
    ("x", "params", "message"),
    [
        (NOISE[:255], {}, "at least 256 points"),
        (np.append(NOISE, np.inf), {}, "infinite"),
        (np.ones(500), {}, "constant"),
        (NOISE, {"q": [0, 50]}, "less than or equal to 20"),
        (NOISE, {"scales": [16, 32, 2000]}, "at least 4000 points"),
        (NOISE, {"surrogates": -1}, "surrogates"),
    ],
)
def test_bad_input_is_refused(x, params, message):
    with pytest.raises(InputError, match=message):
        multifractal(x, **params)
