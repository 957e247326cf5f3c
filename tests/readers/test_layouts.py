"""One invented series, X, laid out as data centres, markets and recorders publish theirs."""

import numpy as np
import pandas as pd
import pytest
from readers.reading_aids import by_column, codes, read, refusal

N = 744
X, Y = np.random.default_rng(0).normal(20, 3, (2, N)).round(2)
MONTHS = pd.date_range("1950-01", periods=N, freq="MS")
DAYS = pd.date_range("1999-01-01", periods=N)
HOURS = pd.date_range("2023-12-20", periods=N, freq="h")
YEARS = pd.date_range("1200", periods=N, freq="YS", unit="s")
MONDAYS = pd.date_range("1991-02-04", periods=N, freq="7D")
OLD_DAYS = pd.date_range("1980-01-01", periods=N)
WORKDAYS = pd.bdate_range("2015-01-01", periods=N)
MINUTES = pd.date_range("2023-03-01", periods=N, freq="5min")
QUARTERS = pd.date_range("1800", periods=N, freq="QS")
NAMES = [f"{month:%b}" for month in MONTHS[:12]]


def rows(pattern, times=DAYS, stop=N):
    """`f` is the decimal year, `s` the seconds at 256 Hz, `k` a counter of one byte, `b` a bit."""
    return "".join(
        pattern.format(
            t=t, x=x, y=y, i=i, k=i % 256, s=i / 256, b=int(y > 21), m=t.month, d=t.day,
            f=t.year + (t.day_of_year - 0.5) / (365 + t.is_leap_year), u=1.6e9 + i / 256,
        ) + "\n"
        for i, (t, x, y) in enumerate(zip(times[:stop], X, Y, strict=False))
    )  # fmt: skip


def grid(cell="{:7.2f}", after="", labels=range(1950, 2012), values=X, width=12):
    return "".join(
        str(label) + "".join(map(cell.format, row)) + after.format(row.mean(), year=label) + "\n"
        for label, row in zip(labels, values.reshape(-1, width), strict=False)
    )


def pivoted(times, down, across, names=None, **options):
    keys = [getattr(times, part).rename(part) for part in down]
    table = pd.Series(X, pd.MultiIndex.from_arrays([*keys, getattr(times, across)])).unstack()
    return table.set_axis(names or table.columns, axis=1).to_csv(**options)


def cut(text, cells, width=7):
    return text[: -1 - cells * width] + "\n"


