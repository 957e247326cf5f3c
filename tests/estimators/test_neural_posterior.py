"""NeuralPosterior as it ships, and trained anew. Its targets are in tests/test_standard.py."""

import sys

import numpy as np
import pandas as pd
import pytest
from campaigns import study
from scipy import signal

import lrdbench
from lrdbench import estimate, estimate_batch, simulate
from lrdbench.core.errors import InputError, ManifestError
from lrdbench.estimators.learning.posterior.model import SHIPPED, load, windows
from lrdbench.estimators.registry import ESTIMATORS

NAME = "NeuralPosterior"


def test_the_posterior_is_calibrated_on_new_draws_of_its_prior():
    truth = np.repeat(np.linspace(0.03, 0.97, 48), 28)
    x = np.concatenate(
        [
            simulate(family, n=333, H=H, size=size, seed=seed)
            for seed, H in enumerate(truth[::28])
            for family, size in (("RandomProcess", 20), ("DistortedProcess", 4), ("fGn", 4))
        ]
    )
    found = estimate_batch(x, NAME, ci_levels=[0.5, 0.95], kind="noise")
    assert found["valid"].mean() > 0.93  # some of its prior's series look like its foils
    found, truth = found[found["valid"]], truth[found["valid"]]
    for level in (0.5, 0.95):
        low, high = np.array([each[level] for each in found["intervals"]]).T
        covered = ((low <= truth) & (truth <= high)).mean()
        assert covered == pytest.approx(level, abs=3.5 * np.sqrt(level * (1 - level) / len(x)))
    squares = ((found["point"] - truth) ** 2).mean()
    assert squares == pytest.approx((found["stderr"] ** 2).mean(), rel=0.2)


@pytest.mark.parametrize(
    ("n", "size", "most"),
    [(128, 60, 0.14), (131, 60, 0.14), (7919, 8, 0.03), (2**14 + 1, 4, 0.03), (2**20, 1, 0.02)],
)
def test_any_length_is_taken(n, size, most):
    x = simulate("fGn", n=n, H=0.7, size=size, seed=n) + 2 * np.linspace(0, 1, n) ** 2
    assert np.sqrt(((estimate_batch(x, NAME)["point"] - 0.7) ** 2).mean()) < most


def test_windows_cover_a_long_series_evenly():
    cut = windows(np.arange(20.0).reshape(2, 10), 4)
    assert cut[:, 0].tolist() == [0, 3, 6, 10, 13, 16]
    assert cut[:, -1].tolist() == [3, 6, 9, 13, 16, 19]


def test_memory_out_of_range_is_invalid():
    noise = simulate("fGn", n=1024, H=0.5, size=30, seed=0)

    def flagged(x):
        reasons = estimate_batch(x, NAME, kind="noise")["failure_reason"]
        return np.mean([str(each).startswith("memory_outside_training_range") for each in reasons])

    assert flagged(noise.cumsum(axis=1)) > 0.8
    assert flagged(np.diff(noise)) > 0.8
    assert flagged(simulate("fGn", n=1024, H=0.9, size=30, seed=0)) < 0.1


@pytest.mark.parametrize("x", [np.sin(np.arange(1024) / 9), np.arange(1024.0), np.eye(1024)[7]])
def test_a_series_unlike_any_in_training_is_invalid(x):
    found = estimate(x, NAME, kind="noise")
    assert found.failure_reason.startswith("unlike_training_series")
    assert found.point is None


@pytest.mark.parametrize(
    "case",
    [
        *("log squares", "MA -0.8", "high-pass", "low-pass"),
        *("noisy path", "seasonal difference", "baseline correction"),
    ],
)
def test_a_distorted_series_is_covered_or_declined(case):
    noise = simulate("ARFIMA", n=1036, d=0.3, size=100, seed=0)
    errors = np.random.default_rng(0).standard_normal(noise.shape)
    epochs = noise.reshape(100, -1, 74)
    x = {
        "log squares": noise + np.log(errors**2),
        "MA -0.8": signal.lfilter([1, -0.8], 1, noise),
        "high-pass": signal.sosfiltfilt(signal.butter(2, 0.04, "high", output="sos"), noise),
        "low-pass": signal.sosfiltfilt(signal.butter(2, 0.25, output="sos"), noise),
        "noisy path": np.diff(noise.cumsum(axis=1) + errors),
        "seasonal difference": noise[:, 12:] - noise[:, :-12],
        "baseline correction": signal.detrend(epochs, type="constant").reshape(noise.shape),
    }[case]
    found = estimate_batch(x, NAME, kind="noise")
    assert (~found["valid"] | (found["ci_low"] <= 0.8) & (found["ci_high"] >= 0.8)).mean() >= 0.85


