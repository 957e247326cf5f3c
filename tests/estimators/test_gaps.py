"""NaN is a gap and an index is time: a right number, or none and the reason."""

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lombscargle
from scipy.special import softmax

from lrdbench import estimate, estimate_batch, simulate
from lrdbench.estimators.kernels.gapped import detrended_shortfall, lomb_scargle


@pytest.fixture(scope="module")
def x():
    return simulate("fGn", n=1024, H=0.7, seed=11)


def with_gaps(x, share, seed=0):
    return np.where(np.random.default_rng(seed).random(x.shape) < share, np.nan, x)


@pytest.mark.parametrize("code", [-9999, 999.9, -32768, 9.96921e36])
def test_a_missing_value_code_is_a_gap_and_is_named(x, code):
    spoilt, gapped = x.copy(), x.copy()
    spoilt[123::100], gapped[123::100] = code, np.nan
    found = estimate(spoilt, "WhittleFGN")
    assert found.point == estimate(gapped, "WhittleFGN").point == pytest.approx(0.7, abs=0.05)
    note = found.notes[found.warnings.index("missing_code")]
    assert f"{code:g}" in note and "10 of them" in note and "index 123" in note
    assert estimate_batch([x, spoilt], "WhittleFGN")["point"][1] == found.point
    kept = estimate(spoilt, "WhittleFGN", na_values=[])
    assert kept.point < 0.6 and "missing_code" not in kept.warnings


def test_a_code_of_ones_own_may_be_named(x):
    found = estimate(np.where(np.arange(x.size) == 7, 55.0, x), "WhittleFGN", na_values=[55])
    assert found.point == pytest.approx(estimate(x, "WhittleFGN").point, abs=0.005)


@pytest.mark.parametrize("shape", ["line", "flat"])
def test_filled_gaps_are_gaps(shape):
    x = simulate("fGn", n=2000, H=0.5, seed=1).round(4)
    for start in range(100, 1900, 150):
        end = x[start + 50] if shape == "line" else x[start]
        x[start : start + 51] = np.linspace(x[start], end, 51).round(4)
    found = estimate(x, "LocalWhittle", n_bootstrap=0)
    assert "filled_gaps" in found.warnings and found.point == pytest.approx(0.5, abs=0.1)
    assert estimate(x, "LocalWhittle", n_bootstrap=0, na_values=[]).point > 0.7


def test_the_likelihood_is_at_the_true_times():
    x = with_gaps(simulate("fGn", n=1024, H=0.3, seed=2, size=100), 0.3)
    fits = estimate_batch(x, "WhittleFGN", ci_method="asymptotic")
    # Closing the gaps gives an RMSE of 0.075, and the exact likelihood 0.045 at most.
    assert np.sqrt(((fits["point"] - 0.3) ** 2).mean()) < 0.045
    assert ((fits["ci_low"] < 0.3) & (fits["ci_high"] > 0.3)).mean() > 0.9


@pytest.mark.parametrize("name", ["RS", "DFA", "GPH", "LocalWhittle", "Haar", "Higuchi"])
@pytest.mark.parametrize(("H", "share", "answers"), [(0.8, 0.1, True), (0.25, 0.4, False)])
def test_an_estimator_stays_with_its_answer_on_the_whole_series_or_gives_none(
    name, H, share, answers
):
    whole = simulate("fGn", n=512, H=H, seed=3, size=40)
    gapped = np.where(np.isnan(with_gaps(whole[0], share)), np.nan, whole)
    fits, expected = (estimate_batch(each, name, n_bootstrap=0) for each in (gapped, whole))
    shifts = (fits["point"] - expected["point"]).dropna()
    if answers:
        assert len(shifts) == 40 and abs(shifts.mean()) < 0.03
    else:
        assert len(shifts) < 10 or abs(shifts.mean()) < 0.03 + 2 * shifts.sem()
        assert all(why.startswith("gaps: ") for why in fits["failure_reason"].dropna())


def test_the_default_interval_covers_with_gaps():
    x = simulate("fGn", n=256, H=0.7, seed=4, size=200)
    x[:, 100:140] = x[:, 3::20] = np.nan
    fits = estimate_batch(x, "RS").dropna(subset="point")
    assert len(fits) > 190
    assert ((fits["ci_low"] <= 0.7) & (fits["ci_high"] >= 0.7)).mean() > 0.9


def test_the_exact_likelihoods_are_those_of_the_values_present(x):
    gapped = with_gaps(x[:120], 0.3)
    seen = np.flatnonzero(~np.isnan(gapped))
    lags, ones, hursts = abs(seen[:, None] - seen), np.ones(seen.size), np.arange(0.001, 1, 0.002)
    logs = []
    for H in hursts:
        R = (abs(lags - 1) ** (2 * H) - 2 * lags ** (2 * H) + (lags + 1) ** (2 * H)) / 2
        P = np.linalg.inv(R)
        Q = x[seen] @ P @ x[seen] - (ones @ P @ x[seen]) ** 2 / P.sum()
        logs.append(-(np.linalg.slogdet(R)[1] + np.log(P.sum()) + (seen.size - 1) * np.log(Q)) / 2)
    mode = estimate(gapped, "ExactMLE", n_bootstrap=0).point
    assert mode == pytest.approx(hursts[np.argmax(logs)], abs=0.002)
    assert estimate(gapped, "BayesHK").point == pytest.approx(softmax(logs) @ hursts, abs=0.001)


