"""Hard series, bad parameters, standard errors and plots of the classical estimators."""

import re

import numpy as np
import pytest
from estimators import textbook as book
from hypothesis import given, settings
from hypothesis import strategies as st

from lrdbench import InputError, estimate, estimate_batch, simulate
from lrdbench.core.estimands import Kind
from lrdbench.estimators.configured import configure
from lrdbench.estimators.registry import AT_BOUND, ESTIMATORS

LINES = {  # H from the slope of the plot
    "RS": lambda b: b,
    "DFA": lambda b: b,
    "DMA": lambda b: b,
    "AbsoluteMoment": lambda b: 1 + b,
    "Variance": lambda b: 1 + b / 2,
    "VarianceResidual": lambda b: b / 2,
    "Higuchi": lambda b: 2 + b,
    "GHE": lambda b: b,
    "GPH": lambda b: (1 - b) / 2,
    "WaveletOLS": lambda b: (1 + b) / 2,
    "WaveletAbryVeitch": lambda b: (1 + b) / 2,
    "WaveletBardet": lambda b: (1 + b) / 2,
}
CLASSICAL = [
    *LINES,
    "WhittleMLE",
    "ModifiedLocalWhittle",
    "WaveletWhittle",
    "WaveletJensen",
    "ACFDecay",
    "ThresholdHurstDiscriminator",
    "LowFreqSpectralDiscriminator",
    "ScaleCrossoverDiscriminator",
    "ICModelSelectDiscriminator",
]


def fit(x, name, **params):
    return estimate(x, name, n_bootstrap=0, **params)


def noise(*shape):
    return np.random.default_rng(1).normal(size=shape)


@pytest.mark.parametrize("name", LINES)
def test_the_line_through_the_plotted_points_gives_the_estimate(name):
    found = fit(simulate("fGn", n=2000, H=0.7, seed=1), name)
    curve = found.diagnostics["scaling"]
    x, y = (np.log(curve[axis])[curve["used"]] for axis in "xy")
    assert LINES[name](book.line(x, y, curve["weights"])) == pytest.approx(found.point, abs=1e-10)


@pytest.mark.parametrize("name", CLASSICAL)
def test_units_and_company_change_nothing_but_rounding(name):
    x = np.vstack([simulate("fGn", n=1500, H=0.85, seed=2, size=3), noise(1500).cumsum()])
    alone = [fit(row, name, kind="noise").point for row in x]
    units = np.array([1, 1e-90, 1e90, 1e-13])[:, None]
    for batch, tolerance in ((x, 1e-12), (x * units, 1e-10)):
        found = estimate_batch(batch, name, kind="noise", n_bootstrap=0)["point"]
        np.testing.assert_allclose(found, alone, rtol=tolerance, atol=tolerance)


@pytest.mark.parametrize("name", CLASSICAL)
def test_a_row_of_zeros_gives_nan_and_spares_the_others(name):
    x = np.vstack([np.zeros(1024), simulate("fGn", n=1024, H=0.85, seed=2)])
    points = configure(ESTIMATORS[name], {}).apply(x, Kind.NOISE).point
    assert np.isnan(points).tolist() == [True, False]


@pytest.mark.parametrize(
    ("name", "measure"),
    [
        ("DFA", lambda x, s: np.sqrt(book.residual_variance(x, s))),
        ("DMA", lambda x, s: np.sqrt(book.moving_average_variance(x, s))),
    ],
)
def test_small_scales_keep_their_digits_in_a_long_random_walk(name, measure):
    x = noise(2**20).cumsum()
    curve = fit(x, name, scales=[4, 16, 100, 2**19]).diagnostics["scaling"]
    np.testing.assert_allclose(curve["y"][:3], [measure(x, s) for s in (4, 16, 100)], rtol=1e-8)