JOINED, DROPPED = ["table_joined"], ["missing_values_dropped"]
CODED = ["missing_code", *DROPPED]
# Name -> the text, X's times, and the warnings.
ONLY_X = {
    "months without a year's name": ("    " + "    ".join(NAMES) + "\n" + grid(), MONTHS, []),
    "months by number": (
        "Year," + ",".join(map(str, range(1, 13))) + ",Annual\n" + grid(",{}", ",{:.2f}"),
        MONTHS, [],
    ),
    "months in German": (
        "Jahr;Jan;Feb;Mär;Apr;Mai;Jun;Jul;Aug;Sep;Okt;Nov;Dez\n" + grid(";{}").replace(".", ","),
        MONTHS, [],
    ),
    "months with a prefix, and a station": (
        "ID,YEAR," + ",".join(f"T_{name}" for name in NAMES) + "\n"
        + grid(",{}", labels=[f"7150,{year}" for year in range(1950, 2012)]), MONTHS, [],
    ),
    "overlapping seasons": (
        "Year DJF JFM FMA MAM AMJ MJJ JJA JAS ASO SON OND NDJ\n" + grid(), MONTHS, []
    ),
    "pairs of months": (
        "YEAR " + " ".join(NAMES[at - 1] + NAMES[at] for at in range(12)) + "\n" + grid(),
        MONTHS, [],
    ),
    "water years": (
        "WY " + " ".join(NAMES[9:] + NAMES[:9]) + "\n" + grid(),
        MONTHS - pd.DateOffset(months=3), [],
    ),
    "months unnamed": (grid(), MONTHS, JOINED),
    "months unnamed, and their mean": (grid(after="{:7.2f}"), MONTHS, JOINED),
    "months between a span of years and a code": (
        " 1950 2012\n" + grid() + "2012" + "-99.990" * 12
        + "\n  -99.99\n  Invented index\n 2 m above ground, 1981-2010 mean removed\n see notes\n",
        MONTHS, JOINED + CODED,
    ),
    "months with a row of coverage under each": (
        grid(after="{:7.2f}\n{year}" + "     55" * 12), MONTHS, ["other_table", *JOINED]
    ),
    "months, newest year first": (
        "Year " + " ".join(NAMES) + "\n" + "".join(grid().splitlines(True)[::-1]), MONTHS, []
    ),
    "months sorted by letter": (
        pd.DataFrame(X.reshape(-1, 12), range(1950, 2012), NAMES).sort_index(axis=1).to_csv(),
        MONTHS, [],
    ),
    "a spreadsheet's day numbers": (
        "Date,Close\n" + "".join(
            f"{t.toordinal() - 693594},{x}\n" for t, x in zip(WORKDAYS, X, strict=True)
        ), WORKDAYS, [],
    ),
    "an empty row within the header": (
        "Price,Close\n\nTicker,AB\n\nDate,\n" + rows("{t:%F},{x}"), DAYS, []
    ),
    "months beside another series": (
        "Year " + " ".join(NAMES) + " rain\n" + grid(after="{:7.2f}"), MONTHS, JOINED
    ),
    "months to come filled with nines": (
        "Year " + " ".join(NAMES) + "\n" + grid() + "2012" + "  99.99" * 12, MONTHS, CODED
    ),
    "weeks": ("Week,Sales\n" + rows("{t:%G W%V},{x}", MONDAYS), MONDAYS, []),
    "years and weeks": ("Year,Week,Sales\n" + rows("{t:%G,%V},{x}", MONDAYS), MONDAYS, []),
    "packed days of 1980": ("date,v\n" + rows("{t:%y%m%d},{x}", OLD_DAYS), OLD_DAYS, []),
    "quarters": (
        "Year,Q1,Q2,Q3,Q4\n" + grid(",{}", labels=range(1800, 2000), width=4),
        pd.date_range("1800", periods=N, freq="QS"), [],
    ),
    "years across": (pivoted(MONTHS, ["month"], "year"), MONTHS, []),
    "days across": (pivoted(DAYS, ["year", "month"], "day"), DAYS, DROPPED),
    "days down and months across": (
        pivoted(DAYS, ["year", "day"], "month", NAMES), DAYS, ["time_gaps", *DROPPED]
    ),
    "hours across": (
        "Date," + ",".join(f"{hour:02}:00" for hour in range(24)) + "\n"
        + grid(",{}", labels=HOURS[::24].date, width=24), HOURS, [],
    ),
    "seasons down": (
        "SEAS YR ANOM\n" + "".join(
            f"{'DJFMAMJJASONDJ'[t.month - 1 :][:3]} {t.year} {x}\n"
            for t, x in zip(MONTHS, X, strict=True)
        ), MONTHS, [],
    ),
    "month names down": ("Year,Month,Level\n" + rows("{t.year},{t:%B},{x}", MONTHS), MONTHS, []),
    "periods down": (
        "Series ID,Year,Period,Value\n" + rows("AB12,{t.year},M{m:02},{x}", MONTHS), MONTHS, []
    ),
    "calendar last": (rows("{x} {d} {m} {t.year}"), DAYS, []),
    "month before day, unnamed": (rows("{m},{d},{t.year},{x}"), DAYS, []),
    "day of the year": ("YEAR,DOY,T2M\n" + rows("{t.year},{t.day_of_year},{x}"), DAYS, []),
    "day of the year, unnamed": (rows("{t.year} {t.day_of_year} {x}"), DAYS, []),
    "hours and a header of two comments": (
        "#YY  MM DD hh mm WSPD\n#yr  mo dy hr mn m/s\n" + rows("{t:%Y %m %d %H %M} {x}", HOURS),
        HOURS, [],
    ),
    "hours, unnamed": (rows("{t:%Y %m %d %H} {x}", HOURS), HOURS, []),
    "a date and an hour": ("Date,Hour,Load\n" + rows("{t:%F},{t.hour},{x}", HOURS), HOURS, []),
    "packed date and an hour": (
        "# STN,YYYYMMDD,HH,T\n\n" + rows("260,{t:%Y%m%d},{t.hour},{x}", HOURS), HOURS, []
    ),
    "packed hours and a quality": (
        "STATIONS_ID;MESS_DATUM;QN_9;TT;eor\n" + rows("44;{t:%Y%m%d%H};3;{x};eor", HOURS), HOURS, []
    ),
    "working days by parts": (rows("{t:%Y %m %d} {x}", WORKDAYS), WORKDAYS, []),
    "a date and its parts": (
        "a,b,date,c,v\n" + rows("{t.year},{d},{t:%F},{t.day_of_week},{x}", WORKDAYS), WORKDAYS, []
    ),
    "packed months under Year": (
        "Title\nUnits: deg\nMissing: -999\nYear,Value\n" + rows("{t:%Y%m},{x}", MONTHS), MONTHS, []
    ),
    "months as hundredths": ("Date,P\n" + rows("{t:%Y.%m},{x}", MONTHS), MONTHS, []),
    "two-digit years": ("Month,Level\n" + rows("{t:%b-%y},{x}", MONTHS), MONTHS, []),
    "firsts of the month": ("Date,Level\n" + rows("{t:%d/%m/%Y},{x}", MONTHS), MONTHS, []),
    "year then month's name": ("Period,CPI\n" + rows("{t:%Y %b},{x}", MONTHS).upper(), MONTHS, []),
    "quoted preamble": (
        '"Series Description","Rate"\n"Unit:","Percent"\n"Multiplier:","1"\n"Time Period","R1"\n'
        + rows("{t:%F},{x}"), DAYS, [],
    ),
    "a logger's four rows": (
        '"TOA5","Site","CR"\n"TIMESTAMP","RECORD","AirT"\n"TS","RN","Celsius"\n"","","Avg"\n'
        + rows('"{t}",{i},{x}', HOURS), HOURS, [],
    ),
    "a station and its place": (
        "STATION,DATE,LATITUDE,LONGITUDE,ELEVATION,TMAX\n" + rows("US1,{t:%F},40.7,-73.9,39.6,{x}"),
        DAYS, [],
    ),
    "a flag, a decimal year and a mark on the last rows": (
        rows("{t:%Y %m %d} {f:8.3f} {x:6.2f} {b}")[:-1] + " *\n", DAYS, []
    ),
    "a quality code": ("date,flow,flow_qc\n" + rows("{t:%F},{x},{y:.0f}"), DAYS, []),
    "a decimal year": (rows("{x} {f:.3f}"), None, []),
    "an id and a counter, last": (rows("{x},{k},4711"), None, []),
    "a Unix time, unnamed": (rows("{x},{u:.3f}"), None, []),
    "single quotes and elapsed time": (
        "'Elapsed time','MLII'\n'hh:mm:ss.mmm','mV'\n" + rows("'0:{i:02}.000',{x}", stop=60)
        + "".join(f"'{i // 60}:{i % 60:02}.000',{X[i]}\n" for i in range(60, N)), None, [],
    ),
    "a packed clock": ("<DATE>,<TIME>,<CLOSE>\n" + rows("{t:%Y%m%d,%H%M%S},{x}", HOURS), HOURS, []),
    "dates as C writes them": ("when,v\n" + rows("{t:%a %b %d %T %Y},{x}", HOURS), HOURS, []),
    "a few days of a log": ("when,v\n" + rows("{t:%d/%m/%Y %T},{x}", MINUTES), MINUTES, []),
    "quarters down": ("Year,Q,v\n" + rows("{t.year},Q{t.quarter},{x}", QUARTERS), QUARTERS, []),
    "tabs and spaces": ("Year Mnth Day\tprcp\n" + rows("{t:%Y %m %d}\t{x}"), DAYS, []),
    "a count of the samples": ("sec\tCH1\t\n\t744\t\n" + rows("{s}\t{x}\t"), None, []),
    "a packet's number first": (rows("{d}\t{x}", DAYS), None, []),
    "a clock that passes midnight": ("Time,HR\n" + rows("{t:%T},{x}", HOURS), None, []),
    "a second table after comments": (
        "% air\n \n" + rows("{t:%Y %m} {x}", MONTHS)
        + "\n% water\n \n" + rows("{t:%Y %m} {y}", MONTHS),
        MONTHS, ["other_table"],
    ),
}  # fmt: skip