def test_the_weights_are_small_plain_arrays_that_the_suite_makes(bench):
    assert SHIPPED.stat().st_size < 2_000_000
    suite = lrdbench.load_manifest("train_neural_posterior")
    training, lengths = load(SHIPPED, {}).training, [c.spec.n for c in suite.training_cells]
    assert training.params == ESTIMATORS[NAME].resolve({})
    assert (training.shortest, training.longest) == (min(lengths), max(lengths))
    code = (
        "import sys; sys.modules['torch'] = None; import lrdbench as l;"
        f"print(l.estimate(l.simulate('fGn', n=999, H=0.7, seed=0), '{NAME}').valid)"
    )
    assert bench.call([sys.executable, "-c", code]).out == "True\n"


def test_a_file_that_is_no_model_is_refused(tmp_path):
    np.savez(tmp_path / "pickled.npz", about=np.array({"a": 1}))
    with pytest.raises(InputError, match="NeuralPosterior model written by lrdbench"):
        load(tmp_path / "pickled.npz", {})


def training_on(generator, **changes):
    source = {"type": "generator_grid", "generators": [generator]}
    training = {"enabled": True, "source": source, "validation_fraction": 0.2}
    return study(ml_training=training, **changes)


def test_only_a_learner_that_holds_its_series_has_the_lower_limit():
    large = {"family": "fGn", "params": {"H": [0.3, 0.7], "n": 4096}, "replicates": 100_000}
    assert lrdbench.load_manifest(training_on(large, estimators=[NAME])).training_cells
    with pytest.raises(ManifestError, match="819,200,000 samples"):
        lrdbench.load_manifest(training_on(large, estimators=[NAME, "MLSVR"]))


def test_training_without_torch_is_refused_before_any_job(monkeypatch):
    monkeypatch.setattr("lrdbench.estimators.registry.find_spec", lambda name: None)
    with pytest.raises(InputError, match=r"training needs torch.*\[nn\]"):
        lrdbench.BenchmarkRunner().preview("train_neural_posterior")


@pytest.mark.extras
def test_it_trains_on_a_users_generator_beside_the_shipped_model(bench):
    # A truth that has nothing to do with memory, which only training can teach.
    process = "rng.standard_normal(n) + 8 * H * rng.integers(2, size=n)"
    bench.write(f"def process(n, rng, H):\n    return {process}\n", "mine.py")
    mine = {"family": "Mine", "function": "mine.py:process", "replicates": 100}
    small = {"width": 16, "blocks": 1, "epochs": 40, "batch_size": 64}
    variants = [{"name": "new", "params": small}, {"name": "old", "params": {"pretrained": True}}]
    manifest = training_on(
        mine | {"params": {"n": 128, "H": np.linspace(0.3, 0.9, 13).round(2).tolist()}},
        source={
            "type": "generator_grid",
            "generators": [mine | {"params": {"n": 128, "H": [0.35, 0.85]}, "replicates": 20}],
        },
        estimators=[{"name": NAME, "variants": variants}],
    )
    run = lrdbench.load_run(bench.run(manifest))
    errors = run.fits.groupby("estimator_name", observed=True)["error"].agg(pd.Series.std)
    assert errors[f"{NAME}::new"] < 0.12 < 0.2 < errors[f"{NAME}::old"]
    (model,) = run.training["models"].values()
    assert model["summary"]["n_validation_records"] == 260
    x = np.random.default_rng(0).standard_normal(300) + 6.4 * (np.arange(300) % 7 < 3)
    found = estimate(x, NAME, model_path=str(run.path / model["path"]))
    assert found.diagnostics["windows"] == 3
