import numpy as np
import pandas as pd
import pytest

from lrdbench.core.durations import DAY, YEAR
from lrdbench.core.times import Times


def times_of(index):
    return Times.of(pd.Series(0.0, index), len(index))


@pytest.mark.parametrize(
    ("index", "unit", "step"),
    [
        (pd.RangeIndex(50), "sample", None),
        (pd.Index([f"row {i}" for i in range(50)]), "sample", None),
        (pd.Index(np.arange(1900, 1950)), "time", None),
        (pd.timedelta_range(0, periods=50, freq="4ms"), "s", 0.004),
        (pd.date_range("2020-03-01", periods=50, tz="Europe/Paris"), "date", DAY),
        (pd.Index(pd.date_range("2020", periods=50).date), "date", DAY),
        (pd.bdate_range("2020", periods=50).delete(20), "date", DAY),
        (pd.period_range("1850-01", periods=50, freq="M"), "date", YEAR / 12),
        (pd.Index(np.round(np.arange(500) / 256, 3)), "time", None),
    ],
)
def test_an_index_without_gaps_fills_an_even_grid(index, unit, step):
    times = times_of(index)
    assert times.unit == unit
    assert times.rate == (step and pytest.approx(1 / step))
    assert times.slots.tolist() == list(range(len(index)))


@pytest.mark.parametrize("kept", [0.9, 0.1])
@pytest.mark.parametrize("frequency", ["h", "D", "MS"])
def test_times_that_are_left_out_are_gaps(frequency, kept):
    rows = np.flatnonzero(np.random.default_rng(1).random(2000) < kept)
    index = pd.date_range("1850", periods=2000, freq=frequency)
    for times in (times_of(index[rows]), times_of(index).take(rows), Times(range(2000)).take(rows)):
        assert times.slots.tolist() == (rows - rows[0]).tolist()


def test_the_times_of_events_are_uneven():
    assert times_of(np.random.default_rng(1).uniform(0.6, 1.2, 500).cumsum()).slots is None