@pytest.mark.parametrize("layout", ONLY_X)
def test_a_layout_gives_the_series_and_its_dates(tmp_path, layout):
    text, times, warnings = ONLY_X[layout]
    (series,) = read(tmp_path, text, value_columns="auto")
    assert series.values.tolist() == X.tolist()
    assert codes(series) == warnings
    assert times is None or series.times.index().tolist() == times.tolist()


@pytest.mark.parametrize(
    "text",
    [
        "Year " + " ".join(NAMES) + "\n" + cut(grid(), 5),
        "Year " + " ".join(NAMES) + "\n" + grid(" {}").rsplit(" ", 5)[0],
        "Year," + ",".join(NAMES) + ",Ann\n" + grid(",{}", ",{:.2f}").rsplit(",", 6)[0],
        "Year " + " ".join(NAMES) + " win\n" + cut(grid(after="{:7.2f}"), 6)[:-1] + f"{9.5:42.2f}",
    ],
    ids=["aligned", "spaces", "commas", "a season after blank months"],
)
def test_the_last_year_may_be_unfinished(tmp_path, text):
    assert read(tmp_path, text)[0].values.tolist() == X[:-5].tolist()


@pytest.mark.parametrize(
    ("text", "names"),
    [
        (
            "Price,Close,Close\nTicker,AB,CD\nDate,,\n" + rows("{t:%F},{x},{y}", WORKDAYS),
            ["AB", "CD"],
        ),
        (
            "# monthly means\nyear,month,decimal date,average,sdev\n"
            + rows("{t.year},{m},{f:.4f},{x},{y}", MONTHS),
            ["average", "sdev"],
        ),
        ("timestamps,TP9,AF7,Marker0\n" + rows("{u:.3f},{x},{y},0"), ["TP9", "AF7"]),
        ("year,M,D\n" + rows("{t.year},{x},{y}", YEARS), ["M", "D"]),
    ],
    ids=["tickers", "decimal date", "markers", "measurements with short names"],
)  # fmt: skip
def test_two_series(tmp_path, text, names):
    found = by_column(read(tmp_path, text, value_columns="auto"))
    assert {name: s.values.tolist() for name, s in found.items()} == dict(
        zip(names, [X.tolist(), Y.tolist()], strict=True)
    )
    assert not any(series.warnings for series in found.values())


