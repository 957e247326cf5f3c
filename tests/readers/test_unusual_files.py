"""Invented files in layouts that are easily misread, and the keys that are written for them."""

from pathlib import Path

import numpy as np
import pytest
import yaml
from readers.reading_aids import by_column, codes, read, refusal
from readers.test_forms import FORMS
from readers.test_layouts import ONLY_X, X, rows
from typer.testing import CliRunner

from lrdbench.cli.app import app
from lrdbench.readers.read import explicit_entry

CASES = Path(__file__).with_name("cases")
# File -> its time column, and each series' count of samples and of missing ones.
EXPECTED = {
    "wrist_start_and_rate.csv": (None, {"1": (1200, 0)}),
    "age_steps_change.csv": ("Age [ky BP]", {"d18O [permil]": (500, 0)}),
    "even_depth_uneven_age.csv": ("Age [yr BP]", {"d18O [permil]": (400, 0)}),
    "header_above_commented_rows.txt": ("Age", {"Deuterium": (400, 0), "Temperature": (400, 0)}),
    "basin_yr_mnth_dy.txt": ("YR", {"TAIR": (800, 0), "OBS_RUN": (800, 0)}),
    "buoy_mm.txt": ("YY", {"WDIR": (720, 3), "WSPD": (720, 0), "DPD": (720, 600)}),
    "buoy_nines.txt": ("YY", {"WSPD": (720, 0), "WVHT": (720, 600)}),
    "tide_gauge.rlrdata": ("1", {"2": (720, 21)}),
    "gnss_yymmmdd.tenv3": (
        "YYMMMDD",
        dict.fromkeys(["__east(m)", "_north(m)", "____up(m)"], (400, 0)),
    ),
    "gnss_minutes_seconds.series": ("6", dict.fromkeys("234", (400, 0))),
    "station_marks_provisional.txt": ("yyyy", {"tmax": (877, 0), "sun": (877, 24)}),
    "chart_top_bottom.txt": ("ChannelTitle=", {"Pressure": (600, 0), "Flow": (600, 0)}),
    "activity_markers.AWD": (None, {"X": (1440, 0)}),
    "archive_text_three_tables.txt": (
        "GasAge",
        dict.fromkeys(["CO2", "CO2corr.", "sigmaA", "d13C", "d13Ccorr.", "sigmaB"], (45, 0)),
    ),
    "bank_named_by_stamp.csv": ("1", {"XX.D.AAA.BBB.000": (600, 174)}),
}


@pytest.mark.parametrize("name", EXPECTED)
def test_a_file_gives_its_series_at_their_times(name):
    time, counts = EXPECTED[name]
    found = by_column(read(CASES, path=name, value_columns="auto"))
    qc = {key: series.qc for key, series in found.items()}
    assert {
        k: (q["original_sample_count"], q["missing_sample_count"]) for k, q in qc.items()
    } == counts
    assert {series.annotations.get("time_column") for series in found.values()} == {time}


@pytest.mark.parametrize(
    ("name", "said"),
    [
        (
            "wrist_start_and_rate.csv",
            "at 1 a second for 1200 s, 0 missing; first 67.61, last 67.13",
        ),
        ("activity_markers.AWD", "first 63, last 141"),
        ("basin_yr_mnth_dy.txt", "from 1990-10-01 to 1992-12-08, even steps"),
        ("gnss_yymmmdd.tenv3", "from 1999-06-01 to 2000-07-09, 5 steps absent in 1 gap"),
        ("gnss_minutes_seconds.series", "from 1999-06-01 to 2000-07-09, 5 steps absent in 1 gap"),
        ("buoy_nines.txt", "buoy_nines.txt: 'GST' (empty)"),
    ],
)
def test_the_command_shows_what_was_read_and_the_keys(name, said):
    shown = CliRunner().invoke(app, ["read", str(CASES / name)], catch_exceptions=False).stdout
    assert said in shown
    (entry,) = yaml.safe_load(shown[shown.index("- path:") :])
    assert {"delimiter", "decimal", "header", "value_columns"} <= entry.keys()


def test_a_rate_is_taken_from_the_interval_that_the_notes_state():
    assert read(CASES, path="chart_top_bottom.txt", value_column="Flow")[0].sampling_rate == 100


TEXTS = {name: text for name, (text, *_) in ONLY_X.items()} | FORMS
TEXTS |= {file.name: file.read_bytes() for file in sorted(CASES.iterdir())}


