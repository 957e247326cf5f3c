"""The repairs and summaries behind NeuralPosterior, on series whose parts are known."""

import numpy as np
import pytest
import scipy

from lrdbench import estimate_batch, simulate
from lrdbench.estimators.learning.posterior.bands import bands, cosine_transform
from lrdbench.estimators.learning.posterior.cycles import find_cycles, without_season
from lrdbench.estimators.learning.posterior.evidence import PLAIN_MODELS, model_features
from lrdbench.estimators.learning.posterior.features import features
from lrdbench.estimators.learning.posterior.shape import normal_scores
from lrdbench.estimators.learning.posterior.shifts import find_shifts
from lrdbench.estimators.learning.posterior.spikes import without_spikes

N = 1000
TIME = np.arange(N)


@pytest.fixture(scope="module")
def noise():
    return simulate("fGn", n=N, H=0.4, size=20, seed=0)


def misfit(found, truth):
    return (found - truth).std(axis=1).mean()


def test_spikes_are_replaced_and_little_else_is_touched(noise):
    spiked = noise + 10 * np.isin(TIME, [0, 200, 203, 640, N - 1])
    repaired, _ = without_spikes(spiked)
    assert abs(repaired).max() < 5
    assert (repaired != spiked).sum(axis=1).mean() < 7


def test_cycles_between_fourier_frequencies_are_found(noise):
    cycles = 2 * np.sin(TIME / 7.77) + np.cos(1.9 * TIME + 1)
    found, described = find_cycles(noise + cycles)
    assert misfit(found, cycles) < 0.12
    assert np.median(described[:, 0]) == 2
    assert find_cycles(noise)[1][:, 0].mean() < 0.2


def test_shifts_are_found_with_their_sizes(noise):
    level = 2.0 * (TIME >= 300) - 1.5 * (TIME >= 720)
    x = noise + level
    found, described = find_shifts(x, cosine_transform(x))
    assert misfit(found, level) < 0.15
    assert np.median(np.expm1(described[:, 0])) == pytest.approx(2)


def test_a_seasonal_autoregression_is_found_at_its_lag_and_undone(noise):
    x = scipy.signal.lfilter([1], [1, *[0] * 11, -0.6], noise)
    squares, described = without_season(cosine_transform(x) ** 2)
    assert np.exp(described[:, 3]) == pytest.approx(12)
    # The autocorrelation at that lag was 0.6.
    left = squares @ np.cos(12 * np.pi * TIME / N) / squares.sum(axis=1)
    assert abs(left.mean()) < 0.1


def test_normal_scores_follow_the_ranks_and_share_ties():
    x = scipy.stats.zscore([[3.0, -1, 3, 0, 7, 2]], axis=1)
    scores = normal_scores(x)[0][0]
    assert scipy.stats.rankdata(scores).tolist() == scipy.stats.rankdata(x[0]).tolist()


def test_bands_share_out_all_the_power(noise):
    band = bands(N)
    total = band.power(cosine_transform(noise) ** 2) @ band.counts
    assert total == pytest.approx(N * noise.var(axis=1))


def test_the_posterior_under_fgn_agrees_with_the_exact_one(noise):
    power = bands(N).power(cosine_transform(noise) ** 2)
    found = model_features(power, N, 1, PLAIN_MODELS)[:, 1]
    assert found == pytest.approx(estimate_batch(noise, "BayesHK")["point"], abs=0.015)


def test_series_with_nothing_random_in_them_give_finite_features():
    x = np.array([TIME, TIME**3, TIME % 2, TIME == 5, TIME > 500, np.sin(TIME / 9)], dtype=float)
    assert np.isfinite(features(x)).all()
