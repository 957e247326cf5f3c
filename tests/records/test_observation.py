"""Gaps, filters and noisy positions, against what defines them."""

import numpy as np
import pytest

from lrdbench import simulate, transform

X = simulate("fGn", n=20_000, H=0.7, seed=1)


@pytest.mark.parametrize(
    ("name", "params", "share"),
    [
        ("missing_at_random", {"rate": 0.3}, 0.3),
        ("missing_stretches", {"rate": 0.3, "length": 50, "fill": "none"}, 0.3),
        ("uneven_sampling", {"mean_step": 4}, 0.75),
        ("uneven_sampling", {"mean_step": 1, "growth": 5}, 1 - np.log(5) / 4),
    ],
)
def test_lost_values_become_gaps_and_the_rest_stay_in_place(name, params, share):
    seen = transform(X, name, **params)
    lost = np.isnan(seen)
    assert lost.mean() == pytest.approx(share, abs=0.01) and (seen[~lost] == X[~lost]).all()


@pytest.mark.parametrize("period", [10, 40, 160])
def test_filters_have_butterworths_gain(period):
    wave = np.sin(2 * np.pi * np.arange(4000) / period)
    low = 1 / (1 + (np.tan(np.pi / period) / np.tan(np.pi / 40)) ** 4)
    for name, gain in (("low_pass", low), ("high_pass", 1 - low)):
        found = transform(wave, name, period=40)
        assert found[500:-500] == pytest.approx(gain * wave[500:-500], abs=1e-6)


def test_noise_on_a_path_is_measured_in_its_steps():
    path = 3 * X.cumsum()
    errors = transform(path, "position_noise", scale=0.5) - path
    assert errors.std() == pytest.approx(1.5, rel=0.03)


def test_andi_paths_have_the_challenges_noise():
    """At H = 1/2, noise of s gives the steps a correlation of -s^2 / (1 + 2 s^2)."""
    steps = np.diff(simulate("AnDi_fBm", n=999, H=0.5, size=600, seed=1))
    correlations = np.sort((steps[:, 1:] * steps[:, :-1]).mean(axis=1) / steps.var(axis=1))
    assert correlations[[100, 300, 500]] == pytest.approx([-1 / 3, -1 / 6, -0.01], abs=0.015)
