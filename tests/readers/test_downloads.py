"""Invented files in the layouts of public data sets. Expected values are read here by NumPy."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from readers.reading_aids import by_column, codes, read

CASES = Path(__file__).with_name("cases")
MONTHLY = np.loadtxt(CASES / "grid_expected.txt")


def column(name, at, skip, delimiter=",", rows=None):
    return np.loadtxt(CASES / name, delimiter=delimiter, skiprows=skip, usecols=at, max_rows=rows)


def printed(name, at):
    texts = pd.read_csv(CASES / name).iloc[::-1, at]
    return [float(text.replace(",", "").rstrip("%")) for text in texts]


FRENCH = {"A": column("yyyymm_unnamed.csv", 1, 3), "B": column("yyyymm_unnamed.csv", 2, 3)}
EXPECTED = {
    "grid_year_by_month.csv": ({"value": MONTHLY}, []),
    "grid_stars.csv": ({"value": MONTHLY[:1796]}, ["missing_values_dropped"]),
    "grid_repeated_header.txt": ({"value": np.round(100 * MONTHLY)}, []),
    "counts_minus_one.csv": (
        {str(at + 1): (x := column("counts_minus_one.csv", at, 0, ";"))[x != -1] for at in (4, 5)},
        ["missing_code", "missing_values_dropped"],
    ),
    "three_line_header.csv": (
        {
            name: column("three_line_header.csv", at, 3)
            for name, at in (("Close", 1), ("Volume", 2))
        },
        [],
    ),
    "rdb_format_row.txt": ({"flow": column("rdb_format_row.txt", 3, 3, "\t")}, []),
    "percent_comments.txt": (
        {str(at + 1): column("percent_comments.txt", at, 6, None) for at in (2, 3)},
        [],
    ),
    "year_m_d.txt": ({"Index": column("year_m_d.txt", 3, 1, None)}, []),
    "eeg_packet_times.txt": (
        {"EXG Channel 0": column("eeg_packet_times.txt", 1, 2)},
        ["coarse_time_stamps"],
    ),
    "sections_rr.hrm": ({"[HRData]": column("sections_rr.hrm", 0, 12)}, ["other_table"]),
    "yyyymm_unnamed.csv": (FRENCH, []),
    "yyyymm_two_tables.csv": (FRENCH, ["other_table"]),
    "percent_column.csv": (
        {"Price": printed("percent_column.csv", 1), "Change %": printed("percent_column.csv", 2)},
        ["newest_first"],
    ),
    "market_holidays.csv": ({"Close": column("market_holidays.csv", 1, 1)}, []),
}


@pytest.mark.parametrize("name", EXPECTED)
def test_a_download_gives_its_series_and_nothing_else(name):
    values, warnings = EXPECTED[name]
    found = by_column(read(CASES, path=name, value_columns="auto"))
    assert list(found) == list(values)
    for key, series in found.items():
        np.testing.assert_array_equal(series.values, values[key])
        assert codes(series) == warnings


def test_a_grid_is_joined_unless_columns_are_asked_for():
    (series,) = read(CASES, path="grid_year_by_month.csv")
    assert series.record_id == "grid_year_by_month"
    assert series.times.index().equals(
        pd.date_range("1851", periods=1800, freq="MS", unit=series.times.index().unit)
    )
    months = read(CASES, path="grid_year_by_month.csv", value_columns="all")
    assert [(s.values.size, codes(s)) for s in months] == [(150, ["table_not_joined"])] * 12
    (march,) = read(CASES, path="grid_year_by_month.csv", value_column="mar")
    assert (march.values.tolist(), march.warnings) == (MONTHLY[2::12].tolist(), ())


def test_packet_times_give_the_rate_and_the_counter_is_never_a_series():
    (series,) = read(CASES, path="eeg_packet_times.txt")
    assert series.sampling_rate == pytest.approx(250)
    (series,) = read(CASES, path="eeg_packet_times.txt", value_columns="all", ignore_time=True)
    assert series.annotations["value_column"] == "EXG Channel 0"


def test_the_second_table_is_reached_by_skipping_the_first():
    found = read(CASES, path="yyyymm_two_tables.csv", skip_rows=724, value_columns="auto")
    np.testing.assert_array_equal(found[0].values, column("yyyymm_two_tables.csv", 1, 726, rows=60))
