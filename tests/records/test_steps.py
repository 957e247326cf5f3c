"""Transforms, their chains, and what they do to a record's spec."""

import numpy as np
import pandas as pd
import pytest
from campaigns import observed, study

import lrdbench
from lrdbench import transform
from lrdbench.core.estimands import Estimand, Kind
from lrdbench.manifest import recordings
from lrdbench.records.steps.envelope import band_pass

NOISE = lrdbench.simulate("fGn", n=4000, H=0.5, seed=1)


def simulated(family="fGn", params=None, manifest=None, **keys):
    entry = {"family": family, "params": params or {"H": 0.7, "n": 1000}, "replicates": 2, **keys}
    source = {"type": "generator_grid", "generators": [entry]}
    return lrdbench.load_manifest(study(source=source, **manifest or {}))


def from_file(folder, table, manifest=None, **keys):
    table.to_csv(folder / "data.csv", index=False)
    entry = {"path": "data.csv", "value_column": "x", **keys}
    return lrdbench.load_manifest(observed(entry, **manifest or {}), base_dir=folder)


def test_simple_steps_do_what_they_say():
    x = np.array([1.0, -2.0, 4.0, 8.0, -1.0])
    assert transform(x, "abs").tolist() == [1, 2, 4, 8, 1]
    assert transform(x, "square").tolist() == [1, 4, 16, 64, 1]
    assert transform(x, "log_abs") == pytest.approx(np.log([1, 2, 4, 8, 1]))
    assert transform([0, 2], "log_abs") == pytest.approx(np.log([0.01, 2.01]))
    assert transform(x, "aggregate", block=2).tolist() == [-0.5, 6]
    assert transform(x, "aggregate", block="1s", how="sum", sampling_rate=2).tolist() == [-1, 12]
    assert transform(x, "window", length=3, step=2).tolist() == [[1, -2, 4], [4, 8, -1]]
    dated = pd.Series(x, pd.date_range("2020", periods=5))
    pd.testing.assert_series_equal(
        transform(dated, "diff"), dated.diff().dropna(), check_freq=False
    )


@pytest.mark.parametrize(
    ("name", "params", "message"),
    [
        ("log", {}, r"sample \d+: -.* has no logarithm"),
        ("aggregate", {"block": "2s"}, "needs the time between samples"),
        ("aggregate", {"block": "2m", "sampling_rate": 1}, "unknown unit"),
        ("aggregate", {"block": 3000}, "leaves 1 of 4,000"),
        ("window", {"length": 5000}, "longer than the series"),
        ("band_envelope", {"low": 8, "high": 13}, "needs a sampling_rate"),
        ("band_envelope", {"low": 8, "high": 60, "sampling_rate": 100}, "half the sampling rate"),
        ("band_envelope", {"low": 1e-9, "high": 1, "sampling_rate": 100}, "too few"),
        ("anomalies", {}, "no dates"),
        ("abs_", {}, "did you mean 'abs'"),
    ],
)
def test_a_step_that_cannot_work_says_why(name, params, message):
    with pytest.raises(lrdbench.InputError, match=message):
        transform(NOISE, name, **params)


def test_the_envelope_of_a_modulated_wave_is_its_amplitude():
    t = np.arange(15000) / 250
    amplitude = 2 + np.sin(2 * np.pi * 0.2 * t)
    x = 100 + amplitude * np.cos(2 * np.pi * 10 * t) + 5 * np.cos(2 * np.pi * 30 * t)
    found = transform(x, "band_envelope", low=8, high=13, sampling_rate=250)
    np.testing.assert_allclose(found[250:-250], amplitude[500:-500], rtol=0.02)


def test_the_envelope_matches_mne(reference):
    rows = pd.read_csv(reference / "more_values.csv").query("method == 'alpha_envelope'")
    x = pd.read_csv(reference / "data/eeg_sleep_n3.csv").iloc[:, -1].to_numpy()
    envelope = transform(x, "band_envelope", low=8, high=13, sampling_rate=100)
    found = {
        "n": envelope.size,
        "mean": envelope.mean(),
        "envelope[0]": envelope[0],
        "envelope[1000]": envelope[1000],
        "filtered[1000]": np.convolve(x, band_pass(8, 13, 100), "same")[1100],
    }
    assert found == pytest.approx(dict(zip(rows["quantity"], rows["value"], strict=True)), abs=1e-8)


def test_monthly_anomalies_are_departures_from_each_months_mean():
    x = pd.Series(NOISE[:240], pd.period_range("1950-03", periods=240, freq="M"))
    x = x * (1 + x.index.month) + x.index.month**2
    x.iloc[30:50] = np.nan
    months = x.groupby(x.index.month)
    pd.testing.assert_series_equal(transform(x, "anomalies"), x - months.transform("mean"))
    scores = (x - months.transform("mean")) / months.transform("std", ddof=0)
    pd.testing.assert_series_equal(transform(x, "anomalies", variance=True), scores)
    np.testing.assert_allclose(
        transform(x.to_numpy(), "anomalies", period=12), x - months.transform("mean")
    )


@pytest.mark.parametrize("policy", ["drop", "interpolate"])
def test_the_season_is_removed_at_the_true_dates_despite_gaps(tmp_path, policy):
    dates = pd.date_range("1990", periods=NOISE.size)
    x = NOISE + 10 * np.cos(2 * np.pi * dates.day_of_year.to_numpy() / 365.25)
    table = pd.DataFrame({"date": dates, "x": x}).drop(index=range(2000, 2100))
    table.loc[500:700, "x"] = np.nan
    keys = {"transform": "anomalies", "missing_policy": policy, "time_column": "date"}
    found = from_file(tmp_path, table, **keys).cells[0].timed()
    measured = table.dropna()
    errors = found[measured["date"]].to_numpy() - NOISE[measured.index]
    assert errors.std() < 0.1 and found.abs().max() < 5


