"""Series as people hold them in Python: tables, masks, ragged lists and large integers."""

import numpy as np
import pandas as pd
import pytest

from lrdbench import InputError, diagnose, estimate, estimate_batch, simulate
from lrdbench.core.arrays import as_series

CLOCK = 1_700_000_000_000_000_000
DAYS = pd.date_range("2020-01-01", periods=300)


@pytest.fixture(scope="module")
def series():
    return simulate("fGn", n=300, H=0.9, seed=1, size=120)


def points(x):
    return estimate_batch(x, "GPH", n_bootstrap=0)["point"]


@pytest.mark.parametrize(
    "index",
    [
        DAYS,
        DAYS.tz_localize("UTC"),
        DAYS.to_period("D"),
        DAYS - DAYS[0],
        pd.Index(DAYS.date),
        DAYS.strftime("%Y-%m-%d"),
        pd.RangeIndex(1700, 2000, name="Year"),
        pd.MultiIndex.from_product([["site"], DAYS]),
    ],
)
def test_rows_under_a_time_index_are_not_fitted_in_silence(series, index):
    frame = pd.DataFrame(series.T, index=index)
    with pytest.raises(InputError, match=r"frame\.T"):
        points(frame)
    with pytest.warns(UserWarning, match=r"frame\.T"):
        points(frame.iloc[:100])
    np.testing.assert_allclose(points(frame.T), points(series))


def test_named_columns_of_a_tall_table_are_pointed_out(series):
    with pytest.warns(UserWarning, match="columns look like the series"):
        points(pd.DataFrame(series.T).add_prefix("channel"))


@pytest.mark.parametrize("gather", [list, tuple, np.ma.stack])
def test_masks_are_kept(series, gather):
    masked = np.ma.masked_array(series[0], mask=np.arange(300) == 7)
    table = estimate_batch(gather([series[1], masked]), "GPH")
    assert ["gaps_closed_up" in each for each in table["warnings"]] == [False, True]
    assert estimate(gather([masked]), "GPH").point == estimate(masked.filled(np.nan), "GPH").point


def test_series_may_differ_in_length(series):
    ragged = [series[0], series[1, :150].tolist(), series[2, :3], pd.Series(series[3])]
    alone = [estimate(each, "DFA", seed=3) for each in ragged]
    named = dict(zip("wxyz", ragged, strict=True))
    for given in (ragged, named, pd.Series(named)):
        table = estimate_batch(given, "DFA", seed=3)
        assert list(table.index) == ([0, 1, 2, 3] if given is ragged else list("wxyz"))
        assert table["failure_reason"].tolist() == [each.failure_reason for each in alone]
        expected = np.array([[each.point, each.ci_low] for each in alone], dtype=float)
        np.testing.assert_allclose(table[["point", "ci_low"]], expected)


@pytest.mark.parametrize(
    "held_as",
    [
        lambda k: k + CLOCK,
        lambda k: k - CLOCK,
        lambda k: (k + CLOCK).astype(np.uint64) + np.uint64(2**63),
        lambda k: [int(each) + 10**30 for each in k],
        lambda k: pd.Series(k + CLOCK, dtype="Int64"),
        lambda k: pd.DataFrame({"ns": k + CLOCK}),
        lambda k: np.ma.masked_array(k + CLOCK),
    ],
)
def test_large_integers_keep_their_digits(series, held_as):
    counts = np.round(20 * series[0]).astype(np.int64)
    expected = pytest.approx(estimate(counts, "GPH").point, abs=1e-9)
    assert estimate(held_as(counts), "GPH").point == expected
    assert points([held_as(counts), counts]).tolist() == [expected] * 2


def test_large_integers_in_a_table_with_gaps_and_in_a_diagnosis(series):
    counts = np.round(20 * series[:2]).astype(np.int64)
    np.testing.assert_allclose(points(counts + np.array([[CLOCK], [-CLOCK]])), points(counts))
    for gappy in ([CLOCK + 1, None, CLOCK], pd.Series([CLOCK + 1, None, CLOCK], dtype="Int64")):
        np.testing.assert_array_equal(as_series(gappy), [1, np.nan, 0])
    assert as_series([CLOCK, CLOCK], level_matters=True).tolist() == [CLOCK, CLOCK]
    assert pytest.approx(diagnose(counts[0]).H, abs=1e-6) == diagnose(counts[0] + CLOCK).H


@pytest.mark.parametrize(
    "x", [[10**400, 1], range(10**30), pd.Series(DAYS.tz_localize("UTC")), DAYS, [1j, 2], {1, 2}]
)
def test_what_is_not_a_series_of_real_numbers_is_refused(x):
    for function in (estimate, estimate_batch):
        with pytest.raises(InputError, match="real numbers"):
            function(x, "DFA")
