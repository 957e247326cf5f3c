import numpy as np
import pytest
import scipy
from statsmodels.tsa.arima_process import arma_acovf

from lrdbench import InputError, simulate
from lrdbench.core.estimands import Estimand, Kind
from lrdbench.records.generators.innovations import LAWS
from lrdbench.records.registry import GENERATORS
from lrdbench.records.sources import Simulated

EXAMPLES = {
    "ARFIMA": {"d": 0.3, "phi": [0.5, -0.2], "theta": 0.4},
    "AnDi_fBm": {"H": 0.7},
    "BinomialCascade": {},
    "LMSV": {"d": 0.4, "output": "absolute_returns"},
    "MRW": {"H": 0.7},
    "NonstationaryARFIMA": {"d": 1.3},
    "NonstationaryLRD": {"case": "lrd_qsoc"},
    "MarkovSwitching": {},
    "RandomProcess": {"H": 0.7},
    "DistortedProcess": {"H": 0.7},
    "STOPBREAK": {},
    "fBm": {"H": 0.7},
    "fGn": {"H": 0.7},
    "fOU": {"H": 0.7, "theta": 0.1},
    "multi_timescale": {},
}
CASES = GENERATORS["NonstationaryLRD"].schema.model_fields["case"].annotation.__args__


class Impulse:
    """Stands in for a random generator: its "normals" are one 1 among zeros."""

    def __init__(self, place):
        self.place = place

    def standard_normal(self, out):
        out[:] = np.arange(out.size) == self.place
        self.drawn = out.size


def weights(family, **params):
    """The matrix W for which a linear generator's output is (its normals) @ W."""
    source, probe = GENERATORS[family], Impulse(0)
    params = source.resolve(params)
    source.draw([probe], params)
    return source.draw([Impulse(place) for place in range(probe.drawn)], params).values


def covariance(family, **params):
    """The exact covariance of a linear generator's output, free of sampling error."""
    matrix = weights(family, **params)
    return matrix.T @ matrix


def fgn_theory(H, k):
    return 0.5 * (
        np.abs(k + 1.0) ** (2 * H) - 2 * np.abs(k) ** (2 * H) + np.abs(k - 1.0) ** (2 * H)
    )


def fractional_theory(d, k):
    """Hosking (1981), in closed form."""
    gamma, k = scipy.special.gamma, np.abs(k)
    return gamma(1 - 2 * d) / (gamma(d) * gamma(1 - d)) * scipy.special.poch(k + 1 - d, 2 * d - 1)


def filtered_theory(source, phi, theta, n, reach=600):
    """The autocovariance of a filtered series is its source's, convolved with the filter's."""
    j = np.arange(1 - reach, reach)
    arma = arma_acovf(np.r_[1, np.negative(phi)], np.r_[1, theta], reach)[np.abs(j)]
    return scipy.linalg.toeplitz([arma @ source(k - j) for k in range(n)])


def describe(family, **params):
    return GENERATORS[family].describe(GENERATORS[family].resolve({"n": 64, **params}))


def nonstationary(case, rows=1, **params):
    source = GENERATORS["NonstationaryLRD"]
    rngs = np.random.default_rng(0).spawn(rows)
    return source.draw(rngs, source.resolve({"n": 1024, "case": case, **params}))


def lag_one(x):
    x = x - x.mean(axis=-1, keepdims=True)
    return (x[..., 1:] * x[..., :-1]).sum() / (x * x).sum()


@pytest.mark.parametrize(
    ("family", "params"),
    [(name, EXAMPLES[name]) for name in GENERATORS.names()]
    + [("NonstationaryLRD", {"case": case}) for case in CASES]
    + [("ARFIMA", {"d": 0.2, "phi": 0.5, "innovations": law}) for law in LAWS],
)
def test_a_row_depends_on_its_own_stream_alone_and_scales_with_sigma(family, params):
    source = GENERATORS[family]

    def draw(seeds, **more):
        rngs = [np.random.default_rng(seed) for seed in seeds]
        return source.draw(rngs, source.resolve({"n": 101, **params, **more}))

    together = draw(range(9))
    assert together.values.shape == (9, 101)
    assert tuple(together.latent) == source.latent
    np.testing.assert_allclose(draw([4]).values[0], together.values[4], rtol=1e-13, atol=1e-13)
    if family not in ("RandomProcess", "DistortedProcess"):  # their units are arbitrary
        np.testing.assert_allclose(draw(range(9), sigma=3).values, 3 * together.values, atol=1e-12)
    truths = describe(family, **params).truths
    assert truths[Estimand.D] == pytest.approx(truths[Estimand.H] - 0.5)
    assert truths[Estimand.BETA] == pytest.approx(2 * truths[Estimand.D])


