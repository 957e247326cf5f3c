"""EDF, BDF, NetCDF, MATLAB, Parquet, workbooks and archives."""

import gzip
import io
import tracemalloc
import zipfile

import edfio
import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest
from readers.reading_aids import by_column, codes, read, refusal
from scipy.io import savemat

from lrdbench.readers.options import SeriesFile
from lrdbench.readers.read import read_files

X = np.random.default_rng(0).standard_normal((3, 600))
CSV = ("x\n" + "\n".join(map(str, X[0].tolist()))).encode()


def recording(width, channels, records=3, reserved=""):
    """Written field by field, as the format's specification gives them. ``channels`` maps each
    label to its integers; ±1000 of those stand for 0 to 500 µV."""

    def fields(size, *values):
        return b"".join(str(value).ljust(size).encode("latin-1") for value in values)

    n = len(channels)
    header = b"\xffBIOSEMI" if width == 3 else fields(8, 0)
    header += fields(80, "X", "X") + fields(8, "01.02.03", "04.05.06", 256 * (n + 1))
    header += fields(44, reserved) + fields(8, records, 2) + fields(4, n) + fields(16, *channels)
    header += fields(80, *[""] * n) + fields(8, *np.repeat(["µV", 0, 500, -1000, 1000], n))
    header += fields(80, *[""] * n) + fields(8, *(len(x) // records for x in channels.values()))
    blocks = zip(*(np.split(np.asarray(x), records) for x in channels.values()), strict=True)
    samples = np.concatenate([np.concatenate(block) for block in blocks]).astype("<i4")
    return header + fields(32, *[""] * n) + samples.view("u1").reshape(-1, 4)[:, :width].tobytes()


DIGITAL = {
    "Fz..": (200 * X[0]).astype(int),
    "Resp": (200 * X[1, :60]).astype(int),
    "Status": np.arange(600) // 250 * 7,
}


@pytest.mark.parametrize(("path", "width"), [("a.edf", 2), ("a.BDF", 3)])
def test_each_channel_has_its_own_rate_and_physical_values(tmp_path, path, width):
    found = read(tmp_path, recording(width, DIGITAL), path=path, value_columns="auto")
    assert [(s.record_id, s.sampling_rate) for s in found] == [("a_Fz", 100), ("a_Resp", 10)]
    for series, label in zip(found, DIGITAL, strict=False):
        np.testing.assert_allclose(series.values, 250 + DIGITAL[label] / 4)
        assert series.warnings == ()
    assert read(tmp_path, path=path, value_column="resp")[0].times.values[-1] == pytest.approx(5.9)
    refusal(tmp_path, None, "several columns .* 'Fz', 'Resp'", path=path)
    refusal(tmp_path, None, "did you mean 'Resp'", path=path, value_columns=["Fz", "Rsp"])


def test_annotations_are_no_channel_and_a_pause_is_heard(tmp_path):
    signal = edfio.EdfSignal(X[0], 100, label="Cz")
    data = edfio.Edf([signal], annotations=[edfio.EdfAnnotation(1, None, "go")]).to_bytes()
    (series,) = read(tmp_path, data, path="a.edf")
    assert series.warnings == ()
    paused = data.replace(b"EDF+C", b"EDF+D").replace(b"+5\x14", b"+9\x14")
    assert codes(read(tmp_path, paused, path="a.edf")[0]) == ["time_gaps"]


def test_a_recording_that_is_cut_short(tmp_path):
    (series,) = read(tmp_path, recording(2, DIGITAL)[:-9], path="a.edf", value_column="Fz")
    assert (series.values.size, codes(series)) == (400, ["length_not_as_stated"])


def test_channels_are_read_one_at_a_time(tmp_path):
    signals = [edfio.EdfSignal(np.tile(X[at % 3], 50), 100, label=f"C{at}") for at in range(64)]
    edfio.Edf(signals).write(tmp_path / "a.edf")
    tracemalloc.start()
    for _, reread in read_files(SeriesFile(path="a.edf", value_columns="auto"), tmp_path, ()):
        assert reread
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 0.75 * 64 * 30_000 * 8
    np.testing.assert_allclose(reread("a_C5").values[:600], X[2], atol=1e-3)


def test_matlab(tmp_path):
    channels = np.array([("Fz",), ("Cz",)], [("labels", object)])
    eeg = {"data": X[:2], "srate": 250, "times": 4.0 * np.arange(600), "chanlocs": channels}
    savemat(tmp_path / "a.mat", {"EEG": eeg, "rr": X[2, :99], "gains": [1.5, 2], "note": "rest"})
    found = by_column(read(tmp_path, path="a.mat", value_columns="auto"))
    expected = {"EEG.data_Fz": X[0], "EEG.data_Cz": X[1], "rr": X[2, :99]}
    assert {name: s.values.tolist() for name, s in found.items()} == {
        name: x.tolist() for name, x in expected.items()
    }
    # The rate is that of its own struct.
    assert [series.sampling_rate for series in found.values()] == [250, 250, None]
    assert len(read(tmp_path, path="a.mat", value_columns=["EEG.data"])) == 2
    refusal(tmp_path, b"MATLAB 7.3 MAT-file".ljust(600), "save it again with '-v7'", path="a.mat")


def test_a_struct_says_which_way_time_runs(tmp_path):
    trial = np.random.default_rng(1).standard_normal((153, 50))
    label = np.array([f"M{at}" for at in range(153)], object)
    sensors = {"label": label, "chanpos": trial[:, :3]}
    data = {"trial": trial, "time": np.arange(50) / 300, "label": label, "grad": sensors}
    savemat(tmp_path / "a.mat", {"data": data})
    found = read(tmp_path, path="a.mat", value_columns="auto")
    assert [series.values.tolist() for series in found] == trial.tolist()
    savemat(tmp_path / "a.mat", {"data": {"trial": trial}})
    refusal(tmp_path, None, "set series_in", path="a.mat", value_columns="auto")
    savemat(tmp_path / "a.set", {"EEG": {"data": "a.fdt", "times": np.arange(99.0)}}, False)
    refusal(tmp_path, None, r"samples are in a \.fdt file", path="a.set")


def test_only_eeg_is_taken_for_eeg(tmp_path):
    labels = {"EEG Fpz-Cz": 100, "O1": 100, "ECG": 100, "X7": 100, "Resp oro-nasal": 10}
    signals = [edfio.EdfSignal(X[0, : 6 * rate], rate, label=name) for name, rate in labels.items()]
    edfio.Edf([edfio.EdfSignal(X[1], 100, label="Cz"), *signals]).write(tmp_path / "a.edf")
    found = by_column(read(tmp_path, path="a.edf", value_columns="auto", signal_type="eeg"))
    assert list(found) == ["Cz", "EEG Fpz-Cz", "O1"]
    assert found["Cz"].annotations["left_out"] == "'ECG', 'X7', 'Resp oro-nasal' (not EEG)"
    notes = {"Fz": DIGITAL["Fz.."], "EDF Annotations": DIGITAL["Resp"]}
    assert len(read(tmp_path, recording(3, notes), path="a.bdf", value_columns="auto")) == 1


def test_a_compiled_reader_that_crashes_takes_nothing_with_it(tmp_path):
    stream = io.BytesIO()
    savemat(stream, {"x": X[0]})
    data = bytearray(stream.getvalue())
    data[176] = 0  # the type of the array's numbers, which SciPy looks up unchecked
    refusal(tmp_path, bytes(data), "its reader crashed", path="a.mat")


@pytest.mark.parametrize(
    ("form", "units", "calendar", "ticks", "dates"),
    [
        ("NETCDF4", "hours since 1800-01-01", "gregorian", 24 * np.arange(600), ("1800", "D")),
        ("NETCDF3_CLASSIC", "months since 1960-01-01", "360", np.arange(600), ("1960", "MS")),
    ],
)
def test_netcdf(tmp_path, form, units, calendar, ticks, dates):
    pytest.importorskip("xarray")
    netCDF4 = pytest.importorskip("netCDF4")
    with netCDF4.Dataset(tmp_path / "a.nc", "w", format=form) as file:
        for name, size in {"t": None, "lat": 2, "two": 2, "cell": 2000}.items():
            file.createDimension(name, size)
        time = file.createVariable("t", "f8", ["t"])
        time.setncatts({"units": units, "calendar": calendar, "bounds": "edges"})
        time[:] = ticks
        file.createVariable("edges", "f8", ["t", "two"])[:] = np.c_[ticks, ticks + 1]
        file.createVariable("lat", "f4", ["lat"])[:] = [-10, 52.5]
        file.createVariable("area", "f4", ["cell"])[:] = np.sin(np.arange(2000))
        file.createVariable("zonal", "f8", ["t", "lat"])[:] = X[1:].T
        packed = file.createVariable("index", "i2", ["t"], fill_value=-32767)
        packed.setncatts({"scale_factor": 0.001, "add_offset": 2.0})
        packed[:] = np.ma.masked_where(np.arange(600) == 7, X[0])
    found = by_column(read(tmp_path, path="a.nc", value_columns="auto"))
    assert list(found) == ["zonal_lat=-10", "zonal_lat=52.5", "index"]
    np.testing.assert_allclose(found["index"].values, np.delete(X[0], 7), atol=5.1e-4)
    assert codes(found["index"]) == ["missing_values_dropped"]
    assert found["zonal_lat=52.5"].values.tolist() == X[2].tolist()
    expected = pd.date_range(dates[0], periods=600, freq=dates[1])
    assert found["zonal_lat=-10"].times.index().tolist() == expected.tolist()
    refusal(tmp_path, (tmp_path / "a.nc").read_bytes()[:-3000], "not a readable", path="a.nc")


def test_netcdf_metadata(tmp_path):
    xr = pytest.importorskip("xarray")
    days, grid = {"units": "days since 2001-01-01"}, np.tile(X, 7)[0, :4000].reshape(40, 100)
    packing = {"scale_factor": 0.01, "add_offset": 0.0, "valid_range": np.float32([-2, 2])}
    coded = np.where(X[0] > 1, -8888.8, X[0]).astype("f4")
    variables = {
        "tas": (["year", "member"], grid),
        "coded": ("n", coded, {"missing_value": -8888.8}),
        "packed": ("n", np.round(100 * X[1]).astype("i2"), packing),
    }
    xr.Dataset(variables).to_netcdf(tmp_path / "a.nc")
    found = by_column(read(tmp_path, path="a.nc", value_columns="auto"))
    assert found["tas_member=3"].values.tolist() == grid[:, 2].tolist()
    assert found["coded"].values.tolist() == coded[X[0] <= 1].tolist()
    np.testing.assert_allclose(found["packed"].values, X[1, abs(X[1]) < 2.005], atol=0.0051)

    own = (["station", "obs"], np.arange(40) + np.arange(100.0)[:, None], days)
    xr.Dataset({"time": own, "level": (["station", "obs"], grid.T)}).to_netcdf(tmp_path / "b.nc")
    for group, unit in (("hourly", "hours"), ("daily", "days")):
        time = ("t", np.arange(600), {"units": f"{unit} since 2001-01-01"})
        xr.Dataset({"v": ("t", X[0])}, {"t": time}).to_netcdf(tmp_path / "b.nc", "a", group=group)
    found = by_column(read(tmp_path, path="b.nc", value_columns="auto"))
    assert found["level_station=3"].values.tolist() == grid[:, 2].tolist()
    assert found["level_station=3"].times.index()[0] == pd.Timestamp("2001-01-03")
    assert [1 / found[f"{group}.v"].sampling_rate for group in ("hourly", "daily")] == [3600, 86400]


@pytest.mark.parametrize(("calendar", "year"), [("noleap", 365), ("360_day", 360)])
def test_a_models_year_is_a_year(tmp_path, calendar, year):
    xr = pytest.importorskip("xarray")
    days = np.arange(12 * year)
    time = ("time", days, {"units": "days since 1999-01-01", "calendar": calendar})
    season = np.sin(2 * np.pi * days / year)
    xr.Dataset({"v": ("time", season)}, {"time": time}).to_netcdf(tmp_path / "a.nc")
    (series,) = read(
        tmp_path, path="a.nc", transform=[{"name": "anomalies", "params": {"period": "1y"}}]
    )
    assert series.warnings == ()
    assert np.abs(series.values).max() < 0.01


def test_dates_as_views_of_text_and_elapsed_times_past_a_day(tmp_path):
    days = pa.array(pd.date_range("2024", periods=600).strftime("%F").tolist(), pa.string_view())
    pyarrow.parquet.write_table(pa.table({"day": days, "x": X[0]}), tmp_path / "a.parquet")
    assert read(tmp_path, path="a.parquet")[0].times.index()[1] == pd.Timestamp("2024-01-02")
    for form in ("[h]:mm:ss", "h:mm"):
        book = openpyxl.Workbook()
        for at, x in enumerate(X[0, :60].tolist(), 1):
            book.active.append([at / 24, x])
            book.active.cell(at, 1).number_format = form
        book.save(tmp_path / "a.xlsx")
        (series,) = read(tmp_path, path="a.xlsx")
        assert (series.qc["duration"], series.sampling_rate) == (59 * 3600, 1 / 3600)


def zipped(**files):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(f"{name}.csv", data)
    return stream.getvalue()


def test_archives(tmp_path):
    for path, data in {"a.csv.gz": gzip.compress(CSV), "a.zip": zipped(b=CSV)}.items():
        (series,) = read(tmp_path, data, path=path)
        assert (series.record_id, series.values.tolist()) == ("a", X[0].tolist())
        refusal(tmp_path, data[:-30], "not a readable", path=path)
    packed = gzip.compress(recording(2, DIGITAL))
    assert read(tmp_path, packed, path="a.edf.gz", value_column="Fz")[0].sampling_rate == 100
    refusal(tmp_path, zipped(b=CSV, c=CSV), "holds 2 files; set member", path="a.zip")
    assert read(tmp_path, path="a.zip", member="c.csv")[0].values.tolist() == X[0].tolist()


def test_a_bomb_is_refused_before_it_is_unpacked(tmp_path):
    bomb = gzip.compress(b"0\n" * 2**22) * 512  # 4 GiB, from 4 MB
    refusal(tmp_path, bomb[: len(bomb) // 32], "unpacks to more than 33,554,432", path="a.gz")


def test_an_index_that_pandas_stored_is_no_series(tmp_path):
    frame = pd.DataFrame({"x": np.where(X[1] > 1, np.nan, X[0])}).dropna()
    for stored, warnings in ((frame, ["time_gaps"]), (frame.sample(frac=1, random_state=0), [])):
        stored.to_parquet(tmp_path / "a.parquet")
        (series,) = read(tmp_path, path="a.parquet", value_columns="auto")
        assert (series.values.tolist(), codes(series)) == (stored["x"].tolist(), warnings)


def test_periods_are_times(tmp_path):
    frame = pd.DataFrame({"x": X[0]}, pd.period_range("1950-01", periods=600, freq="M"))
    frame.drop(frame.index[9])[::-1].to_parquet(tmp_path / "a.parquet")
    (series,) = read(tmp_path, path="a.parquet", value_columns="auto")
    assert series.values.tolist() == np.delete(X[0], 9).tolist()
    assert codes(series) == ["newest_first", "time_gaps"]
    assert series.times.index()[-1] == pd.Timestamp("1999-12-01")


@pytest.mark.parametrize("stray", [" ", "x"])
def test_a_cell_far_to_the_right_costs_nothing(tmp_path, stray):
    book = openpyxl.Workbook()
    for row in (["level"], *X[:1].T.round(3).tolist()):
        book.active.append(row)
    book.active["XFD300"] = stray
    book.save(tmp_path / "a.xlsx")
    tracemalloc.start()
    (series,) = read(tmp_path, path="a.xlsx")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert series.values.tolist() == X[0].round(3).tolist()
    assert peak < 600 * 2**14  # less than a byte for each cell of the rectangle


def test_a_sheet_of_years_by_months_with_notes(tmp_path):
    book = openpyxl.Workbook()
    months = [f"{month:%b}" for month in pd.date_range("2000", periods=12, freq="MS")]
    years = [[1950 + at, *row] for at, row in enumerate(X[0].round(3).reshape(-1, 12).tolist())]
    for row in (["Index"], ["Years:", "1950 to 1999"], [], ["Year", *months], *years, ["P: early"]):
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    assert read(tmp_path, path="a.xlsx")[0].values.tolist() == X[0].round(3).tolist()


@pytest.mark.parametrize("data", [X.tobytes(), bytes(range(100)), b"\0" * 99], ids=len)
def test_a_binary_file_of_an_unknown_suffix(tmp_path, data):
    refusal(tmp_path, data, "this format is not read; save the data as [^;]*$", path="a.dat")
