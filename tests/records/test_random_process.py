"""The prior of NeuralPosterior."""

from typing import get_args

import numpy as np
import pytest

from lrdbench import simulate
from lrdbench.numerics.gaussian import memory_autocovariance
from lrdbench.records.generators.prior import distortions
from lrdbench.records.generators.random_process import (
    Complication,
    _memory_filter,
    complications,
)

FAMILIES = get_args(Complication)


@pytest.mark.parametrize("model", ["fgn", "arfima"])
@pytest.mark.parametrize("H", [0.02, 0.3, 0.98])
def test_the_memory_filter_gives_the_exact_autocovariance(model, H):
    response, _ = _memory_filter(model, H, 200)
    found = np.fft.irfft(abs(response) ** 2)[:200]
    np.testing.assert_allclose(found, memory_autocovariance(model, H, 200), atol=1e-10)


def test_a_shock_echoes_forwards_with_the_weights_of_arfima():
    weights = np.fft.irfft(_memory_filter("arfima", 0.3, 4096)[0])
    d = -0.2
    assert weights[:3] == pytest.approx([1, d, d * (d + 1) / 2], abs=1e-3)
    assert abs(weights[-3:]).max() < 1e-3


def test_complications_come_as_often_as_the_manual_says():
    drawn = [complications(rng) for rng in np.random.default_rng(0).spawn(4000)]
    assert np.bincount([len(each) for each in drawn])[:3] / 4000 == pytest.approx(
        [0.26, 0.49, 0.16], abs=0.025
    )
    assert set().union(*drawn) == set(FAMILIES)
    rngs = np.random.default_rng(1).spawn(300)
    assert not any("short_range" in complications(rng, ["short_range"]) for rng in rngs)


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("n", [32, 257])
def test_every_complication_gives_finite_series_that_vary(family, n):
    others = [each for each in FAMILIES if each != family]
    x = simulate("RandomProcess", n=n, H=0.9, without=others, size=80, seed=0)
    assert np.isfinite(x).all() and (np.ptp(x, axis=1) > 0).all()
    clean = simulate("RandomProcess", n=n, H=0.9, without=FAMILIES, size=80, seed=0)
    assert clean.std(axis=1) == pytest.approx(1)


@pytest.mark.parametrize("n", [64, 257])
def test_every_distortion_gives_finite_series_that_vary(n):
    x = simulate("DistortedProcess", n=n, H=0.9, size=400, seed=0)
    assert x.shape == (400, n) and np.isfinite(x).all() and (np.ptp(x, axis=1) > 0).all()


def test_the_filters_keep_the_side_that_they_name():
    time = np.arange(2048)
    slow, fast = np.sin(2 * np.pi * time / 1024), np.sin(2 * np.pi * time / 2.1)
    rngs = np.random.default_rng(0).spawn(40)
    for distort, lost in ((distortions.high_pass, slow), (distortions.low_pass, fast)):
        passed = np.array([distort(rng, slow + fast) for rng in rngs])
        assert np.median(abs(passed @ lost) / (lost @ lost)) < 0.05
