"""Kernels that work on several numbers at once, against plain NumPy."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra import numpy as arrays

from lrdbench.estimators.kernels.autocorrelation import lagged_products
from lrdbench.estimators.kernels.detrending import detrended_variance
from lrdbench.estimators.kernels.wavelets import level_variances
from lrdbench.numerics import lanes
from lrdbench.numerics.compiled import compiled
from lrdbench.numerics.rows import extremes, partial_sums
from lrdbench.numerics.spectra import periodogram


def noise(rows, n):
    return np.random.default_rng(n).standard_normal((rows, n))


def every_function(x, flat, out):
    for row in range(0, len(x), lanes.WIDTH):
        mixed = lanes.zero() + 2 * lanes.gather(x, row, 1) - lanes.gather(x, row, 0) / 4
        lanes.scatter(out, row, 1, mixed * mixed)
    lanes.store(flat, 5, 1 - lanes.load(flat, 1))
    return lanes.total(lanes.load(flat, 3))


@pytest.mark.parametrize("rows", [1, 4, 7])
def test_compiled_lanes_do_what_their_numpy_versions_say(rows):
    results = []
    for function in (every_function, compiled(every_function)):
        flat, out = np.arange(12.0) ** 2, np.zeros((rows, 3))
        results.append((function(noise(rows, 2), flat, out), flat, out))
    for plain, fast in zip(*results, strict=True):
        np.testing.assert_allclose(fast, plain, rtol=1e-14)


@pytest.mark.parametrize("n", [2**power for power in range(4, 16)])
def test_the_periodogram_is_that_of_numpy_at_every_power_of_two(n):
    x = noise(3, n).cumsum(axis=1) * [[1], [1e-30], [1]] + [[0], [0], [1000]]
    expected = abs(np.fft.rfft(x - x.mean(axis=1, keepdims=True))[:, 1:]) ** 2 / n
    for m in (1, n // 8 + 1, n // 2):
        np.testing.assert_allclose(periodogram(x, m), expected[:, :m], rtol=1e-7)


@pytest.mark.parametrize("n", [64, 4096, 16384])
def test_a_periodic_series_has_power_at_its_harmonics_only(n):
    x = np.vstack([np.tile([3.1, -0.2, 0.7, 9.3], n // 4), noise(1, n)])
    power = periodogram(x, n // 2)
    assert (np.flatnonzero(power[0]) + 1).tolist() == [n // 4, n // 2] and power[1].all()


@pytest.mark.parametrize("both_ends", [False, True])
@pytest.mark.parametrize("n", [127, 128, 129, 700, 1024])
def test_detrending_is_a_line_through_each_block_wherever_the_cells_end(n, both_ends):
    x, scales = (
        noise(5, n),
        np.array([s for s in (3, 4, 63, 64, 127, 128, 129, 256, 300) if s <= n]),
    )
    profile = (x - x.mean(axis=1, keepdims=True)).cumsum(axis=1)
    for s, found in zip(scales, detrended_variance(x, scales, 1, both_ends).T, strict=True):
        ends = [profile[:, : n - n % s], profile[:, n % s :]][: 1 + both_ends]
        blocks = np.hstack(ends).reshape(-1, s).T
        squares = np.polyfit(np.arange(s), blocks, 1, full=True)[1]
        np.testing.assert_allclose(found, squares.reshape(5, -1).mean(axis=1) / s, rtol=1e-9)


@pytest.mark.parametrize(
    "kernel",
    [
        lambda x: partial_sums(x, centre=True),
        lambda x: detrended_variance(x, np.array([4, 50, 200]), 1),
        lambda x: periodogram(x, 40),
        lambda x: level_variances(x, "db3")[1],
        lambda x: lagged_products(x, 9, -np.inf),
    ],
)
def test_a_row_has_the_same_bits_in_any_batch_and_beside_any_rows(kernel):
    x = noise(7, 512)
    x[2], x[5] = np.nan, x[5] * 1e90
    with np.errstate(all="ignore"):
        together = kernel(x)
    for row in (0, 1, 3, 4, 5, 6):
        np.testing.assert_array_equal(kernel(x[row : row + 1])[0], together[row])


@given(arrays.arrays(float, arrays.array_shapes(min_dims=2, max_dims=2, max_side=40)))
def test_extremes_are_those_of_numpy_and_show_a_nan(x):
    found, has_nan = extremes(x), np.isnan(x).any(axis=1)
    assert (np.isnan(found).any(axis=0) == has_nan).all()
    assert (found == [x.min(axis=1), x.max(axis=1)])[:, ~has_nan].all()
