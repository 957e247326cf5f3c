import numpy as np
import pytest
import scipy
from numpy.lib.stride_tricks import sliding_window_view

from lrdbench.core.arrays import read_only
from lrdbench.records.chain import Step
from lrdbench.records.draws import Draw
from lrdbench.records.registry import CONTAMINATIONS, PREPROCESSING
from lrdbench.records.spec import RecordSpec

CLEAN = read_only(np.random.default_rng(0).normal(5, [[1], [2], [30]], (3, 200)))
EXAMPLES = {
    "constant_offset": {"shift": 1},
    "cycle": {"period": 12, "amplitude": 1},
    "heavy_tail_noise": {"scale": 1},
    "level_shift": {"shift": 1},
    "missing_stretches": {"rate": 0.1},
    "power_trend": {"amplitude": 2},
    "rounding": {"resolution": 0.5},
    "white_noise": {"scale": 1},
    "position_noise": {"scale": 0.5},
    "high_pass": {"period": 20},
    "low_pass": {"period": 5},
    "missing_at_random": {"rate": 0.2},
    "uneven_sampling": {"mean_step": 2},
    "outliers": {"rate": 0.1, "amplitude": 4},
    "polynomial_trend": {"order": 2, "strength": 1},
    "random_level_shifts": {"expected_shifts": 5},
    "step_change": {"shift": 1},
}


def apply(name, x, latent=None, first_seed=0, **params):
    operator = (CONTAMINATIONS if name in CONTAMINATIONS else PREPROCESSING)[name]
    rngs = [np.random.default_rng(first_seed + row) for row in range(len(x))]
    return operator.function(Draw(read_only(x), latent or {}), rngs, **operator.resolve(params))


def added(name, x=CLEAN, **params):
    return (apply(name, x, **params) - x) / x.std(axis=1, keepdims=True)


def z(x):
    return (x - x.mean(axis=-1, keepdims=True)) / x.std(axis=-1, keepdims=True)


@pytest.mark.parametrize("name", CONTAMINATIONS.names())
def test_a_row_depends_on_its_own_stream_alone(name):
    alone = apply(name, CLEAN[2:], first_seed=2, **EXAMPLES[name])
    np.testing.assert_array_equal(alone[0], apply(name, CLEAN, **EXAMPLES[name])[2])


def test_steps_and_offsets():
    step = np.repeat([[0, 1.5]], [50, 150], axis=1).repeat(3, axis=0)
    for name in ("level_shift", "step_change"):
        np.testing.assert_allclose(added(name, shift=1.5, position=0.25), step, atol=1e-12)
        with pytest.raises(ValueError, match="not inside"):
            CONTAMINATIONS[name].check_length({"position": 0.001}, 200)
    np.testing.assert_allclose(added("constant_offset", shift=-2), -2)


@pytest.mark.parametrize(("rate", "count"), [(0, 0), (1e-6, 1), (0.0625, 12), (1, 200)])
def test_outliers_are_counted_exactly(rate, count):
    spikes = added("outliers", rate=rate, amplitude=4)
    assert (np.count_nonzero(spikes, axis=1) == count).all()
    np.testing.assert_allclose(np.abs(spikes[spikes != 0]), 4)
    assert abs(np.sign(spikes).sum()) <= 3 * np.sqrt(3 * count)


def test_power_trend_is_exactly_its_formula():
    expected = [2 * (t / 200) ** 2 for t in range(1, 201)]
    np.testing.assert_allclose(
        added("power_trend", amplitude=2, power=2), [expected] * 3, atol=1e-12
    )


def test_white_noise_is_independent_and_normal():
    noise = added("white_noise", np.tile(CLEAN, 50), scale=0.5)
    assert scipy.stats.kstest(noise.ravel(), "norm", (0, 0.5)).pvalue > 0.01
    assert abs((noise[:, 1:] * noise[:, :-1]).mean()) < 3 * 0.25 / np.sqrt(noise.size)


def test_rounding_leaves_a_grid_and_a_uniform_error():
    ticks = apply("rounding", CLEAN, resolution=0.5) / (0.5 * CLEAN.std(axis=1, keepdims=True))
    np.testing.assert_allclose(ticks, np.rint(ticks), atol=1e-12)
    error = added("rounding", resolution=0.5).ravel()
    assert np.abs(error).max() <= 0.25
    assert scipy.stats.kstest(error, "uniform", (-0.25, 0.5)).pvalue > 0.01


def test_missing_stretches_are_counted_exactly_and_filled_as_asked():
    params = {"rate": 0.125, "length": 10}
    lines = apply("missing_stretches", CLEAN, fill="interpolate", **params)
    means = apply("missing_stretches", CLEAN, fill="mean", **params)
    closed = apply("missing_stretches", CLEAN, fill="drop", **params).values
    step = Step(False, "missing_stretches", params | {"fill": "drop"}, "")
    assert step.after(RecordSpec(n=200)).n == 175
    for clean, line, mean, short in zip(CLEAN, lines, means, closed, strict=True):
        lost = line != clean
        np.testing.assert_array_equal(short, clean[~lost])
        edges = np.flatnonzero(np.diff(lost))
        assert np.diff(edges)[::2].tolist() == [10, 10, 5]
        np.testing.assert_allclose(np.diff(line, 2)[lost[1:-1]], 0, atol=1e-12)
        np.testing.assert_allclose(mean, np.where(lost, clean[~lost].mean(), clean))
    np.testing.assert_array_equal(apply("missing_stretches", CLEAN, rate=0), CLEAN)
    with pytest.raises(ValueError, match="cannot hold 120 separate stretches"):
        CONTAMINATIONS["missing_stretches"].check_length({"rate": 0.6, "length": 1}, 200)