def test_a_row_of_tickers_completes_names_that_repeat(tmp_path):
    header = "Price,Close,Close,Open,Open\nTicker,AB,CD,AB,CD\nDate,,,,\n"
    found = by_column(read(tmp_path, header + rows("{t:%F},{x},{y},{y},{x}"), value_columns="auto"))
    assert list(found) == ["Close AB", "Close CD", "Open AB", "Open CD"]
    assert found["Open CD"].annotations["time_column"] == "Date"


def test_whole_numbers_are_series_and_what_only_rises_is_one_if_named_or_alone(tmp_path):
    rng = np.random.default_rng(1)
    frame = pd.DataFrame(
        {
            "date": DAYS,
            "rare": rng.poisson(0.1, N),
            "walk": np.cumsum(rng.choice([-1, 1], N)),
            "NO": rng.poisson(30, N),
            "rr": 1000 + rng.poisson(100, N),
            "population": np.round(1000 * 1.001 ** np.arange(N), 1),
            "cases": np.cumsum(rng.poisson(3, N)),
            "direction": np.cumsum(rng.integers(-20, 21, N)) % 360,
            "dead": 0.0,
        }
    )
    found = read(tmp_path, frame.to_csv(index=False), value_columns="auto")
    assert list(by_column(found)) == ["rare", "walk", "NO", "rr", "direction", "dead"]
    assert "'population', 'cases' only rises" in found[0].warnings[0]
    assert read(tmp_path, value_column="cases")[0].values.tolist() == frame["cases"].tolist()
    (alone,) = read(tmp_path, frame[["date", "population"]].to_csv(index=False))
    assert alone.values.tolist() == frame["population"].tolist()


