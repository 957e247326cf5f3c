"""The presets' steps give the field's series, or refuse."""

import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from campaigns import observed

import lrdbench
from lrdbench import InputError, simulate, transform
from lrdbench.campaign.presets import with_preset

RR = np.round(800 + 40 * simulate("fGn", n=3000, H=0.9, seed=1))
RETURNS = 0.01 * simulate("LMSV", n=2000, d=0.4, output="returns", seed=1)


def under(preset, folder, table, **keys):
    pd.DataFrame(table).to_csv(folder / "data.csv", index=False)
    manifest = with_preset(observed({"path": "data.csv", "value_column": "x", **keys}), preset)
    (cell,) = lrdbench.load_manifest(manifest, base_dir=folder).cells
    return cell.values(range(1))[0], " ".join(cell.source.series.warnings)


@pytest.mark.parametrize(
    "factors",
    [[2], [0.7, 1.3], [0.7, 1.05], [0.4, 0.6, 1], [0.7, 0.7, 1.6], [0]],
    ids=["missed", "ventricular", "atrial", "extra", "couplet", "zero"],
)
def test_hrv_removes_abnormal_intervals_and_gives_their_share(tmp_path, factors):
    at = np.arange(20, 2990, 60)[:, None] + np.arange(len(factors))
    x = RR.copy()
    x[at] *= factors
    kept, said = under("hrv", tmp_path, {"x": x})
    assert kept == pytest.approx(np.delete(RR, at.ravel()))
    assert f"{at.size} of 3,000 intervals ({at.size / 3000:.1%})" in said


def test_labels_drop_the_pause_after_an_ectopic_beat(tmp_path):
    table = {"x": RR[:100], "beat": ["N"] * 50 + ["V"] + ["N"] * 49}
    step = {"name": "normal_beats", "params": {"column": "beat"}}
    kept, said = under("hrv", tmp_path, table, transform=[step])
    assert kept.tolist() == np.delete(RR[:100], [50, 51]).tolist() and "2 of 100" in said


def test_the_rule_agrees_with_the_labels_of_a_real_recording():
    path = Path(os.environ.get("LRDBENCH_REFERENCE", "absent"), "data", "rr_mitdb100.csv")
    if not path.exists():
        pytest.skip("needs LRDBENCH_REFERENCE")
    table = pd.read_csv(path)
    with pytest.warns(UserWarning, match="beats_removed"):
        kept = transform(table["rr_ms"], "normal_beats")
    assert table["is_nn"][kept.index].all() and len(kept) > 0.995 * table["is_nn"].sum()


@pytest.mark.parametrize(
    ("x", "message"), [(RR.cumsum(), "times of beats"), (RR * np.tile([0.6, 1.4], 1500), "sinus")]
)
def test_hrv_refuses_what_is_no_sinus_rhythm(tmp_path, x, message):
    with pytest.raises(lrdbench.ManifestError, match=message):
        under("hrv", tmp_path, {"x": x})


def test_volatility_takes_prices(tmp_path):
    found, _ = under("volatility", tmp_path, {"x": 100 * np.exp(RETURNS.cumsum())})
    assert found == pytest.approx(abs(RETURNS[1:]), abs=1e-9)
    walks = np.exp(0.01 * np.random.default_rng(0).standard_t(4, (100, 500)).cumsum(axis=1))
    assert all(transform(walk, "volatility").size == 499 for walk in walks)


SIZES = {
    "implied": np.exp(0.3 * simulate("ARFIMA", n=2000, d=0, phi=0.96, seed=2)),
    "rolling": pd.Series(RETURNS).rolling(63).std().dropna().to_numpy(),
    "weighted": pd.Series(RETURNS).ewm(alpha=0.03).std().to_numpy()[100:700],
    "absolute": abs(RETURNS),
}


@pytest.mark.parametrize(
    ("x", "of", "expected"),
    [
        *((x, "volatility", np.log(x)) for x in SIZES.values()),
        (RETURNS, "returns", abs(RETURNS)),
        (np.log(abs(RETURNS)), "log_volatility", np.log(abs(RETURNS))),
    ],
)
def test_volatility_refuses_other_series_until_told_what_they_are(tmp_path, x, of, expected):
    with pytest.raises(lrdbench.ManifestError, match="volatility:of="):
        under("volatility", tmp_path, {"x": x})
    step = {"name": "volatility", "params": {"of": of}}
    assert under("volatility", tmp_path, {"x": x}, transform=[step])[0] == pytest.approx(expected)


def test_transform_does_not_round_large_integers():
    small = np.random.default_rng(0).integers(0, 100, 200)
    assert transform(2**60 + small, "diff").tolist() == np.diff(small).tolist()
    expected = transform(small, "polynomial_detrend")
    assert transform(2**60 + small, "polynomial_detrend") == pytest.approx(expected)
    with pytest.raises(InputError, match="subtract their minimum"):
        transform(2**60 + small, "aggregate", block=2)


def test_transform_takes_a_missing_code_for_a_gap():
    x = RETURNS.copy()
    x[[10, 500]] = -9999
    with pytest.warns(UserWarning, match="-9999"):
        assert np.flatnonzero(np.isnan(transform(x, "abs"))).tolist() == [10, 500]
    with pytest.warns(UserWarning, match="-9999"):
        assert transform(x, "aggregate", block=4)[2] == pytest.approx(x[[8, 9, 11]].mean())
    with pytest.raises(InputError, match="-9999"):
        transform(x, "polynomial_detrend")
    assert transform(x, "abs", na_values=[])[10] == 9999
