import numpy as np
import pytest
from scipy import integrate, linalg, special

from lrdbench.numerics.gaussian import memory_autocovariance
from lrdbench.numerics.information import cramer_rao_variance


def dense_bound(model, H, n):
    def covariance(h):
        return linalg.toeplitz(memory_autocovariance(model, h, n))

    m = linalg.solve(covariance(H), (covariance(H + 1e-6) - covariance(H - 1e-6)) / 2e-6)
    return 2 / (np.sum(m * m.T) - np.trace(m) ** 2 / n)


@pytest.mark.parametrize("model", ["fgn", "arfima"])
@pytest.mark.parametrize("H", [0.02, 0.3, 0.5, 0.9, 0.99])
def test_equals_the_bound_from_dense_matrices(model, H):
    assert cramer_rao_variance(model, H, 150) == pytest.approx(dense_bound(model, H, 150), rel=1e-5)


def test_matches_an_independent_calculation_at_1024_points():
    found = [cramer_rao_variance("fgn", H, 1024) ** 0.5 for H in (0.3, 0.5, 0.7, 0.9)]
    assert found == pytest.approx([0.01724, 0.01942, 0.02032, 0.02022], abs=5e-6)


def test_extrapolation_agrees_with_dense_matrices():
    bound = cramer_rao_variance("fgn", 0.9, 2300)
    assert bound == pytest.approx(dense_bound("fgn", 0.9, 2300), rel=1e-5)


@pytest.mark.parametrize("H", [0.1, 0.5, 0.9])
def test_tends_to_the_spectral_limits(H):
    def score(turn):
        def log_spectrum(h):
            return np.log(special.zeta(2 * h + 1, turn) + special.zeta(2 * h + 1, 1 - turn))

        return (log_spectrum(H + 1e-5) - log_spectrum(H - 1e-5)) / 2e-5

    mean, square = (2 * integrate.quad(lambda t, k=k: score(t) ** k, 0, 0.5)[0] for k in (1, 2))
    n = 2**26
    assert n * cramer_rao_variance("fgn", H, n) == pytest.approx(2 / (square - mean**2), rel=2e-4)
    assert n * cramer_rao_variance("arfima", H, n) == pytest.approx(6 / np.pi**2, rel=2e-4)
