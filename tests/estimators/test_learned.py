import json
import pickle
import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest
import skops.io

from lrdbench import InputError, estimate, estimate_batch, simulate
from lrdbench.estimators.configured import configure
from lrdbench.estimators.learning.inputs import features, for_each, sequences
from lrdbench.estimators.learning.training import hold_out, train_model
from lrdbench.estimators.registry import ESTIMATORS

QUICK = {
    "MLRandomForest": {"n_estimators": 20, "max_lag": 4},
    "MLSVR": {"max_lag": 4},
    "MLCNN": {"sequence_length": 128, "epochs": 20, "learning_rate": 0.003},
    "MLLSTM": {"sequence_length": 128, "epochs": 6, "learning_rate": 0.02, "hidden_size": 8},
}
NAMES = [pytest.param(n, marks=pytest.mark.extras if "epochs" in QUICK[n] else ()) for n in QUICK]


def train(name, path, per_value=40, n=128, grid=(0.3, 0.4, 0.5, 0.6, 0.7, 0.8), **params):
    series = [
        x
        for seed, H in enumerate(grid)
        for x in simulate("fGn", n=n, H=H, seed=seed, size=per_value)
    ]
    configured = configure(ESTIMATORS[name], QUICK[name] | params)
    labels = np.repeat(grid, per_value)
    return train_model(configured, series, labels, np.arange(labels.size) // 2, 0.25, path)


@pytest.fixture(scope="module", params=NAMES)
def trained(request, tmp_path_factory):
    name, path = request.param, tmp_path_factory.mktemp("models") / "model.any"
    summary = train(name, path)
    assert list(path.parent.iterdir()) == [path]
    return name, QUICK[name] | {"model_path": str(path)}, summary


def test_it_learns_h_and_reports_its_error(trained):
    name, params, summary = trained
    for H in (0.4, 0.7):
        fits = estimate_batch(simulate("fGn", n=128, H=H, seed=99, size=100), name, **params)
        # The Cramer-Rao standard deviation is 0.055, and a constant answer is 0.15 out.
        assert (fits["point"] - H).abs().mean() < 0.08
        assert ((fits["ci_low"] <= H) & (fits["ci_high"] >= H)).mean() > 0.88
    counts = [summary[f"n_{part}_records"] for part in ("training", "fit", "validation")]
    assert counts == [240, 180, 60]
    assert (summary["target_min"], summary["target_max"]) == (0.3, 0.8)
    assert 0.03 < summary["validation_mae"] < 0.08
    assert json.loads(json.dumps(summary)).get("epochs") == params.get("epochs")


def test_predictions_ignore_units_and_the_batch(trained):
    name, params, _ = trained
    x = simulate("fGn", n=128, H=0.6, seed=5, size=70)
    points = estimate_batch(x, name, **params)["point"]
    assert estimate(x[66], name, **params).point == pytest.approx(points[66], abs=1e-12)
    for scale in (1e-13, 1e12):
        moved = estimate_batch(scale * (x + 50), name, **params)["point"]
        np.testing.assert_allclose(moved, points, atol=1e-9)


def test_what_it_was_not_trained_on_is_flagged(trained):
    name, params, _ = trained
    longer = estimate_batch(simulate("fGn", n=256, H=0.75, seed=1, size=30), name, **params)
    assert all("length_outside_training_range" in found for found in longer["warnings"])
    assert longer["point"].mean() > 0.65
    fits = estimate_batch(simulate("fGn", n=128, H=0.88, seed=1, size=100), name, **params)
    beyond = np.array([row["unclipped_prediction"] > 0.8 + 1e-9 for row in fits["diagnostics"]])
    warned = ["prediction_clipped_to_training_range" in found for found in fits["warnings"]]
    assert warned == beyond.tolist()
    assert fits["point"].max() <= 0.8
    assert beyond.any() or name != "MLSVR"
    assert "needs at least" in estimate([1, 3, 2, 5], name, **params).failure_reason


def test_a_wrong_file_is_refused(trained, tmp_path):
    name, params, _ = trained
    x, other = np.arange(128.0) % 7, tmp_path / "other"
    setting = "max_lag" if "max_lag" in params else "sequence_length"
    with pytest.raises(InputError, match=f"trained with {setting}: {params[setting]}"):
        estimate(x, name, **params | {setting: 9})
    sibling = {"MLSVR": "MLRandomForest", "MLRandomForest": "MLSVR", "MLCNN": "MLLSTM"}
    with pytest.raises(InputError, match=f"holds an {name} model"):
        estimate(x, sibling.get(name, "MLCNN"), model_path=params["model_path"])
    with pytest.raises(InputError, match="there is no file"):
        estimate(x, name, model_path=str(other))
    for content in (b"", pickle.dumps(Fraction(1, 2), protocol=2), skops.io.dumps(Fraction(1, 2))):
        other.write_bytes(content)
        with pytest.raises(InputError, match=f"is not an {name} model"):
            estimate(x, name, model_path=str(other))


def test_another_format_or_a_damaged_tree_is_refused(tmp_path):
    path = tmp_path / "forest"
    train("MLRandomForest", path, per_value=4, n_estimators=1)
    content = skops.io.load(path, trusted=["sklearn.tree._tree.Tree"])
    content["fitted"].estimators_[0].tree_.children_right[0] = 10**6
    for changed, message in (({"lrdbench_format": 999}, "has format 999"), ({}, "is damaged")):
        skops.io.dump(content | changed, path)
        with pytest.raises(InputError, match=message):
            estimate(np.arange(64), "MLRandomForest", max_lag=4, model_path=str(path))


@pytest.mark.parametrize("name", NAMES)
def test_training_is_repeatable(name, tmp_path):
    first, again, other = (
        train(name, tmp_path / "model", per_value=3, random_state=seed) for seed in (1, 1, 2)
    )
    assert first == again != other


def test_unusable_training_sets_are_refused(tmp_path):
    with pytest.raises(InputError, match="at least 16 points, got 12"):
        train("MLSVR", tmp_path / "model", n=12)
    with pytest.raises(InputError, match="train on several values"):
        train("MLSVR", tmp_path / "model", grid=(0.7,))


@pytest.mark.parametrize(("fraction", "count"), [(0, 0), (0.3, 3), (0.99, 9)])
def test_the_hold_out_never_splits_a_group(fraction, count):
    groups = np.tile(7 * np.arange(10), 3)
    held = hold_out(groups, fraction, seed=0).reshape(3, 10)
    assert (held == held[0]).all()
    assert held[0].sum() == count


def test_features_are_their_definitions():
    x = np.random.default_rng(0).normal(3, 2, 200)
    y = (x - x.mean()) / x.std()
    expected = [np.log2(200), np.abs(y).mean(), np.abs(y).std()]
    expected += [np.diff(y).mean(), np.diff(y).std(), np.abs(np.diff(y)).mean()]
    expected += list(np.correlate(y, y, "full")[200:203] / 200)
    for size in (8, 16, 32, 64):
        blocks = y[: 200 // size * size].reshape(-1, size)
        expected += [blocks.mean(axis=1).var(), blocks.var(axis=1).mean()]
    expected += [0, 0, *np.percentile(y, [1, 5, 25, 50, 75, 95, 99])]
    power = np.abs(np.fft.rfft(y)) ** 2
    expected += [band.sum() / power.sum() for band in np.split(power, [4, 7, 13, 26])[:4]]
    np.testing.assert_allclose(features(x[None], 3)[0], expected, atol=1e-12)


def test_sequences_of_any_length_keep_their_order():
    ramps = [np.arange(35.0), -np.arange(5.0), np.arange(8.0), -np.arange(35.0)]
    line = (np.arange(8) - 3.5) / np.arange(8).std()
    found = for_each(ramps, lambda x: sequences(x, 8))
    np.testing.assert_allclose(found, [line, -line, line, -line], atol=1e-12)


def test_registering_loads_no_learning_library():
    code = (
        "import sys, lrdbench.estimators.methods.learned;"
        "sys.exit(bool({'sklearn', 'skops', 'torch'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