@settings(max_examples=100)
@given(st.integers(64, 700), st.data())
def test_linear_dfa_at_any_scales_and_length(n, data):
    scales = sorted(data.draw(st.sets(st.integers(3, n // 2), min_size=3, max_size=8)))
    curve = fit(noise(n), "DFA", scales=scales, both_ends=True).diagnostics["scaling"]
    expected = [book.residual_variance(noise(n), s, both_ends=True) for s in scales]
    np.testing.assert_allclose(np.square(curve["y"]), expected, rtol=1e-10)


def test_dfa_of_a_very_smooth_series():
    x, scales = np.sin(np.arange(2000) / 300), [3, 4, 5, 200]
    assert fit(x, "DFA", scales=scales).point == pytest.approx(book.dfa(x, scales), abs=1e-8)


def test_rescaled_range_counts_quiet_blocks_and_skips_constant_ones():
    x = np.concatenate([noise(256) + 5, np.full(256, 0.1), 1e-14 * noise(512)])
    scales = [8, 16, 32, 64]
    assert fit(x, "RS", scales=scales, na_values=[]).point == pytest.approx(
        book.rs(x, scales), abs=1e-10
    )


@pytest.mark.parametrize(
    ("x", "name", "params"),
    [
        (0.1 * np.arange(1000), "DFA", {"detrend_order": 2}),
        (np.repeat([0.1, 0.7], 512), "DFA", {"scales": [16, 64, 256, 512]}),
        (np.tile([0.1, 0.7], 512), "GPH", {}),
        (np.tile([0.1, 0.7, 0.3], 333), "WhittleMLE", {}),
        (np.tile([0.1, 0.7], 512), "Variance", {"scales": [2, 4, 8, 16]}),
        (np.tile([0.1, 0.7], 512), "GHE", {"lags": [2, 4, 8, 16]}),
        (np.tile([0.1, 0.7], 512), "WaveletOLS", {"wavelet": "haar"}),
    ],
)
def test_rounding_error_is_not_mistaken_for_a_fluctuation(x, name, params):
    assert fit(x, name, **params).failure_reason.startswith("insufficient_signal")


def test_a_dropped_scale_is_announced():
    found = fit(noise(500), "DMA", scales=[1, 4, 8, 16])
    assert found.point == pytest.approx(book.dma(noise(500), [4, 8, 16]), abs=1e-10)
    assert "scales_without_fluctuation_dropped" in found.warnings


@pytest.mark.parametrize(
    ("name", "bound"),
    [
        ("WhittleMLE", 0.99),
        ("ModifiedLocalWhittle", 0.99),
        ("WaveletWhittle", 0.994),
        ("WaveletJensen", 0.9999),
    ],
)
def test_a_bound_is_announced(name, bound):
    found = fit(noise(4096).cumsum(), name, kind="noise")
    assert found.point == pytest.approx(bound) and AT_BOUND in found.warnings
    assert not fit(noise(4096), name).warnings


@pytest.mark.parametrize(
    ("name", "params", "needed"),
    [
        ("DFA", {}, 100),
        ("DFA", {"kind": "path"}, 101),
        ("DFA", {"scales": [8, 16, 400]}, 800),
        ("RS", {"min_scale": 100}, 450),
        ("GHE", {}, 127),
        ("GHE", {"lags": [1, 2, 3, 100], "kind": "path"}, 202),
        ("WhittleMLE", {"m_power": 0.3}, 1024),
        ("WaveletOLS", {}, 224),
        ("WaveletBardet", {}, 448),
        ("WaveletAbryVeitch", {}, 896),
        ("WaveletJensen", {"coarse_band": [6, 8]}, 896),
    ],
)
def test_the_length_asked_for_is_the_least_that_works(name, params, needed):
    for n in (1, 20, needed - 1):
        assert f"needs at least {needed} points" in fit(noise(n), name, **params).failure_reason
    assert fit(noise(needed), name, **params).valid


@pytest.mark.parametrize(
    ("name", "params", "message"),
    [
        ("DFA", {"min_scale": 64, "max_scale": 70}, "holds only the scales [64]"),
        ("DFA", {"scales": [8, 32, 16]}, "increasing order"),
        ("DFA", {"scales": [8, 16]}, "at least 3"),
        ("DFA", {"scales": [3, 8, 16], "detrend_order": 2}, "scales must be at least 4"),
        ("RS", {"scales": [8, 16, 32], "min_scale": 8}, "leave out"),
        ("RS", {"scales": [1, 16, 32]}, "scales must be at least"),
        ("GPH", {"m": 20, "m_power": 0.5}, "not both"),
        ("WhittleMLE", {"m": 7}, "at least 8"),
        ("GHE", {"h_min": 9, "h_max": 10}, "4 distinct lags"),
        ("WaveletOLS", {"wavelet": "dB4"}, "did you mean 'db4'"),
        ("WaveletJensen", {"fine_band": [4, 6], "coarse_band": [2, 4]}, "lower levels"),
    ],
)
def test_parameters_that_suit_no_series_are_refused_at_once(name, params, message):
    with pytest.raises(InputError, match=re.escape(message)):
        configure(ESTIMATORS[name], params)


def test_a_whole_power_of_n_is_not_rounded_down():
    assert fit(noise(1024), "GPH", m_power=0.6).diagnostics["m"] == 64


@pytest.mark.parametrize(
    ("name", "params"),
    [("GPH", {}), ("GPH", {"taper": "cosine"}), ("WhittleMLE", {}), ("ModifiedLocalWhittle", {})],
)
def test_the_standard_error_is_the_spread_over_white_noise(name, params):
    table = estimate_batch(noise(2000, 1024), name, n_bootstrap=0, **params)
    # The sd of 2000 estimates is known to 1.6%; Whittle's is 5% over its limit at m = 45.
    assert table["point"].std() == pytest.approx(table["stderr"][0], rel=0.08)


def test_model_selection_tells_long_memory_from_short_and_negative():
    def scores(x):
        return estimate_batch(x, "ICModelSelectDiscriminator", n_bootstrap=0)["point"]

    e = noise(20, 4096)
    assert scores(simulate("ARFIMA", n=4096, d=0.3, seed=1, size=20)).min() > 0.5
    assert scores(simulate("ARFIMA", n=4096, d=-0.3, seed=1, size=20)).max() < 0.5
    assert scores([np.convolve(row, 0.6 ** np.arange(60), "valid") for row in e]).max() < 0.5


def test_acf_decay_finds_the_timescale_of_an_autoregression():
    x = np.convolve(noise(200_000), np.exp(-np.arange(300) / 10), "valid")
    assert fit(x, "ACFDecay").point == pytest.approx(10, rel=0.05)
    assert fit(noise(5000), "ACFDecay").failure_reason == "acf_has_no_finite_decay_timescale"
