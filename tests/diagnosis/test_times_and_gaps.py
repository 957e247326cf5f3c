"""The diagnosis of series with a calendar, gaps and units."""

import numpy as np
import pandas as pd
import pytest

import lrdbench
from lrdbench.core.errors import InputError

N = 3000
NOISE = lrdbench.simulate("fGn", n=N, H=0.75, seed=1)
DAYS = pd.date_range("1990-01-01", periods=N)
DAILY = pd.Series(NOISE + 4 * np.sin(2 * np.pi * np.arange(N) / 365.25), DAYS)
LOST = np.isin(np.arange(N) // 100, [4, 13, 21])


def told(found):
    return " ".join([*found.warnings, *(each["description"] for each in found.details["features"])])


def test_a_season_keeps_its_phase_across_gaps_however_they_are_marked():
    complete, marked = lrdbench.diagnose(DAILY), lrdbench.diagnose(DAILY.mask(LOST))
    assert complete.verdict == marked.verdict == "long_memory"
    assert marked.d == pytest.approx(complete.d, abs=0.02)
    (cycle,) = marked.details["features"]
    assert cycle["period"] == pytest.approx(365.25, rel=0.01)
    assert "300 of 3,000 points" in told(marked) and " days" in cycle["description"]
    absent = DAILY[~LOST]
    for x in (
        absent,
        absent.to_period("D"),
        absent.tz_localize("Europe/Oslo"),
        absent.set_axis(absent.index.date),
        DAILY.reset_index(drop=True)[~LOST],
        DAILY.mask(LOST).to_numpy(),
    ):
        assert lrdbench.diagnose(x).d == pytest.approx(marked.d)


def test_scattered_gaps_do_not_bias_d():
    kept = np.random.default_rng(1).random(N) > 0.2
    for x in (NOISE, NOISE.cumsum()):
        found = lrdbench.diagnose(np.where(kept, x, np.nan))
        assert found.d == pytest.approx(lrdbench.diagnose(x).d, abs=0.03)


@pytest.mark.parametrize(
    "index",
    [
        pd.bdate_range("1990-01-01", periods=N + 100).delete(np.arange(7, N + 100, 31)),
        pd.date_range("1700-01-01", periods=N, freq="MS", unit="s"),
        pd.to_timedelta(np.random.default_rng(2).uniform(0.5, 1.5, N).cumsum(), unit="s"),
        DAYS[::-1],
        pd.Index([f"row {row}" for row in range(N)]),
    ],
    ids=["trading days", "months", "heartbeats", "newest first", "text"],
)
def test_what_is_no_gap(index):
    found = lrdbench.diagnose(pd.Series(NOISE, index))
    assert found.d == pytest.approx(lrdbench.diagnose(NOISE).d)
    assert "gaps" not in told(found)


def test_a_series_that_is_mostly_gaps_is_taken_in_order_and_says_so():
    x = pd.Series(NOISE, np.arange(N) + 10**12 * (np.arange(N) > 5))
    assert "more gaps than values" in told(lrdbench.diagnose(x))


def test_a_shift_has_its_date_and_its_row():
    x = (DAILY + 20 * (DAYS >= "1995-03-01"))[~LOST]
    shift, _ = lrdbench.diagnose(x).details["features"]
    assert "on 1995-03-01" in shift["description"]
    assert x.index[shift["position"]] == pd.Timestamp("1995-03-01")


def test_the_smallest_scale_takes_samples_or_a_time():
    found = lrdbench.diagnose(NOISE, min_scale=30)
    assert found.details["model"]["frequencies_used"] == N // 30
    assert lrdbench.diagnose(pd.Series(NOISE, DAYS), min_scale="30d").d == found.d
    timed = lrdbench.diagnose(NOISE, min_scale="3s", sampling_rate=10)
    assert (timed.d, timed.details["scales"]["text"]) == (found.d, "3 s to 5 minutes")
    assert "125 points" in lrdbench.diagnose(NOISE, min_scale=500).reasons[0]
    with pytest.raises(InputError, match="sampling_rate"):
        lrdbench.diagnose(NOISE, min_scale="3s")


def test_daily_temperature_with_gaps(reference):
    """Local Whittle on its anomalies gives H of about 0.67."""
    table = pd.read_csv(reference / "more_data/temuco_tmax.csv", index_col=0, parse_dates=True)
    found = lrdbench.diagnose(table["tmx"])
    assert (found.verdict, found.H) == ("long_memory", pytest.approx(0.67, abs=0.03))