@pytest.mark.parametrize("name", TEXTS)
def test_the_written_keys_read_the_same(tmp_path, name):
    def seen(found):
        return [
            (s.record_id, s.values.tolist(), s.warnings, s.annotations["as_read"]) for s in found
        ]

    guessed = read(tmp_path, TEXTS[name], value_columns="auto")
    entry = explicit_entry({"path": "data.csv", "value_columns": "auto"}, tmp_path)
    assert seen(read(tmp_path, **yaml.safe_load(yaml.safe_dump(entry)))) == seen(guessed)


@pytest.mark.parametrize(("years", "width"), [(False, 7), (True, 10)])
def test_one_series_may_run_on_from_line_to_line(tmp_path, years, width):
    lines = ([1200 + at] * years + X[at : at + width].tolist() for at in range(0, X.size, width))
    text = "".join(" ".join(map(str, line)) + "\n" for line in lines)
    refusal(tmp_path, text, "set series_in: lines", value_columns="auto")
    (series,) = read(tmp_path, series_in="lines")
    assert series.values.tolist() == X.tolist()
    assert len(read(tmp_path, series_in="columns", value_columns="auto")) == width


def test_what_only_rises_is_the_series_if_it_is_the_value_or_all_there_is(tmp_path):
    totals = np.cumsum(X).round(2).tolist()
    for header, other in (("value,other", X), ("total,site", ["a"] * X.size)):
        text = "".join(f"{a},{b}\n" for a, b in zip(totals, other, strict=True))
        assert read(tmp_path, f"{header}\n{text}")[0].values.tolist() == totals


def test_two_tables_between_given_ends_are_not_joined(tmp_path):
    text = "a,b\n" + rows("{x},{y}") + "\nc,d\n" + rows("{y},{x}")
    refusal(tmp_path, text, "'c' .* not a number", value_column="a", header=True, skip_footer=0)


@pytest.mark.parametrize(
    ("head", "body"),
    [("flow\n3.5 kg", "{x}"), ("a,b\nERR,3.5", "{x},{y}"), ("a,b\n<0.1,<0.2", "{x},{y}")],
)
def test_a_damaged_first_row_is_no_header_text(tmp_path, head, body):
    refusal(
        tmp_path,
        f"{head}\n{rows(body)}",
        "line 2: .* not a number",
        value_column=head.split()[0].split(",")[0],
    )


@pytest.mark.parametrize(
    ("head", "body"),
    [
        ("flow\nERR", "{x}"),
        ("a,b\nERR,ERR", "{x},{y}"),
        ("site,v\nRoda,ERR", "Roda,{x}"),
        ("date,v\nunknown,3.5", "{t:%F},{x}"),
        ("ERR,3.5", "{x},{y}"),
    ],
)
def test_a_line_that_may_be_header_or_data_is_heard_of(tmp_path, head, body):
    series = read(tmp_path, f"{head}\n{rows(body)}", value_columns="auto")[0]
    assert (series.values.tolist(), codes(series)) == (X.tolist(), ["line_left_out"])
    assert repr(head.split()[-1]) in series.warnings[0]


def test_a_word_for_missing_may_fill_the_first_row(tmp_path):
    text = "a,b\n" + ("Ice,Ice\n" + rows("{x},{y}")) * 3
    found = by_column(read(tmp_path, text, value_columns="auto"))
    assert {name: s.qc["missing_sample_count"] for name, s in found.items()} == {"a": 3, "b": 3}


def test_two_axes_without_names_leave_doubt(tmp_path):
    ages = np.cumsum(np.arange(X.size) + 1.5)
    text = "".join(f"{2 * at},{x},{age}\n" for at, (x, age) in enumerate(zip(X, ages, strict=True)))
    refusal(tmp_path, text, "'1' and '3' .* set time_column", value_columns="auto")
    (series,) = read(tmp_path, time_column="3", value_columns="auto")
    assert (series.values.tolist(), series.times.values.tolist()) == (X.tolist(), ages.tolist())


@pytest.mark.parametrize(
    ("text", "keys"),
    [
        (rows("{t:%d.%Y.%m},{x}"), {"time_column": "1", "time_format": "%d.%Y.%m"}),
        (
            rows("{t:%Y,%j},{x}"),
            {"time_column": ["1", "2"], "time_format": ["year", "day_of_year"]},
        ),
        (rows("{t:%Y,%m,%d},{x}"), {"time_column": ["1", "2", "3"]}),
        (rows("{t:%Y%m%d}{x:5.2f}"), {"widths": [8, 5], "names": ["date", "v"]}),
    ],
    ids=["format", "parts", "parts in turn", "widths"],
)
def test_keys_are_obeyed(tmp_path, text, keys):
    (series,) = read(tmp_path, text, **keys)
    assert series.values.tolist() == X.tolist()
    assert str(series.times.index()[-1].date()) == "2001-01-13"
