"""What the reader makes of a well-formed table: columns, time, missing values and labels."""

import datetime
import hashlib
import json

import numpy as np
import pandas as pd
import pytest
from pydantic import ValidationError
from readers.reading_aids import codes, read, refusal

from lrdbench.readers.options import SeriesFile, SeriesLabels
from lrdbench.readers.read import inline_series

NOISE = np.random.default_rng(0).standard_normal(60).round(4)
GAPPY = "t,x\n1,NA\n2,1\n3,\n4,#N/A\n5,4\n6,5\n7,3\n8,inf\n9,7\n"


def table(**columns):
    return pd.DataFrame(columns).to_csv(index=False)


def test_annotations_and_quality_figures(tmp_path):
    text = "t,value,other\n1,2,0\n2,,0\n3,5,0\n4,1,0\n,9,0\n"
    metadata = {"subject": "s1", "value_column": "taken", "day": datetime.date(2024, 1, 2)}
    (series,) = read(tmp_path, text, time_column="T", sampling_rate=2, metadata=metadata)
    assert (series.record_id, series.source_name) == ("data", "data.csv")
    assert series.qc == {
        **{"original_sample_count": 5, "retained_sample_count": 3, "missing_sample_count": 2},
        **{"missing_fraction": 0.4, "duration": 3, "time_start": 1, "time_end": 4},
        **{"value_min": 1, "value_max": 5, "value_mean": 8 / 3},
        "value_std": pytest.approx(26**0.5 / 3),
    }
    assert json.loads(json.dumps(series.annotations)) == {
        "source_path": "data.csv",
        "as_read": "column 'value', 5 values by 't' from 1 to 4, even steps, 2 missing; "
        "first 2, last 1",
        "left_out": "'other' (not asked for)",
        "source_sha256": hashlib.sha256(text.encode()).hexdigest(),
        **{"value_column": "value", "time_column": "t", "missing_policy": "drop", "qc": series.qc},
        **{"original_row_count": 5, "retained_sample_count": 3, "missing_sample_count": 2},
        **{"sampling_rate": 2, "subject": "s1", "day": "2024-01-02"},
        "metadata": metadata | {"day": "2024-01-02"},
    }


@pytest.mark.parametrize(
    ("policy", "expected", "code"),
    [
        ("drop", [1, 4, 5, 3, 7], "missing_values_dropped"),
        ("interpolate", [1, 2, 3, 4, 5, 3, 5, 7], "missing_values_interpolated"),
        ("longest_run", [4, 5, 3], "longest_run_kept"),
    ],
)
def test_missing_policies(tmp_path, policy, expected, code):
    (series,) = read(tmp_path, GAPPY, missing_policy=policy)
    assert series.values.tolist() == expected
    assert codes(series) == [code]
    assert "4 of 9 samples are missing (first at line 2)" in series.warnings[0]
    refusal(
        tmp_path, GAPPY, "line 2: .* missing_policy", missing_policy="error", value_columns="all"
    )


def test_an_empty_line_in_one_column_is_a_missing_sample(tmp_path):
    (series,) = read(tmp_path, "x\n1\n\n3\n7\n\n", missing_policy="interpolate")
    assert series.values.tolist() == [1, 2, 3, 7]


@pytest.mark.parametrize(
    ("transform", "expected"),
    [
        ("diff", [7, -6]),
        ("log", np.log(2) * np.array([0, 3, 1])),
        ("log_return", np.log(2) * np.array([3, -2])),
        ("abs_log_return", np.log(2) * np.array([3, 2])),
    ],
)
def test_transforms_follow_the_order_of_time(tmp_path, transform, expected):
    (series,) = read(tmp_path, "year,x\n2003,2\n2002,8\n2001,1\n", transform=transform)
    np.testing.assert_allclose(series.values, expected)
    assert codes(series) == ["newest_first"]
    assert (series.qc["time_start"], series.qc["duration"]) == (2001, 2)
    refusal(tmp_path, "x\n1\n0\n", "line 3: 0 .* no logarithm", transform="log")


