"""`noise=True`, against the likelihood written out with dense matrices, and against the truth."""

import numpy as np
import pytest
from campaigns import study
from scipy import linalg, special

import lrdbench
from lrdbench import estimate, estimate_batch, simulate
from lrdbench.numerics.gaussian import fgn_autocovariance


def noisy(family, H, n, size, scale):
    noise = np.random.default_rng(0).normal(scale=scale, size=(size, n))
    return simulate(family, n=n, H=H, size=size, seed=1) + noise


def test_the_posterior_is_that_of_the_definition():
    (x,), grid = noisy("fGn", 0.8, 60, 1, 0.7), (np.arange(60) + 0.5) / 60
    logs, ones = np.empty((60, 60)), np.ones(60)
    for i, H in enumerate(grid):
        signal = linalg.toeplitz(fgn_autocovariance(H, 60))
        for j, share in enumerate(grid):
            cov = (1 - share**2) * signal / (1 - signal.mean()) + share**2 * np.eye(60)
            (xx, x1), (_, total) = np.array([x, ones]) @ np.linalg.solve(cov, np.c_[x, ones])
            logs[i, j] = np.linalg.slogdet(cov)[1] + np.log(total) + 59 * np.log(xx - x1**2 / total)
    expected = special.softmax(-logs / 2).sum(axis=1) @ grid
    assert estimate(x, "BayesHK", noise=True).point == pytest.approx(expected, abs=0.002)


@pytest.mark.parametrize("name", ["BayesHK", "ExactMLE"])
@pytest.mark.parametrize(("family", "kind", "drift"), [("fGn", "noise", 0), ("fBm", "path", 30)])
def test_noise_no_longer_biases_the_estimate(name, family, kind, drift):
    x = noisy(family, 0.75, 500, 60, 0.7) + drift * np.arange(500)
    plain = estimate_batch(x, name, kind=kind, n_bootstrap=0)
    found = estimate_batch(x, name, kind=kind, noise=True)
    assert plain["point"].mean() < 0.69
    assert found["point"].mean() == pytest.approx(0.75, abs=0.04)
    assert ((found["ci_low"] < 0.75) & (found["ci_high"] > 0.75)).mean() >= 0.88


@pytest.mark.parametrize("name", ["BayesHK", "ExactMLE"])
def test_the_lengths_that_they_take(name):
    path = simulate("fBm", n=10, H=0.5, seed=1)
    assert all(estimate(path, name, kind="path", noise=noise).valid for noise in (False, True))
    source = {"family": "fGn", "params": {"H": 0.7, "n": 8193}}
    manifest = study(
        source={"type": "generator_grid", "generators": [source]},
        estimators=[{"name": name, "params": {"noise": True}}],
    )
    with pytest.raises(lrdbench.ManifestError, match="at most 8,192 points"):
        lrdbench.load_manifest(manifest)