def test_an_index_is_time():
    x = simulate("fGn", n=8000, H=0.8, seed=5)
    seen = np.flatnonzero(np.random.default_rng(5).random(x.size) < 0.15)
    expected = estimate(with_nan := np.where(np.isin(range(x.size), seen), x, np.nan), "WhittleFGN")
    assert expected.point == pytest.approx(0.8, abs=0.06)
    assert estimate(with_nan[seen], "WhittleFGN").point < 0.72
    hours = pd.Timestamp("2020-01-01") + pd.to_timedelta(seen, unit="h")
    for index in (seen, seen * 0.25 + 3, hours):
        series = pd.Series(x[seen], index=index)
        assert estimate(series, "WhittleFGN").point == pytest.approx(expected.point)
        assert estimate(series[::-1], "WhittleFGN").point == pytest.approx(expected.point)
    assert estimate_batch({"a": series}, "WhittleFGN")["point"]["a"] == pytest.approx(
        expected.point
    )


def test_even_times_and_missing_ends_change_nothing(x):
    expected = estimate(x, "DFA", n_bootstrap=0)
    for same in (
        pd.Series(x, index=pd.bdate_range("2001-01-01", periods=x.size)),
        pd.Series(x, index=pd.date_range("1900-01-01", periods=x.size, freq="MS")),
        pd.Series(x, index=np.arange(x.size) % 100),  # labels
        np.r_[np.nan, x, [np.nan] * 50],
    ):
        found = estimate(same, "DFA", n_bootstrap=0)
        assert (found.point, found.warnings) == (expected.point, ())


def test_a_duration_is_never_counted_in_the_wrong_steps(x):
    series = pd.Series(x, index=pd.to_timedelta(np.arange(x.size), unit="s"))
    few, most = (with_gaps(x, share) for share in (0.05, 0.8))
    options = {"min_scale": "20s", "max_scale": "100s", "n_bootstrap": 0}
    assert estimate(series[~np.isnan(few)], "DFA", **options).diagnostics["min_scale"] == 20
    assert "grid of 1 s" in estimate(series[~np.isnan(most)], "DFA", **options).failure_reason


def test_regular_dropouts_are_gaps(x):
    assert estimate(np.where(np.arange(x.size) % 4, x, np.nan), "WhittleFGN").warnings == (
        "gaps_allowed_for",
    )


def test_a_gap_in_a_path_is_no_jump(x):
    path = x.cumsum()
    path[300:400] = np.nan
    assert estimate(path, "WhittleFGN", kind="path").point == pytest.approx(0.7, abs=0.05)


@pytest.mark.parametrize(
    "series",
    [np.full(99, np.nan), pd.Series(np.sin(range(99)), index=[*range(98), 1e15]), [1, np.nan, 2]],
)
def test_nearly_nothing_is_refused_with_a_reason(series):
    found = estimate(series, "GPH")
    assert not found.valid and "exception" not in found.failure_reason


def test_a_function_that_declares_t_gets_the_times():
    seen = []

    def mine(x, t):
        seen.append((x.tolist(), t.tolist()))
        return 0.5

    estimate(pd.Series([1, 2, np.nan, 5, 3], index=[0.1, 0.5, 0.7, 2, 2.2]), mine, n_bootstrap=0)
    estimate([4, 1, 2], mine, n_bootstrap=0)
    assert seen == [([1, 2, 5, 3], [0.1, 0.5, 2, 2.2]), ([4, 1, 2], [0, 1, 2])]
    assert estimate([4, 1, 2], lambda x, t=0.25: t, n_bootstrap=0).point == 0.25


def test_the_lomb_scargle_periodogram_is_scipys(x):
    gapped = with_gaps(x, 0.4)
    seen = np.flatnonzero(~np.isnan(gapped))
    expected = lombscargle(seen, x[seen] - x[seen].mean(), 2 * np.pi * np.arange(1, 51) / x.size)
    np.testing.assert_allclose(lomb_scargle(gapped[None], 50)[0], expected, rtol=1e-8)


def test_the_structure_function_gives_dfas_fluctuation_of_white_noise():
    x = np.random.default_rng(6).standard_normal((200, 500))
    scales = np.array([5, 10, 20])
    found = detrended_shortfall(x, np.zeros_like(x), scales, 1).mean(axis=0)
    np.testing.assert_allclose(found, (scales**2 - 4) / (15 * scales), rtol=0.02)


@pytest.mark.parametrize(("H", "walks"), [(0.3, False), (0.8, False), (0.5, True)])
def test_haar_fluctuations_scale_for_noise_and_for_paths(H, walks):
    x = simulate("fGn", n=4096, H=H, seed=7, size=40)
    found = estimate_batch(x.cumsum(axis=1) if walks else x, "Haar", n_bootstrap=0)["point"]
    assert found.mean() == pytest.approx(H + walks, abs=0.03)
