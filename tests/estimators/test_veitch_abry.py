import numpy as np
import pytest
import pywt
from scipy import special

from lrdbench import InputError, estimate, estimate_batch, simulate

NAME = "WaveletVeitchAbry"


@pytest.mark.parametrize(("wavelet", "n"), [("db3", 1000), ("haar", 257), ("sym5", 1531)])
def test_equals_the_regression_on_coefficients_that_no_padding_changes(wavelet, n):
    x = simulate("fGn", n=n, H=0.7, seed=1)
    # NaN marks every coefficient that reaches past an end; a power of 2 keeps each level in phase.
    details = pywt.wavedec(np.pad(x, 2**14, constant_values=np.nan), wavelet, level=10)[:0:-1]
    inner = [detail[np.isfinite(detail)] for detail in details]
    levels = [(level.size / 2, np.mean(level**2)) for level in inner if level.size >= 2]
    half, energy = np.array(levels[1:]).T
    y = np.log2(energy / np.exp(special.digamma(half)) * half)
    sd = np.sqrt(special.polygamma(1, half)) / np.log(2)
    line, covariance = np.polyfit(np.arange(y.size), y, 1, w=1 / sd, cov="unscaled")
    result = estimate(x, NAME, wavelet=wavelet, j_min=2, n_bootstrap=0)
    assert result.point == pytest.approx((line[0] + 1) / 2, abs=1e-10)
    assert result.stderr == pytest.approx(np.sqrt(covariance[0, 0]) / 2)


def test_is_unbiased_on_white_noise_with_the_stated_error():
    fits = estimate_batch(simulate("fGn", n=256, H=0.5, seed=2, size=6000), NAME, n_bootstrap=0)
    assert fits.point.mean() == pytest.approx(0.5, abs=3 * fits.stderr[0] / 6000**0.5)
    assert fits.point.std() == pytest.approx(fits.stderr[0], rel=0.03)


def test_is_blind_to_a_quadratic_trend():
    x, t = simulate("fGn", n=2048, H=0.8, seed=3), np.linspace(-1, 1, 2048)
    plain, trended = (estimate(y, NAME, n_bootstrap=0).point for y in (x, x + 500 * (t + t**2)))
    assert trended == pytest.approx(plain, abs=1e-8)


def test_levels_are_checked():
    x = simulate("fGn", n=512, H=0.6, seed=4)
    assert estimate(x, NAME, j_max=5, n_bootstrap=0).diagnostics["j_max"] == 5
    assert "needs at least 768 points" in estimate(x, NAME, j_min=6).failure_reason
    with pytest.raises(InputError, match="j_max must be greater"):
        estimate(x, NAME, j_min=4, j_max=4)