@pytest.mark.parametrize(
    ("times", "message"),
    [
        ([1, 2, 4, 3, 5], "line 5: '3' .* out of order after line 4"),
        ([1, 2, 2, 3, 4], "line 4: '2' .* repeats the time of line 3"),
        ([f"2024-02-{day}" for day in range(26, 31)], "line 6: '2024-02-30' .* not a date"),
    ],
)
def test_bad_times(tmp_path, times, message):
    text = table(time=times, x=NOISE[:5])
    refusal(tmp_path, text, message, time_column="time")
    refusal(tmp_path, text, message, value_columns="all")
    refusal(tmp_path, text, message, value_columns=["x"])
    assert codes(read(tmp_path, text, value_column="x")[0]) == ["time_not_used"]
    (series,) = read(tmp_path, text, value_columns="all", ignore_time=True)
    assert (series.values.tolist(), series.warnings) == (NOISE[:5].tolist(), ())


def test_times_of_an_unknown_form_are_an_error_only_if_named(tmp_path):
    text = table(date=[f"week {week}" for week in range(60)], x=NOISE)
    assert codes(read(tmp_path, text, value_columns="all")[0]) == ["time_not_used"]
    refusal(tmp_path, text, "'week 0', which are not numbers or dates", time_column="date")


@pytest.mark.parametrize(
    ("times", "expected"),
    [
        (np.r_[:30, 40:70], ["time_gaps"]),
        (np.cumsum(10 + NOISE), ["uneven_time_steps"]),
        ((np.arange(60) / 256).round(3), []),
        (pd.date_range("2023-01-02", periods=60, freq="B"), []),
        (pd.date_range("2023-01-31", periods=60, freq="ME"), []),
        (pd.period_range("1959Q1", periods=60, freq="Q"), []),
        (pd.date_range("2023-03-25", periods=60, freq="h", tz="Europe/Berlin"), []),
        (pd.date_range("2023-03-01", periods=60, freq="D", tz="Europe/Berlin"), []),
        (pd.date_range("2023-01-01", periods=61, freq="MS").delete(7), ["time_gaps"]),
    ],
)
def test_spacing(tmp_path, times, expected):
    assert codes(read(tmp_path, table(time=times, x=NOISE), time_column="time")[0]) == expected


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (np.r_[np.arange(99), 99, 3], []),
        (np.r_[NOISE, [0.5] * 20, NOISE], ["flat_stretch"]),
        (np.random.default_rng(1).poisson(0.1, 2000), []),
        (np.r_[NOISE, NOISE.sum()], ["possible_totals_row"]),
    ],
)
def test_suspicious_values_are_kept_with_a_warning(tmp_path, values, expected):
    (series,) = read(tmp_path, table(x=values))
    np.testing.assert_array_equal(series.values, values)
    assert codes(series) == expected


@pytest.mark.parametrize("found", [[-9999, -999], [9.96921e36]])
def test_a_code_is_a_gap_unless_that_is_declined(tmp_path, found):
    (series,) = read(tmp_path, table(x=np.r_[NOISE, found]))
    assert series.values.tolist() == NOISE.tolist()
    assert codes(series) == ["missing_code", "missing_values_dropped"]
    assert read(tmp_path, na_values=[])[0].values.tolist() == [*NOISE, *found]


def test_a_code_in_one_column_may_be_a_value_in_the_next(tmp_path):
    text = table(direction=np.arange(60) * 99 % 360, height=np.where(NOISE > 1, 99, NOISE))
    direction, height = read(tmp_path, text, value_columns=["direction", "height"])
    assert (direction.values[1], height.values.tolist()) == (99, NOISE[NOISE <= 1].tolist())


def test_a_listed_code_is_missing_however_it_is_written(tmp_path):
    (series,) = read(tmp_path, "t,x\n998,1\n999,2\n1000,999.00\n1001,3", na_values=[999])
    assert series.values.tolist() == [1, 2, 3]


