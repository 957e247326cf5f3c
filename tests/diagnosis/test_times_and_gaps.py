"""The diagnosis of series with a calendar, gaps and units."""

import numpy as np
import pandas as pd
import pytest

import lrdbench
from lrdbench.core.errors import InputError
from lrdbench.diagnosis.prior import Thinning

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
        assert lrdbench.diagnose(x).d == pytest.approx(marked.d, abs=0.003)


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
        DAYS[::-1],
        pd.Index([f"row {row}" for row in range(N)]),
    ],
    ids=["trading days", "months", "newest first", "text"],
)
def test_what_is_no_gap(index):
    found = lrdbench.diagnose(pd.Series(NOISE, index))
    assert found.d == pytest.approx(lrdbench.diagnose(NOISE).d, abs=0.003)
    assert "gaps" not in told(found)


def test_a_series_that_is_mostly_gaps_says_so():
    x = pd.Series(NOISE, np.arange(N) + 10**12 * (np.arange(N) > 5))
    assert "nearly all gaps" in lrdbench.diagnose(x).reasons[0]


def test_a_shift_has_its_date_and_its_row():
    x = (DAILY + 20 * (DAYS >= "1995-03-01"))[~LOST]
    shift, _ = lrdbench.diagnose(x).details["features"]
    assert "on 1995-03-01" in shift["description"]
    assert x.index[shift["position"]] == pd.Timestamp("1995-03-01")


def test_the_smallest_scale_takes_samples_or_a_time():
    found = lrdbench.diagnose(NOISE, min_scale=30)
    assert found.ranges["shortest"].min() == pytest.approx(30, abs=0.2)
    assert lrdbench.diagnose(pd.Series(NOISE, DAYS), min_scale="30d").d == found.d
    timed = lrdbench.diagnose(NOISE, min_scale="3s", sampling_rate=10)
    assert timed.d == found.d and timed.details["scales"]["text"].endswith(" s to 5 minutes")
    assert "125 points" in lrdbench.diagnose(NOISE, min_scale=500).reasons[0]
    with pytest.raises(InputError, match="sampling_rate"):
        lrdbench.diagnose(NOISE, min_scale="3s")


def test_daily_temperature_with_gaps(reference):
    """Local Whittle on its anomalies gives H of about 0.67."""
    table = pd.read_csv(reference / "more_data/temuco_tmax.csv", index_col=0, parse_dates=True)
    found = lrdbench.diagnose(table["tmx"])
    assert found.verdict == "long_memory" and found.ci_low < 0.67 < found.ci_high < 0.9


def test_uneven_times_are_used():
    """Taken in order, the dense half would look smoother than the sparse one: long memory."""
    times = np.append(np.arange(0, 1000), np.arange(1000, 30000, 29))
    times = times + np.random.default_rng(3).uniform(0, 0.9, times.size)
    series = lrdbench.simulate("ARFIMA", n=30000, d=0, phi=0.97, size=10, seed=3)
    found = [lrdbench.diagnose(pd.Series(x[times.astype(int)], times)) for x in series]
    assert not {each.verdict for each in found} - {"short_memory", "inconclusive"}
    assert "The times are uneven" in told(found[0])
    assert found[0].ranges["longest"].max() == pytest.approx(30000, rel=0.01)


@pytest.mark.parametrize("uneven", [False, True])
@pytest.mark.parametrize("H", [0.3, 0.8])
def test_sparse_sampling_does_not_pass_for_weaker_memory(H, uneven):
    """The mean of a few values stands for that of all, and its error is white noise."""
    rng = np.random.default_rng(2)
    found = []
    for x in lrdbench.simulate("fGn", n=20000, H=H, size=12, seed=5):
        kept = np.flatnonzero(rng.random(x.size) < 0.1)
        times = kept + uneven * rng.uniform(0, 0.5, kept.size)
        found.append(lrdbench.diagnose(pd.Series(x[kept], times)))
    assert sum(each.d_low <= H - 0.5 <= each.d_high for each in found) >= 11
    assert "short_memory" not in {each.verdict for each in found}
    if H > 0.5:
        assert np.mean([each.d for each in found if each.d]) == pytest.approx(0.3, abs=0.05)


def test_the_error_of_a_thinned_mean_is_that_of_sampling_without_replacement():
    """White noise: the mean of 2 has the variance 1/2, and that of all 10 has 1/10."""
    assert np.exp(Thinning(10, 2).log_error(np.zeros(1))) == pytest.approx((1 / 2 - 1 / 10) * 10)


@pytest.mark.parametrize("fill", ["interpolate", "ffill"])
def test_filled_gaps_are_gaps(fill):
    white = pd.Series(lrdbench.simulate("fGn", n=N, H=0.5, seed=4)).round(3)
    lost = np.arange(N) % 300 // 50 == 2
    found = lrdbench.diagnose(getattr(white.mask(lost), fill)().round(3))
    assert found.verdict == "short_memory"
    assert "straight or flat runs" in told(found)


def test_dry_spells_are_not_fills():
    rain = np.maximum(DAILY.to_numpy(), 0).round(1)
    assert "flat runs" not in told(lrdbench.diagnose(rain))


def test_a_missing_code_is_a_gap_unless_declined():
    coded = np.where(LOST, -9999, NOISE)
    found = lrdbench.diagnose(coded)
    assert found.d == lrdbench.diagnose(np.where(LOST, np.nan, NOISE)).d
    assert "-9999" in found.warnings[0]
    assert "-9999" not in " ".join(lrdbench.diagnose(coded, na_values=[]).warnings)


def test_known_offsets_and_periods_are_fitted_without_cleaning():
    x = DAILY + 3 * (DAYS >= "1995-03-01")
    found = lrdbench.diagnose(x, clean=False, offsets=["1995-03-01", "2030-01-01"], periods=["1y"])
    assert found.d == pytest.approx(lrdbench.diagnose(NOISE).d, abs=0.03)
    assert "ignored: 2030-01-01" in told(found) and "that you gave" in told(found)
    for bad, message in (({"offsets": [7]}, "must be a date"), ({"periods": [1]}, "at least 2")):
        with pytest.raises(InputError, match=message):
            lrdbench.diagnose(x, **bad)
