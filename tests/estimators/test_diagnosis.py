"""Verdicts on series whose truth is known. The full rates are in benchmarks/diagnosis.py."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom

import lrdbench
from lrdbench.diagnosis.lookalike import lookalike

N, REPLICATES = 2048, 16
TIME = np.arange(N)
STEP = 1.0 * (TIME >= N // 2)
CYCLE = np.sin(2 * np.pi * TIME / 365.25)


def arfima(size=REPLICATES, **params):
    return lrdbench.simulate("ARFIMA", **{"n": N, "d": 0.0, "seed": 1} | params, size=size)


def fgn(H, size=REPLICATES, n=N):
    return lrdbench.simulate("fGn", n=n, H=H, seed=2, size=size)


def at_least(rate, outcomes):
    """Fails once in a hundred seeds, or less, if the true rate is the promised one."""
    return sum(outcomes) >= binom.ppf(0.01, len(outcomes), rate)


def features(x, kind):
    return [found for found in lrdbench.diagnose(x).details["features"] if found["kind"] == kind]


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


@pytest.mark.parametrize("case", LOOKALIKES)
def test_what_only_looks_like_long_memory_is_not_called_so(case):
    verdicts = [lrdbench.diagnose(x).verdict for x in LOOKALIKES[case]()]
    assert at_least(0.93, [verdict != "long_memory" for verdict in verdicts])
    assert verdicts.count("short_memory") > REPLICATES / 2


@pytest.mark.parametrize(
    ("added", "rate"), [(0, 0.9), (STEP, 0.75), (CYCLE, 0.75)], ids=["clean", "step", "cycle"]
)
def test_long_memory_is_found_and_its_interval_covers(added, rate):
    found = [lrdbench.diagnose(x) for x in fgn(0.8) + added]
    assert at_least(rate, [each.verdict == "long_memory" for each in found])
    assert at_least(0.9, [bool(each.H) and each.ci_low <= 0.8 <= each.ci_high for each in found])


def test_antipersistence():
    found = lrdbench.diagnose(fgn(0.2, None))
    assert found.verdict == "antipersistent"
    assert found.ci_low < 0.2 < found.ci_high <= 0.5


def test_random_walks_are_nonstationary_and_described_by_their_increments():
    found = [lrdbench.diagnose(x) for x in fgn(0.5).cumsum(axis=1)]
    assert at_least(0.95, [each.verdict == "nonstationary" for each in found])
    path = fgn(0.8, None).cumsum()
    as_noise, as_path = lrdbench.diagnose(path - path.mean()), lrdbench.diagnose(path, kind="path")
    assert (as_noise.suggested_transform, as_path.verdict) == ("diff", "long_memory")
    assert as_noise.ci_low < 0.8 < as_noise.ci_high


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
        (np.r_[np.nan, fgn(0.8, None)], "missing or infinite"),
        (TIME % 12, "random part"),
    ],
    ids=["short", "constant", "gap", "calendar"],
)
def test_what_cannot_be_judged_is_inconclusive_with_the_cause(x, cause):
    found = lrdbench.diagnose(x)
    assert (found.verdict, found.H) == ("inconclusive", None)
    assert pd.Series(found.warnings).str.contains(cause).any()


def test_the_discriminator_agrees_with_the_verdict():
    batch = np.vstack([fgn(0.8, 2), fgn(0.6, 4), arfima(2, phi=0.8), fgn(0.5, 2).cumsum(axis=1)])
    scores = lrdbench.estimate_batch(batch, "DiagnosisDiscriminator")["point"]
    assert list(scores >= 0.5) == [lrdbench.diagnose(x).verdict == "long_memory" for x in batch]


def test_a_lookalike_recovers_the_model_and_its_contamination():
    x = arfima(None, n=8192, d=0.3, theta=0.6, seed=2)
    like = lookalike(lrdbench.diagnose(x + 4 * x.std() * (np.arange(8192) >= 2048)))
    params = like["generators"][0]["params"]
    assert params["n"] == 8192
    assert min(params["d"]) < 0.3 < max(params["d"])
    assert params["theta"] == pytest.approx(0.6, abs=0.05)
    (step,) = like["operators"]
    assert step["params"] == pytest.approx({"shift": 4, "position": 0.25}, rel=0.2)


def test_series_like_fgn_are_fgn():
    (generator,) = lookalike(lrdbench.diagnose(fgn(0.8, None, n=16384)))["generators"]
    assert generator["family"] == "fGn"
    assert np.mean(generator["params"]["H"]) == pytest.approx(0.8, abs=0.02)


def test_real_series(reference):
    def column(name):
        return pd.read_csv(reference / "data" / name).iloc[:, 1].to_numpy(float)

    nile = lrdbench.diagnose(column("nile_minima.csv"))
    assert nile.verdict == "long_memory"
    assert nile.ci_low < 0.84 < 0.90 < nile.ci_high
    prices = column("jpy_usd_daily.csv")
    found = lrdbench.diagnose(prices)
    assert (found.verdict, found.suggested_transform) == ("nonstationary", "log_return")
    assert lrdbench.diagnose(np.diff(np.log(prices))).verdict == "short_memory"