def test_all_takes_numbers_that_are_neither_time_nor_an_index(tmp_path):
    count = np.arange(60)
    text = table(
        **{"Unnamed: 0": count, "Time (s)": count / 4, "subject_id": 7, "line": count + 100},
        **{"T": NOISE, "reaction_time": -NOISE, "note": "ok", "total": np.cumsum(NOISE**2 + 1)},
        bad=["oops" if at == 30 else x for at, x in enumerate(NOISE)],
    )
    found = read(tmp_path, text, value_columns="all")
    names = ["T", "reaction_time", "bad"]
    assert [series.record_id for series in found] == [f"data_{name}" for name in names]
    assert [series.annotations["channel"] for series in found] == names
    assert found[0].annotations["time_column"] == "Time (s)"
    assert [series.values.size for series in found] == [60, 60, 0]
    assert "line 32: 'oops'" in found[2].unusable
    refusal(tmp_path, text, "line 32: 'oops'", value_column="bad")
    refusal(tmp_path, text, "did you mean 'reaction_time'", value_column="reaction")
    found = read(tmp_path, text, value_columns=["Reaction Time", "line"], metadata={"channel": "A"})
    assert [series.annotations["channel"] for series in found] == ["A", "A"]
    assert found[1].values[0] == 100


def test_a_name_matches_with_or_without_its_single_quotes(tmp_path):
    for name in ("'b'", "b"):
        (series,) = read(tmp_path, "'a','b'\n1.5,2\n0.5,7\n", value_column=name)
        assert series.values.tolist() == [2, 7]


def test_columns_of_one_name(tmp_path):
    text = "x,x\n1.5,2\n0.5,1\n"
    assert [s.record_id for s in read(tmp_path, text, value_columns="all")] == [
        "data_x",
        "data_x.2",
    ]
    refusal(tmp_path, text, "2 columns are named 'x'", value_column="x")


def test_globs(tmp_path):
    folder = tmp_path / "study [1]"
    folder.mkdir()
    for number, name in enumerate(["b/rest.csv", "a/rest.csv", "a/task[2].csv", "a/~$rest.csv"]):
        assert read(folder, f"x\n{number}.5\n9\n", path=name)[0].values[0] == number + 0.5

    def ids(path, **keys):
        return [series.record_id for series in read(folder, path=path, **keys)]

    assert ids("a/*.csv") == ids(f"{tmp_path}/*/a/*") == ["rest", "task[2]"]
    assert ids("**/rest.csv", record_id="eeg") == ["eeg_a_rest", "eeg_b_rest"]
    refusal(folder, None, "no file matches", path="*.tsv")
    refusal(folder, None, r"is a folder; .* a/\*.csv", path="a")
    refusal(
        folder, None, "^b/rset.csv: file not found.* did you mean 'rest.csv'", path="b/rset.csv"
    )


def test_a_file_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("lrdbench.readers.table.MAX_SERIES_LENGTH", 59)
    refusal(tmp_path, table(x=NOISE), "60 rows; the limit is 59")


@pytest.mark.parametrize(
    "keys",
    [
        {"value_column": "a", "value_columns": "all"},
        {"value_columns": []},
        {"delimiter": "ab"},
        {"time_column": "t", "ignore_time": True},
    ],
)
def test_contradictory_keys(keys):
    with pytest.raises(ValidationError):
        SeriesFile(path="a.csv", **keys)


def test_inline_values():
    labels = SeriesLabels(kind="path", metadata={"subject": 3})
    series = inline_series(labels, [1, np.nan, 2, 3, -9999], "study_inline_0")
    np.testing.assert_array_equal(series.values, [1, np.nan, 2, 3, np.nan])
    assert (series.record_id, series.kind) == ("study_inline_0", "path")
    assert series.annotations == {"subject": 3, "metadata": {"subject": 3}}
    assert "-9999" in series.warnings[0]
    assert "value 5" in series.warnings[0]


def test_the_reference_series(reference):
    files = sorted((reference / "data").glob("*.csv"))
    assert files
    for file in files:
        expected = np.loadtxt(file, delimiter=",", skiprows=1, usecols=1)
        series = read(file.parent, path=file.name, value_columns="all")[0]
        np.testing.assert_array_equal(series.values, expected)
        assert series.annotations["time_column"] == file.read_text().split(",")[0]