def test_twelve_stations_are_not_months(tmp_path):
    text = "Year " + " ".join(f"S{number}" for number in range(1, 13)) + "\n" + grid()
    assert [codes(series) for series in read(tmp_path, text, value_columns="auto")] == [[]] * 12


def test_a_flag_is_a_series_only_if_it_is_named_or_alone(tmp_path):
    text = "rr,normal\n" + rows("{x},{b}")
    assert [series.record_id for series in read(tmp_path, text, value_columns="all")] == ["data_rr"]
    assert read(tmp_path, text, value_column="normal")[0].values.tolist() == (Y > 21).tolist()
    assert read(tmp_path, rows("{t:%F},{b}"))[0].values.tolist() == (Y > 21).tolist()


def test_a_grade_of_three_levels_is_a_flag_whatever_its_name(tmp_path):
    grades = (Y > 21).astype(int) + (np.median(X) < X)
    text = pd.DataFrame({"flux": X, "flux_test": grades}).to_csv(index=False)
    assert [each.record_id for each in read(tmp_path, text, value_columns="all")] == ["data_flux"]


@pytest.mark.parametrize("order", ["date", "site"])
@pytest.mark.parametrize("sites", [["A", "B"], [1, 2]])
def test_a_long_table_is_split_and_never_mixed(tmp_path, order, sites):
    frame = pd.DataFrame({"date": [*DAYS, *DAYS], "site": np.repeat(sites, N), "v": [*X, *Y]})
    text = frame.sort_values(order, kind="stable").to_csv(index=False)
    refusal(tmp_path, text, "set series_by: site for a series each$", value_columns="auto")
    found = read(tmp_path, text, value_columns="auto", series_by="site")
    assert [series.record_id for series in found] == [f"data_{site}" for site in sites]
    assert [series.values.tolist() for series in found] == [X.tolist(), Y.tolist()]
    assert found[1].annotations["site"] == str(sites[1])
    step = {"name": "keep_rows", "params": {"column": "site", "equals": sites[1]}}
    (kept,) = read(tmp_path, text, value_columns="auto", transform=[step])
    assert (kept.values.tolist(), kept.warnings) == (Y.tolist(), ())


def test_a_long_table_with_two_kinds_of_label_is_not_taken_for_packets(tmp_path):
    lines = (f"{{t}},{site},{what},{{x}}" for site in "AB" for what in ("wind", "rain"))
    text = "time,site,what,v\n" + rows("\n".join(lines), HOURS, stop=50)
    refusal(tmp_path, text, "set series_by: site", value_columns="auto")
    refusal(tmp_path, text, "set series_by: what", value_columns="auto", series_by="site")


def test_subjects_one_under_another_are_heard_of(tmp_path):
    (series,) = read(tmp_path, "subject,rr\n" + rows("s1,{x}") + rows("s2,{y}"))
    assert codes(series) == ["several_groups"]


def test_beats_that_share_a_stamp_now_and_then_are_all_kept(tmp_path):
    stamps = pd.Timestamp("2024") + pd.to_timedelta(np.floor(0.9 * np.arange(N)), unit="s")
    (series,) = read(tmp_path, "Phone timestamp;RR\n" + rows("{t};{x}", stamps))
    assert (series.values.tolist(), codes(series)) == (X.tolist(), ["coarse_time_stamps"])


def test_a_comment_and_a_long_dropout_do_not_end_the_table(tmp_path):
    text = rows("{x}") + "# lead off\n" + "NaN\n" * 500 + rows("{y}")
    assert read(tmp_path, text)[0].values.tolist() == [*X, *Y]