def test_hourly_anomalies_lose_the_daily_cycle():
    hours = pd.date_range("2020", periods=NOISE.size, freq="h")
    x = pd.Series(NOISE + 5 * np.sin(2 * np.pi * hours.hour.to_numpy() / 24), hours)
    assert (transform(x, "anomalies") - NOISE).std() < 0.1


def test_steps_chain_in_order_and_rows_are_kept_by_a_column(tmp_path):
    table = pd.DataFrame({"x": np.exp([0, 1, 9, 3, 2.0]), "beat": list("NNVNN")})
    keep = {"name": "keep_rows", "params": {"column": "Beat", "equals": "N"}}
    (cell,) = from_file(tmp_path, table, transform=[keep, "log_return", "abs"]).cells
    assert cell.values(range(1))[0] == pytest.approx([1, 2, 1])
    keep["params"]["equals"] = "n"
    with pytest.raises(lrdbench.ManifestError, match="which holds 'N', 'V'"):
        from_file(tmp_path, table, transform=keep)


def test_a_step_changes_the_length_the_kind_and_the_truth():
    (path,), (noise,) = (simulated("fBm", transform=steps).cells for steps in ([], ["diff"]))
    assert (noise.spec.n, noise.spec.kind, noise.spec.truths[Estimand.H]) == (999, Kind.NOISE, 0.7)
    assert noise.spec.least_variance == path.spec.least_variance > 0
    (walk,) = simulated("NonstationaryARFIMA", {"d": 1.2, "n": 100}, transform="diff").cells
    assert walk.spec.truths[Estimand.D] == 0.2
    unknown = simulated(transform="abs")
    assert not unknown.cells[0].spec.truths and "no known truth" in unknown.warnings[0]


def test_differenced_fbm_is_estimated_as_noise(bench):
    generators = [{"family": "fBm", "params": {"H": 0.8, "n": 2048}, "replicates": 30}]
    manifest = study(
        source={"type": "generator_grid", "generators": generators},
        preprocessing={"operators": [{"name": "diff"}]},
        estimators=[{"name": "WhittleFGN", "params": {"n_bootstrap": 0}}],
        metrics=["bias", "efficiency"],
        execution={"records_per_job": 100},
    )
    rows = lrdbench.load_run(bench.run(manifest)).metrics.aggregate.query("stratum >= 0")
    assert rows.query("metric_name == 'bias'")["value"].abs().max() < 0.01
    assert 0.5 < rows.query("metric_name == 'efficiency' and stratum == 0")["value"].item() < 2


def test_windows_are_pieces_of_one_series_and_know_their_times(tmp_path):
    window = {"name": "window", "params": {"length": "4s", "step": "3s"}}
    cells = simulated(sampling_rate=100, transform=[window]).cells
    assert [cell.source.window["window_start"] for cell in cells] == [0, 3, 6]
    first, second = (cell.values(range(2)) for cell in cells[:2])
    np.testing.assert_array_equal(first[:, 300:], second[:, :100])
    table = pd.DataFrame({"date": pd.date_range("1950-01-01", periods=61), "x": NOISE[:61]})
    window = {"name": "window", "params": {"length": "30d"}}
    cells = from_file(tmp_path, table, time_column="date", transform=["diff", window]).cells
    assert [cell.source.window["window_date"] for cell in cells] == ["1950-01-02", "1950-02-01"]
    np.testing.assert_allclose(cells[1].values(range(1))[0], np.diff(NOISE[30:61]))


def test_scales_with_units_follow_each_records_rate(bench):
    pd.DataFrame({"x": NOISE}).to_csv(bench.folder / "x.csv", index=False)
    series = [{"path": "x.csv", "record_id": f"at{r}", "sampling_rate": r} for r in (10, 20)]
    scales = {"min_scale": "2s", "max_scale": "0.5min"}
    calibrated = {"ci_method": "calibrated", "calibration_draws": 100}
    manifest = observed(*series, estimators=[{"name": "DFA", "params": scales | calibrated}])
    found = lrdbench.load_run(bench.run(manifest)).estimates
    for fit, rate in zip(found.itertuples(), (10, 20), strict=True):
        plain = lrdbench.estimate(
            NOISE, "DFA", min_scale=2 * rate, max_scale=30 * rate, **calibrated
        )
        assert (fit.point, fit.ci_low) == pytest.approx((plain.point, plain.ci_low))
        timed = lrdbench.estimate(NOISE, "DFA", sampling_rate=rate, n_bootstrap=0, **scales)
        assert timed.point == plain.point
    del series[1]["sampling_rate"]
    with pytest.raises(lrdbench.ManifestError, match="'2s' needs the time between samples"):
        lrdbench.load_manifest(
            observed(*series, estimators=manifest["estimators"]), base_dir=bench.folder
        )


def test_large_data_are_let_go_after_validation_and_checked_when_read_again(tmp_path, monkeypatch):
    monkeypatch.setattr(recordings, "_SAMPLES_HELD", 0)
    (cell,) = from_file(tmp_path, pd.DataFrame({"x": NOISE}), transform="diff").cells
    assert (cell.source.series.values.size, cell.spec.n) == (0, 3999)
    np.testing.assert_allclose(cell.values(range(1))[0], np.diff(NOISE))
    (cell,) = from_file(tmp_path, pd.DataFrame({"x": NOISE}), transform="abs").cells
    pd.DataFrame({"x": 2 * NOISE}).to_csv(tmp_path / "data.csv", index=False)
    with pytest.raises(lrdbench.LrdbenchError, match="changed after this run began"):
        cell.values(range(1))