@pytest.mark.parametrize("n", [2, 16, 101])
@pytest.mark.parametrize("H", [0.05, 0.3, 0.7, 0.99])
def test_fractional_covariances_are_exact(H, n):
    k = np.arange(n)
    toeplitz = scipy.linalg.toeplitz
    np.testing.assert_allclose(covariance("fGn", n=n, H=H), toeplitz(fgn_theory(H, k)), atol=1e-10)
    expected = toeplitz(fractional_theory(H - 0.5, k))
    np.testing.assert_allclose(covariance("ARFIMA", n=n, d=H - 0.5), expected, atol=1e-10)
    s, t = np.meshgrid(k, k)
    expected = 0.5 * (s ** (2 * H) + t ** (2 * H) - np.abs(s - t) ** (2 * H))
    np.testing.assert_allclose(covariance("fBm", n=n, H=H), expected, atol=1e-9)
    assert GENERATORS["fBm"].kind is Kind.PATH


@pytest.mark.parametrize("H", [0.05, 0.99])
def test_sampled_covariance_agrees_with_theory(H):
    x = simulate("fGn", n=16, H=H, seed=1, size=8000)
    expected = scipy.linalg.toeplitz(fgn_theory(H, np.arange(16)))
    assert np.abs(x.T @ x / len(x) - expected).max() < 4.5 * np.sqrt(2 / len(x))


@pytest.mark.parametrize("d", [-0.45, 0.2, 0.49])
@pytest.mark.parametrize(
    ("phi", "theta"),
    [([0.9], []), ([], [0.6, 0.3]), ([-0.7], [1.0]), ([1.2, -0.6], [-0.4]), ([1.6, -0.64], [])],
)
def test_the_arma_part_is_exact_from_the_first_sample(d, phi, theta):
    expected = filtered_theory(lambda k: fractional_theory(d, k), phi, theta, 16)
    found = covariance("ARFIMA", n=16, d=d, phi=phi, theta=theta)
    np.testing.assert_allclose(found, expected, atol=1e-10 * expected.max())


def test_spellings_of_one_arfima_share_their_records():
    def identity(**params):
        return Simulated("ARFIMA", GENERATORS["ARFIMA"].resolve({"n": 9, "d": 0, **params}), 1, 0)

    assert identity().identity == identity(p=0, q=0, phi=[], theta=0).identity
    assert identity(phi=0.5).identity == identity(phi=[0.5, 0], p=1).identity
    assert describe("ARFIMA", d=0.1, phi=[0.5, 0.1], theta=0.3).source_name == "ARFIMA(2,d,1)"
    assert describe("ARFIMA", d=0.1, method="cholesky").truth_family == "ARFIMA(0,d,0)"


@pytest.mark.parametrize(
    ("family", "params", "message"),
    [
        ("ARFIMA", {"d": 0.1, "phi": 1}, "not stationary"),
        ("ARFIMA", {"d": 0.1, "phi": [0.6, 0.5]}, "not stationary"),
        ("ARFIMA", {"d": 0.1, "theta": -1}, "differences the series"),
        ("ARFIMA", {"d": 0.1, "p": 1}, "give the coefficients in phi"),
        ("ARFIMA", {"d": 0.5}, "less than 0.5"),
        ("fOU", {"H": 0.5, "theta": 1e-9}, "give burnin"),
        ("multi_timescale", {"tau_min": 20}, "above tau_max"),
        ("NonstationaryLRD", {"case": "lrd_drfit"}, "did you mean 'lrd_drift'"),
    ],
)
def test_impossible_parameters_are_refused(family, params, message):
    with pytest.raises(InputError, match=message):
        simulate(family, n=64, **params)


@pytest.mark.parametrize("d", [-1.3, -0.7, 0, 0.3, 1, 1.3, 2.5])
def test_zero_start_integration_has_binomial_weights(d):
    j = np.arange(40)
    expected = np.triu(scipy.linalg.toeplitz(scipy.special.poch(d, j) / scipy.special.factorial(j)))
    np.testing.assert_allclose(weights("NonstationaryARFIMA", n=40, d=d), expected, atol=1e-10)