def test_slow_whole_numbers_near_1000_are_no_years(tmp_path):
    pressure = np.repeat(1000 + np.cumsum(np.sign(X[:62] - 20)) ** 2 % 2, 12).astype(int)
    text = pd.DataFrame({"month": MONTHS.month, "hPa": pressure}).to_csv(index=False)
    assert read(tmp_path, text, value_columns="auto")[0].values.tolist() == pressure.tolist()


def test_rows_written_twice_are_not_packets(tmp_path):
    text = "date,v\n" + "".join(2 * line for line in rows("{t:%F},{x}").splitlines(True))
    refusal(tmp_path, text, "line 3: .* repeats the time of line 2", value_columns="auto")


def test_a_second_table_without_times_is_refused_with_advice_that_works(tmp_path):
    text = "[Left]\n" + rows("{x}") + "\n[Right]\n" + rows("{y}")
    refusal(tmp_path, text, rf"line {N + 3}: a second table .* {N + 1} .* skip_rows: {N + 2}")
    assert read(tmp_path, text, skip_footer=N + 1)[0].values.tolist() == X.tolist()
    assert read(tmp_path, text, skip_rows=N + 2)[0].values.tolist() == Y.tolist()


def test_years_across_and_countries_down(tmp_path):
    years = ",".join(map(str, range(1960, 2022)))
    lines = [f"Land {at}," + ",".join(map(str, np.roll(X, -at)[:62])) for at in range(70)]
    text = "\n".join(["Source,Invented", "", f"Country,{years}", *lines])
    refusal(tmp_path, text, "set series_in: rows", value_columns="auto")
    found = by_column(read(tmp_path, text, value_columns="auto", series_in="rows"))
    assert (len(found), found["Land 0"].values.tolist()) == (70, X[:62].tolist())


@pytest.mark.parametrize(
    ("text", "rate"),
    [
        ("%Sample Rate = 250 Hz\nSample Index, EXG\n" + rows("{k}, {x}"), 250),
        ("Time (s),Cz\n" + rows("{s:.3f},{x}"), 256),
        ("time_ms,Cz\n" + rows("{i},{x}"), 1000),
        ("timestamps,Cz\n" + rows("{u:.3f},{x}"), 256),
        ("time,Cz\n" + rows("{s},{x}"), None),
    ],
    ids=lambda value: str(value)[:12],
)
def test_the_sampling_rate_is_the_files(tmp_path, text, rate):
    assert read(tmp_path, text)[0].sampling_rate == (rate and pytest.approx(rate, rel=1e-3))


def test_a_long_closure_is_a_gap_although_holidays_are_not(tmp_path):
    days = pd.bdate_range("2015-01-01", periods=N + 20)
    holidays = read(tmp_path, rows("{t:%F},{x}", days.delete([9, 70, 71, 300])))
    closure = read(tmp_path, rows("{t:%F},{x}", days.delete([9, *range(70, 80)])))
    assert (codes(holidays[0]), codes(closure[0])) == ([], ["time_gaps"])


@pytest.mark.parametrize("note", ["R-Squared 0.9999", "Gain 1000"])
def test_a_number_among_the_notes_above_is_no_row(tmp_path, note):
    notes = f"2 Parameters\nCertified values\n{note}\nAnalysis of variance\n\n"
    found = read(tmp_path, notes + "x y\n" + rows("{x} {y}"), value_columns="auto")
    assert {name: s.values.tolist() for name, s in by_column(found).items()} == {
        "x": X.tolist(),
        "y": Y.tolist(),
    }


@pytest.mark.parametrize(
    ("first", "names"),
    [
        ("time,wet,dry", ["wet", "dry"]),
        ("Plots A, B, C", ["2", "3"]),
        ("Time,12:30,UTC", ["2", "3"]),
    ],
)
def test_names_may_stand_at_the_top_of_the_comments(tmp_path, first, names):
    text = f"# {first}\n#\n# Free to use, with credit\n" + rows("{t:%F},{x},{y}")
    assert list(by_column(read(tmp_path, text, value_columns="auto"))) == names