def test_trend_and_cycle():
    u = np.linspace(-1, 1, 200)
    trend = added("polynomial_trend", order=3, strength=0.5)
    np.testing.assert_allclose(trend[1], 0.5 * z(u + u**2 + u**3), atol=1e-12)
    spectrum = np.fft.rfft(added("cycle", period=20, amplitude=2)) / 100
    np.testing.assert_allclose(np.abs(spectrum[2]), 2 * (np.arange(101) == 10), atol=1e-12)
    assert np.unique(np.angle(spectrum[:, 10]).round(6)).size == 3


def test_heavy_tail_noise_is_student_t():
    noise = added("heavy_tail_noise", np.tile(CLEAN[:1], 100), scale=0.5, df=5)[0]
    assert noise.std() == pytest.approx(0.5)
    assert scipy.stats.kstest(noise / 0.5 * np.sqrt(5 / 3), scipy.stats.t(5).cdf).pvalue > 0.01


def test_random_level_shifts_are_bernoulli_normal():
    clean = np.tile(CLEAN[2:], (1000, 1))
    params = {"expected_shifts": 5, "shift_sd": 2}
    level = apply("random_level_shifts", clean, relative=False, **params) - clean
    np.testing.assert_allclose(added("random_level_shifts", clean, **params), level, atol=1e-12)
    jumps = np.diff(level, prepend=0)
    jumped = np.abs(jumps) > 1e-9
    assert jumped.sum(axis=1).mean() == pytest.approx(5, abs=0.25)
    assert jumped.sum(axis=1).var() == pytest.approx(5 * (1 - 5 / 200), abs=0.8)
    assert jumps[jumped].std() == pytest.approx(2, abs=0.07)


@pytest.mark.parametrize("center", [True, False])
@pytest.mark.parametrize("window", [2, 7, 64, 200])
def test_rolling_zscore_is_its_definition_even_beside_a_huge_step(window, center):
    x = CLEAN + 1e7 * (np.arange(200) > 120)
    before = window // 2 if center else window - 1
    padded = np.pad(x, ((0, 0), (before, window - 1 - before)), mode="reflect")
    windows = sliding_window_view(padded, window, axis=1) - x[..., None]
    expected = z(-windows.mean(axis=2) / np.sqrt(windows.var(axis=2) + 1e-8))
    found = apply("rolling_zscore", x, window=window, center=center)
    np.testing.assert_allclose(found, expected, atol=1e-11)


@pytest.mark.parametrize("order", [0, 1, 3, 32])
def test_polynomial_detrend_is_least_squares(order):
    basis = np.polynomial.legendre.legvander(np.linspace(-1, 1, 200), order)
    expected = z(CLEAN - (basis @ np.linalg.lstsq(basis, CLEAN.T)[0]).T)
    np.testing.assert_allclose(
        apply("polynomial_detrend", CLEAN, order=order), expected, atol=1e-10
    )


def test_detrending_a_polynomial_does_not_magnify_rounding_error():
    t = np.arange(50_000.0)[None]
    assert not apply("polynomial_detrend", 0.1 + 0.3 * t - 1e-3 * t**2, order=2).any()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", ["rolling_zscore", "polynomial_detrend"])
def test_observed_series_never_raise(name):
    whole = np.rint(100 * CLEAN)
    np.testing.assert_allclose(apply(name, whole + 1e13), apply(name, whole), atol=1e-12)
    x = np.vstack([np.full(200, 0.1), CLEAN])
    x[1, 7], x[2, 9] = np.nan, np.inf
    found = apply(name, x)
    assert not found[0].any()
    assert not np.isfinite(found[1:3]).all(axis=1).any()
    np.testing.assert_array_equal(found[3], apply(name, x[3:])[0])
    assert apply(name, CLEAN[:, :1]).shape == (3, 1)


def test_oracles_undo_what_they_know():
    hidden = np.tile(np.linspace(1, 3, 200), (3, 1))
    found = apply("oracle_drift", CLEAN + hidden, {"drift": hidden})
    np.testing.assert_allclose(found, z(CLEAN), atol=1e-12)
    centred = CLEAN - CLEAN.mean(axis=1, keepdims=True)
    found = apply("oracle_gain", CLEAN, {"gain": hidden}, eps=0)
    np.testing.assert_allclose(found * hidden, z(centred / hidden) * hidden, atol=1e-12)


@pytest.mark.parametrize(
    ("state", "expected"),
    [
        ([0, 1, 0, 0, 0], [-1, 0, -1, 1, 1]),  # whole numbers, one of them alone
        ([0.1, 0.2, 0.3, 0.4, 0.5], [-1, 1, -(2**0.5), 0.5**0.5, 0.5**0.5]),  # the median goes up
    ],
)
def test_state_zscore_standardises_within_classes(state, expected):
    found = apply(
        "oracle_state_zscore", np.array([[1.0, 9, 1, 3, 3]]), {"state": np.array([state])}
    )
    np.testing.assert_allclose(found[0], z(np.array(expected)), atol=1e-12)
