"""Verdicts on series whose truth is known. The full rates are in benchmarks/diagnosis.py."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest
from scipy import ndimage, signal

import lrdbench
from lrdbench.diagnosis.similar_series import similar_series

N, REPLICATES = 2048, 12
TIME = np.arange(N)
STEP = 1.0 * (TIME >= N // 2)
CYCLE = np.sin(2 * np.pi * TIME / 365.25)


def arfima(size=REPLICATES, **params):
    return lrdbench.simulate("ARFIMA", **{"n": N, "d": 0.0, "seed": 1} | params, size=size)


def fgn(H, size=REPLICATES, n=N, seed=2):
    return lrdbench.simulate("fGn", n=n, H=H, seed=seed, size=size)


def verdicts(series):
    return Counter(lrdbench.diagnose(x).verdict for x in series)


def features(x, kind):
    listed = lrdbench.diagnose(x, na_values=[]).details["features"]
    return [found for found in listed if found["kind"] == kind]


def envelope(seed, amplitude=1.0):
    """Of noise in the band from 9 to 14 Hz, for 120 s at 80 Hz."""
    noise = np.random.default_rng(seed).standard_normal(9600)
    band = signal.filtfilt(*signal.butter(3, [9, 14], "bandpass", fs=80), noise)
    return abs(signal.hilbert(band * amplitude))


LOOKALIKES = {
    "white noise": lambda: fgn(0.5),
    "t(3) noise": lambda: np.random.default_rng(7).standard_t(3, (REPLICATES, N)),
    "AR(1) 0.8": lambda: arfima(phi=0.8),
    "AR(1) 0.95": lambda: arfima(phi=0.95),
    "ARMA(1,1)": lambda: arfima(phi=0.5, theta=0.3),
    "seasonal AR": lambda: arfima(phi=[0] * 11 + [0.6]),
    "step": lambda: fgn(0.5) + STEP,
    "trend": lambda: fgn(0.5) + TIME / N,
    "cycle": lambda: fgn(0.5) + CYCLE,
}


def test_what_only_looks_like_long_memory_is_not_called_so():
    """108 series. A true error rate of 7% would pass once in 60 seeds."""
    total = sum((verdicts(make()) for make in LOOKALIKES.values()), Counter())
    assert total["short_memory"] >= 88, total
    assert total["short_memory"] + total["inconclusive"] >= 106, total


def test_long_memory_is_found_and_its_interval_covers():
    """72 series. True rates of 75% and 80% would each pass less than once in 200 seeds."""
    series = [*fgn(0.8, 24), *(fgn(0.8, 24, seed=3) + STEP), *(fgn(0.8, 24, seed=4) + CYCLE)]
    found = [lrdbench.diagnose(x) for x in series]
    assert sum(each.verdict == "long_memory" for each in found) >= 64
    assert sum(each.d_low <= 0.3 <= each.d_high for each in found) >= 67
    assert np.median([each.d_high - each.d_low for each in found]) < 0.25
    assert np.median([each.H for each in found if each.H]) == pytest.approx(0.8, abs=0.02)
    for each in found:
        assert sum(each.probabilities.values()) == pytest.approx(1)
        d, *bounds = each.ranges.iloc[-1, 2:].tolist()
        assert bounds == [each.d_low, each.d_high]
        assert each.d == (None if each.verdict == "inconclusive" else d)


def test_short_memory_needs_strong_memory_ruled_out():
    found = [lrdbench.diagnose(x) for x in arfima(n=250, phi=0.8)]
    assert all(each.d_high < 0.25 for each in found if each.verdict == "short_memory")
    unsure = [each for each in found if each.verdict == "inconclusive"]
    assert len(unsure) >= 8
    assert all(each.H is None and "times as long" in each.reasons[0] for each in unsure)


def test_long_memory_says_when_its_interval_admits_none():
    found = [lrdbench.diagnose(x) for x in fgn(0.7, 30, n=400)]
    said = {
        (each.d_low < 0.05, any("not ruled out" in text for text in each.warnings))
        for each in found
        if each.verdict == "long_memory"
    }
    assert said == {(True, True), (False, False)}


def test_a_record_that_may_be_short_long_or_nonstationary_gets_no_verdict():
    found = [lrdbench.diagnose(x) for x in arfima(40, n=300, d=0.4, phi=0.3)]
    torn = [each for each in found if each.d_low < 0 and each.probabilities["nonstationary"] > 0.2]
    assert len(torn) >= 5 and {each.verdict for each in torn} == {"inconclusive"}


@pytest.mark.parametrize("d", [0.45, 0.6, 0.8, 1.0, 1.3])
def test_d_is_on_one_scale_through_one_half(d):
    x = arfima(None, n=8192, d=d) if d < 0.5 else arfima(None, n=8192, d=d - 1).cumsum()
    found = lrdbench.diagnose(x)
    assert found.d == pytest.approx(d, abs=0.04)
    assert found.d_low < d < found.d_high
    assert (found.verdict == "nonstationary") == (d > 0.5)
    assert (found.suggested_transform is not None) == (d > 0.75)
    assert pytest.approx(d + 0.5 if d < 0.5 else d - 0.5, abs=0.04) == found.H


def test_smoothing_is_not_memory_and_does_not_hide_it():
    smoothed = [ndimage.gaussian_filter1d(x, 4) for x in fgn(0.5)]
    found = verdicts([*smoothed, *map(envelope, range(12))])
    assert found["short_memory"] and found["short_memory"] + found["inconclusive"] >= 23
    amplitudes = np.exp(0.5 * fgn(0.9, n=480)).repeat(20, axis=1)
    assert verdicts(map(envelope, range(12), amplitudes))["long_memory"] >= 10
    # The envelope of a band 5 Hz wide has little power above 5 Hz.
    found = lrdbench.diagnose(envelope(0), sampling_rate=80)
    assert 0.2 < found.details["scales"]["shortest"] / 80 < 2


def test_memory_under_noise():
    rng = np.random.default_rng(5)
    noisy = [lrdbench.diagnose(x + rng.standard_normal(N)) for x in fgn(0.8, 20)]
    assert sum(each.d_low <= 0.3 <= each.d_high for each in noisy) >= 17
    volatility = np.exp(0.45 * arfima(n=5000, d=0.4))
    assert verdicts(abs(volatility * rng.standard_normal(volatility.shape)))["long_memory"] >= 11


def test_each_regime_gets_its_d():
    """A power law with d = 0.4 that stops at a period of 100 points."""
    n = 2**16
    gain = (2 * np.sin(np.pi * np.maximum(np.fft.rfftfreq(n), 1 / 100))) ** -0.4
    x = np.fft.irfft(np.fft.rfft(fgn(0.5, None, n=n)) * gain)
    found = lrdbench.diagnose(x)
    assert found.verdict == "short_memory"
    assert found.ranges["d"].tolist() == pytest.approx([0.4, 0], abs=0.04)
    assert 60 < found.ranges["longest"][0] < 200
    named = lrdbench.diagnose(x, min_scale=4, max_scale=64)
    assert named.ranges.iloc[0, :3].tolist() == pytest.approx([4, 64, 0.4], rel=0.1)
    assert lrdbench.diagnose(x, max_scale=5000).verdict == "inconclusive"


def test_what_a_filter_emptied_is_left_out():
    passed = signal.sosfiltfilt(
        signal.butter(4, 2 / 100, "high", output="sos"), fgn(0.8, None, 8192)
    )
    found = lrdbench.diagnose(passed)
    assert (found.verdict, features(passed, "shift")) == ("inconclusive", [])
    assert "high-pass" in found.reasons[0]
    assert found.ranges["longest"].max() < 100 and found.d_low < 0.3 < found.d_high
    differenced = lrdbench.diagnose(np.diff(fgn(0.5, None)))
    assert differenced.H is None and differenced.d_low < -1 < differenced.d_high < 0


def test_a_long_tail_is_data_and_a_stray_value_is_not():
    flows = np.exp(1.2 * arfima(phi=0.7))
    assert sum(bool(features(x, "outliers")) for x in flows) <= 1
    flow = flows[0].copy()
    flow[700] = -9999
    assert features(flow, "outliers")[0]["positions"] == [700]


@pytest.mark.parametrize("size", [20, 1000])
def test_a_huge_step_is_one_shift(size):
    found = lrdbench.diagnose(fgn(0.8, None) + size * STEP)
    assert [each["position"] for each in found.details["features"]] == [N // 2]
    assert found.d == pytest.approx(lrdbench.diagnose(fgn(0.8, None)).d, abs=0.03)


def test_cleaning_can_be_switched_off():
    x = fgn(0.5, None) + 3 * STEP + 3 * CYCLE + 30 * (TIME == 9)
    assert {each["kind"] for each in lrdbench.diagnose(x).details["features"]} == {
        "shift",
        "cycle",
        "outliers",
    }
    assert lrdbench.diagnose(x, clean=False).details["features"] == []


def test_antipersistence():
    found = lrdbench.diagnose(fgn(0.2, None))
    assert found.verdict == "antipersistent"
    assert found.ci_low < 0.2 < found.ci_high <= 0.5


def test_random_walks_are_nonstationary_and_described_by_their_increments():
    assert verdicts(fgn(0.5, 24).cumsum(axis=1))["nonstationary"] >= 19
    path = fgn(0.8, None).cumsum()
    as_noise, as_path = lrdbench.diagnose(path - path.mean()), lrdbench.diagnose(path, kind="path")
    assert (as_noise.suggested_transform, as_path.verdict) == ("diff", "long_memory")
    assert as_noise.ci_low < 0.8 < as_noise.ci_high
    assert as_path.d_low < 1.3 < as_path.d_high and as_noise.d_low < 1.3 < as_noise.d_high


def test_features_are_placed_and_sized():
    noise = fgn(0.5, None)
    (shift,) = features(noise + 2 * (TIME >= 600), "shift")
    assert (shift["position"], shift["size"]) == (pytest.approx(600, abs=8), pytest.approx(2, 0.1))
    (cycle,) = features(noise + 3 * np.sin(2 * np.pi * TIME / 52), "cycle")
    assert (cycle["period"], cycle["size"]) == (pytest.approx(52, 0.01), pytest.approx(3, 0.1))
    (spikes,) = features(noise + 15 * np.isin(TIME, [100, 1500]), "outliers")
    assert spikes["positions"] == [100, 1500]


def test_units_offset_and_container_change_nothing():
    x = fgn(0.8, None)
    plain = lrdbench.diagnose(x)
    for other in (1e-13 * x, 1e12 * (x + 50), x.tolist(), pd.Series(x, name="river")):
        found = lrdbench.diagnose(other)
        assert (found.verdict, found.H) == (plain.verdict, pytest.approx(plain.H, abs=1e-4))
    assert (found["series"], found["n"]) == ("river", N)
    np.testing.assert_array_equal(x, fgn(0.8, None))


@pytest.mark.parametrize(
    ("x", "cause"),
    [
        (fgn(0.8, None, n=40), "40 points.* at least 100"),
        (np.ones(500), "constant"),
        (np.r_[np.inf, fgn(0.8, None)], "infinite"),
        (TIME % 12, "random part"),
        (STEP + TIME**2, "random part"),
    ],
    ids=["short", "constant", "infinite", "calendar", "exact"],
)
def test_what_cannot_be_judged_is_inconclusive_with_the_cause(x, cause):
    found = lrdbench.diagnose(x)
    assert (found.verdict, found.H) == ("inconclusive", None)
    assert pd.Series(found.warnings).str.contains(cause).any()


@pytest.mark.parametrize("lost", [0, 0.3])
def test_the_estimators_are_the_diagnosis(lost):
    batch = np.vstack([fgn(0.8, 2), fgn(0.6, 2), arfima(2, phi=0.8), fgn(0.5, 1).cumsum(axis=1)])
    batch[np.random.default_rng(0).random(batch.shape) < lost] = np.nan
    found = list(map(lrdbench.diagnose, batch))
    scores = lrdbench.estimate_batch(batch, "DiagnosisDiscriminator", kind="noise")["point"]
    assert list(scores) == pytest.approx([each.probabilities["long_memory"] for each in found])
    fits = lrdbench.estimate_batch(batch, "SpectralPosterior", estimand="d")
    expected = [(each.d, each.d_low, each.d_high) for each in found]
    np.testing.assert_allclose(fits[["point", "ci_low", "ci_high"]], expected, atol=1e-9)


@pytest.mark.parametrize("name", ["SpectralPosterior", "DiagnosisDiscriminator"])
def test_the_estimators_give_no_number_where_the_longest_periods_are_hidden(name):
    x = fgn(0.8, None)
    high_passed = signal.filtfilt(*signal.butter(4, 0.04, "highpass"), x)
    assert "high-pass" in lrdbench.estimate(high_passed, name).failure_reason
    x[np.random.default_rng(0).random(N) < 0.7] = np.nan
    assert lrdbench.estimate(x, name).failure_reason.startswith("gaps:")


def test_similar_series_recover_the_model_and_its_contamination():
    x = arfima(None, n=8192, d=0.3, theta=0.6, seed=2)
    like = similar_series(lrdbench.diagnose(x + 4 * x.std() * (np.arange(8192) >= 2048)))
    params = like["generators"][0]["params"]
    assert params["n"] == 8192
    assert min(params["d"]) < 0.3 < max(params["d"])
    assert params["theta"] == pytest.approx(0.6, abs=0.05)
    (step,) = like["operators"]
    assert step["params"] == pytest.approx({"shift": 4, "position": 0.25}, rel=0.2)


def test_series_like_fgn_are_fgn():
    (generator,) = similar_series(lrdbench.diagnose(fgn(0.8, None, n=16384)))["generators"]
    assert generator["family"] == "fGn"
    assert np.mean(generator["params"]["H"]) == pytest.approx(0.8, abs=0.02)


def test_real_series(reference):
    def column(name):
        return pd.read_csv(reference / "data" / name).iloc[:, 1].to_numpy(float)

    nile = lrdbench.diagnose(column("nile_minima.csv"))
    assert nile.verdict == "long_memory"
    assert nile.ci_low < 0.84 < 0.90 < nile.ci_high
    assert not features(column("nile_minima.csv"), "outliers")
    assert lrdbench.diagnose(column("nbs_weight.csv")).verdict in ("inconclusive", "long_memory")
    prices = column("jpy_usd_daily.csv")
    found = lrdbench.diagnose(prices)
    assert (found.verdict, found.suggested_transform) == ("nonstationary", "log_return")
    assert lrdbench.diagnose(np.diff(np.log(prices))).verdict == "short_memory"
