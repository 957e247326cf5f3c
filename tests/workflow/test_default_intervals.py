"""Which interval a study gives when none is asked for, and what it says of it."""

import numpy as np
import pandas as pd
import pytest
from campaigns import observed, study
from in_process import run_jobs

from lrdbench import Estimate, estimate, simulate


def with_error(x):
    return Estimate(0.6, stderr=0.01)


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_recording_gets_the_interval_that_estimate_gives():
    x = simulate("fGn", n=300, H=0.7, seed=1)
    np.savetxt("x.txt", x)
    (fit,) = run_jobs(observed({"path": "x.txt"}, estimators=["RS"])).estimates.itertuples()
    alone = estimate(x, "RS")
    assert (fit.ci_low, fit.ci_high) == pytest.approx((alone.ci_low, alone.ci_high))
    assert "calibrated by simulation, assuming fGn" in fit.diagnostics_json


def test_a_simulated_study_scores_the_bootstrap_of_a_built_in_and_a_functions_own_error():
    mine = {"name": "Mine", "function": with_error}
    fits = run_jobs(study(estimators=["RS", mine])).estimates.set_index("estimator_name")
    assert fits.loc["RS", "bootstrap_point_std"].notna().all()
    np.testing.assert_allclose(fits.loc["Mine", "ci_high"], 0.6196, atol=1e-4)


def test_a_recorded_walk_is_invalid_unless_its_kind_is_given():
    np.savetxt("x.txt", simulate("fGn", n=500, H=0.5, seed=1).cumsum())
    for keys, valid in (({}, False), ({"kind": "noise"}, True), ({"kind": "path"}, True)):
        fits = run_jobs(observed({"path": "x.txt", **keys}, estimators=["WhittleFGN"])).estimates
        assert fits["valid"].tolist() == [valid]


def test_a_recordings_gaps_reach_the_estimator_unless_a_policy_is_set():
    x = simulate("fGn", n=1000, H=0.3, seed=1)
    x[np.random.default_rng(1).random(x.size) < 0.3] = np.nan
    frame = pd.DataFrame({"time": np.arange(x.size), "value": x})
    frame.to_csv("blank.csv", index=False)
    frame.dropna().to_csv("absent.csv", index=False)
    series = [{"path": "blank.csv"}, {"path": "absent.csv"}]
    series.append({"path": "blank.csv", "missing_policy": "drop", "record_id": "closed"})
    last_time = {"name": "Mine", "function": lambda x, t: t[-1], "params": {"n_bootstrap": 0}}
    fits = run_jobs(observed(*series, estimators=["WhittleFGN", last_time])).estimates
    seen = x[~np.isnan(x)]
    timed, closed = (estimate(each, "WhittleFGN").point for each in (x, seen))
    last = frame.dropna()["time"].max()
    assert fits["point"].tolist() == pytest.approx(
        [timed, last, timed, last, closed, seen.size - 1]
    )
