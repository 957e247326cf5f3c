"""The kernels against the formulas, written out a second time in textbook.py."""

import numpy as np
import pytest
import pywt
from estimators import textbook as book
from estimators.textbook import grid
from scipy.special import expit

from lrdbench import estimate, simulate
from lrdbench.estimators.kernels.regression import slope
from lrdbench.estimators.kernels.wavelets import detail_coefficients, level_count
from lrdbench.numerics.local_whittle import local_whittle

N = 1001
SCALES = [4, 7, 64, 127, 128, 129, 300, 500]
LAGS = np.unique(np.geomspace(1, 125, 16).round().astype(int))

EXACT = [
    ("RS", {}, lambda x: book.rs(x, [8, 12, 18, 27, 40, 60, 90, 135, 202, 303, 454])),
    ("RS", {"min_scale": 2, "scale_ratio": 2}, lambda x: book.rs(x, grid(8, 500, 2))),
    (
        "RS",
        {"scales": SCALES, "use_anis_lloyd_correction": True},
        lambda x: book.rs(x, SCALES, True),
    ),
    ("DFA", {}, lambda x: book.dfa(x, grid(16, 250, 1.25))),
    ("DFA", {"scales": SCALES, "both_ends": True}, lambda x: book.dfa(x, SCALES, 1, True)),
    ("DFA", {"detrend_order": 0, "max_scale": 9999}, lambda x: book.dfa(x, grid(16, 500, 1.25), 0)),
    (
        "DFA",
        {"detrend_order": 3, "min_scale": 2, "both_ends": True},
        lambda x: book.dfa(x, grid(5, 250, 1.25), 3, True),
    ),
    ("DMA", {}, lambda x: book.dma(x, grid(8, 250, 1.25))),
    ("DMA", {"scales": SCALES}, lambda x: book.dma(x, SCALES)),
    ("AbsoluteMoment", {}, lambda x: book.absolute_moment(x, grid(2, 250, 1.5))),
    ("Variance", {}, lambda x: book.variance(x, grid(2, 250, 1.5))),
    ("Variance", {"scales": SCALES}, lambda x: book.variance(x, SCALES)),
    ("VarianceResidual", {}, lambda x: book.variance_residual(x, grid(8, 250, 1.5))),
    ("Higuchi", {}, lambda x: book.higuchi(x, 64)),
    ("Higuchi", {"k_max": 900}, lambda x: book.higuchi(x, 250)),
    ("GHE", {}, lambda x: book.ghe(x, LAGS)),
    ("GHE", {"q": 1, "lags": SCALES}, lambda x: book.ghe(x, SCALES, 1)),
    ("GHE", {"q": 3.5}, lambda x: book.ghe(x, LAGS, 3.5)),
    ("GPH", {}, lambda x: book.gph(x, 31)),
    ("Periodogram", {"m_power": 0.7, "taper": "cosine"}, lambda x: book.gph(x, 125, True)),
    ("PeriodogramBeta", {"m": 9999, "estimand": "beta"}, lambda x: 2 * book.gph(x, 499) - 1),
    ("WaveletOLS", {}, lambda x: book.wavelet_line(x, 2, 6)),
    ("WaveletOLS", {"wavelet": "haar"}, lambda x: book.wavelet_line(x, 2, 8, wavelet="haar")),
    ("WaveletAbryVeitch", {}, lambda x: book.wavelet_line(x, 3, 5)),
    ("WaveletBardet", {}, lambda x: book.wavelet_line(x, 2, 5, True)),
    ("WaveletJensen", {}, book.wavelet_jensen),
    ("ACFDecay", {}, book.acf_decay),
    ("ACFDecay", {"max_lag": 200}, lambda x: book.acf_decay(x, 200)),
    (
        "ThresholdHurstDiscriminator",
        {"base": "gph", "width": 0.5},
        lambda x: expit((book.gph(x, 31) - 0.55) / 0.5),
    ),
    (
        "ThresholdHurstDiscriminator",
        {"h0": 0.8},
        lambda x: expit((book.dfa(x, grid(16, 250, 1.25)) - 0.8) / 0.05),
    ),
    (
        "ScaleCrossoverDiscriminator",
        {},
        lambda x: expit((book.dfa(x, grid(8, 250, 1.25)[8:]) - 0.55) / 0.06),
    ),
]
OPTIMISED = [
    ("WhittleMLE", {}, lambda x: book.whittle(x, 125)),
    ("ModifiedLocalWhittle", {}, lambda x: book.whittle(x, 44, local=True)),
    ("ModifiedLocalWhittle", {"m": 9999}, lambda x: book.whittle(x, 333, local=True)),
    ("WaveletWhittle", {}, lambda x: book.wavelet_whittle(x, 2, 6)),
    (
        "LowFreqSpectralDiscriminator",
        {"width": 0.5},
        lambda x: expit((book.whittle(x, 22, local=True) - 0.575) / 0.5),
    ),
    ("ICModelSelectDiscriminator", {"scale": 50}, lambda x: book.model_selection(x, (1, 2), 50)),
    (
        "ICModelSelectDiscriminator",
        {"ar_orders": [5, 0], "scale": 50},
        lambda x: book.model_selection(x, (0, 5), 50),
    ),
]


@pytest.fixture(scope="module", params=["fGn", "skewed", "random walk"])
def x(request):
    noise = simulate("fGn", n=N, H=0.85, seed=3)
    walk = np.random.default_rng(3).normal(size=N).cumsum()
    return {"fGn": noise, "skewed": 5 + np.exp(noise / 2), "random walk": walk}[request.param]


@pytest.mark.parametrize(
    ("name", "params", "formula", "tolerance"),
    [(*case, 1e-10) for case in EXACT] + [(*case, 1e-6) for case in OPTIMISED],
)
def test_the_kernel_gives_what_the_formula_does(x, name, params, formula, tolerance):
    found = estimate(x, name, n_bootstrap=0, **{"kind": "noise", **params})
    assert found.point == pytest.approx(formula(x), rel=tolerance, abs=tolerance)


@pytest.mark.parametrize("wavelet", ["haar", "db4", "sym5", "coif3", "bior2.2", "dmey"])
@pytest.mark.parametrize("n", [122, 255, 256, 1001])
def test_the_wavelet_transform_is_that_of_pywavelets(wavelet, n):
    x = np.random.default_rng(n).normal(size=(2, n))
    expected = pywt.wavedec(x - x.mean(axis=1, keepdims=True), wavelet, mode="symmetric")[:0:-1]
    found = detail_coefficients(x, wavelet, level_count(n, wavelet))
    for ours, theirs in zip(found, expected, strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-12)


def test_a_slope_leaves_out_missing_points_row_by_row():
    x, weights = np.arange(5.0), np.array([5.0, 1, 2, 4, 3])
    y = np.random.default_rng(0).normal(size=(3, 5))
    y[1, 0], y[2, :3] = -np.inf, np.nan
    expected = [book.line(x, y[0], weights), book.line(x[1:], y[1, 1:], weights[1:]), np.nan]
    np.testing.assert_allclose(slope(x, y, weights=weights, least=3), expected, rtol=1e-12)


def test_local_whittle_recovers_an_exact_power_law_or_stops_at_the_bound():
    z = np.log(np.arange(1.0, 3000))
    d = np.array([-3, -0.999, -0.2, 0, 0.7, 2.199, 5, np.nan])
    found = local_whittle(np.nan_to_num(np.exp(-2 * d[:, None] * z)), z, -1, 2.2)
    np.testing.assert_allclose(found, np.clip(d, -1, 2.2), atol=1e-12)