@pytest.mark.parametrize("H", [0.05, 0.5, 0.99])
def test_fou_is_stationary_filtered_fgn(H):
    stationary = filtered_theory(lambda k: fgn_theory(H, k), [np.exp(-0.1)], [], 16)
    centring = np.eye(16) - 1 / 16
    found = covariance("fOU", n=16, H=H, theta=0.2, dt=0.5)
    np.testing.assert_allclose(found, 0.5 ** (2 * H) * centring @ stationary @ centring, atol=1e-8)
    tau = describe("fOU", H=H, theta=0.2, dt=0.5).truths[Estimand.TAU]
    assert tau == (10 if H == 0.5 else None)


def test_mrw_has_logarithmic_volatility_correlations():
    shared = {"n": 64, "H": 0.7, "seed": 2, "size": 6000, "integral_scale": 32}
    x = simulate("MRW", lambda2=0.05, **shared)
    omega = np.log(x / simulate("MRW", lambda2=0, **shared))
    assert omega.mean() == pytest.approx(-0.05 * np.log(32), abs=0.008)
    expected = 0.05 * np.log(np.maximum(32 / np.arange(1, 65), 1))
    np.testing.assert_allclose(np.cov(omega.T)[0], expected, atol=0.012)
    assert (x**2).mean() == pytest.approx(1, abs=0.025)
    assert (x[:, 3:] * x[:, :-3]).mean() == pytest.approx(fgn_theory(0.7, 3) * 4**-0.05, abs=0.01)


def test_multi_timescale_is_a_mixture_of_exponentials():
    x = simulate("multi_timescale", n=2**15, n_components=3, tau_min=1, seed=3, size=8)
    tau = np.array([1, 4, 16])
    for lag in (1, 4, 16, 64):
        expected = tau @ np.exp(-lag / tau) / tau.sum()
        assert (x[:, lag:] * x[:, :-lag]).mean() == pytest.approx(expected, abs=0.02)


@pytest.mark.parametrize("case", CASES)
def test_latent_parts_undo_each_case(case):
    draw = nonstationary(case, rows=40, H=0.6, ar_phi=0.5, regime_ar_phi=0.5, noise_scale=0)
    np.testing.assert_allclose(draw.values.std(axis=1), 1)
    gain, scaled = draw.latent["gain"], draw.values - draw.latent["drift"]
    # What is left is (carrier + offset / gain) times a constant, and the carrier's mean is near 0.
    offset = (scaled / gain).mean(axis=1, keepdims=True) / (1 / gain).mean(axis=1, keepdims=True)
    carrier = (scaled - offset) / gain
    assert lag_one(carrier) == pytest.approx(0.1 / 0.9 if "lrd" in case else 0.5, abs=0.025)
    assert abs(np.corrcoef(np.abs(carrier[0]), gain[0] + 1e-9 * np.arange(1024))[0, 1]) < 0.15
    assert describe("NonstationaryLRD", case=case).truths[Estimand.H] == (
        0.7 if "lrd" in case else 0.5
    )


def test_gains_have_their_stated_shapes():
    def log_gain(case, **params):
        return np.log(nonstationary(case, **params).latent["gain"])

    assert log_gain("lrd_smooth_gain")[0, [0, 512]] == pytest.approx([0, 0.8])
    steps = np.flatnonzero(np.diff(log_gain("short_piecewise_gain", segments=4)[0]))
    assert steps.tolist() == [255, 511, 767]
    assert log_gain("lrd_randomwalk_gain").std() == pytest.approx(0.8)
    assert log_gain("short_bursty_t").max() == pytest.approx(np.log(2.6))
    assert not log_gain("short_bursty_t", burst_rate=0).any()
    switching = log_gain("short_regime_switch", rows=50, switch_prob=0.02)
    assert np.unique(switching) == pytest.approx([-0.4, 0.8])
    assert (np.diff(switching) != 0).mean() == pytest.approx(0.02, abs=0.002)
    state = 2 / 0.8 * log_gain("lrd_qsoc", n=2**16, qsoc_drive_amplitude=0)
    assert lag_one(state) == pytest.approx(1 - 0.022 - 0.004, abs=0.003)
