"""`estimate`, `estimate_batch` and the block bootstrap, as a user meets them."""

import numpy as np
import pandas as pd
import pytest

from lrdbench import InputError, estimate, estimate_batch, simulate
from lrdbench.numerics import rows


@pytest.fixture(scope="module")
def x():
    return simulate("fGn", n=600, H=0.7, seed=5)


def test_lists_and_pandas_objects_are_series(x):
    expected = estimate(x, "DFA")
    strided = np.repeat(x, 2)[::2]
    for given in (x.tolist(), pd.Series(x), pd.DataFrame({"value": x}), strided):
        assert estimate(given, "DFA") == expected


def test_estimands_convert_points_intervals_and_errors(x):
    H, d, beta = (estimate(x, "GPH", estimand=name) for name in (None, "d", "beta"))
    for field in ("point", "ci_low", "ci_high"):
        assert getattr(d, field) == pytest.approx(getattr(H, field) - 0.5)
        assert getattr(beta, field) == pytest.approx(2 * getattr(d, field))
    assert (H.stderr, beta.stderr) == pytest.approx((d.stderr, 2 * d.stderr))


def test_a_path_and_its_increments_give_one_estimate(x):
    path = np.append(0, np.cumsum(x - x.mean()))
    for name in ("DFA", "GHE"):
        expected = pytest.approx(estimate(x, name).point, abs=1e-10)
        assert estimate(path, name, kind="path").point == expected
        assert estimate(path, name, input_representation="path").point == expected


def test_a_path_is_refused_as_straight_only_if_all_of_it_is(x):
    line = 0.1 * np.arange(600)
    table = estimate_batch([line, np.append(line[:50], x[50:])], "GHE", kind="path", n_bootstrap=0)
    assert "straight line" in table["failure_reason"][0] and table["valid"][1]


def test_bad_rows_fail_alone_and_say_why(x):
    frame = pd.DataFrame([x, np.ones(600), np.append(x[1:], np.inf), x], index=list("abcd"))
    table = estimate_batch(frame, "RS", seed=4)
    assert table["valid"].to_dict() == {"a": True, "b": False, "c": False, "d": True}
    assert "constant" in table["failure_reason"]["b"] and "infinite" in table["failure_reason"]["c"]
    alone = estimate(x, "RS", seed=4)
    expected = [alone.point, alone.ci_low, alone.ci_high]
    assert table.loc["d", ["point", "ci_low", "ci_high"]].tolist() == pytest.approx(expected)


@pytest.mark.parametrize(
    ("name", "params", "message"),
    [
        ("dfa", {}, "did you mean 'DFA'"),
        ("DFA", {"minscale": 8}, "did you mean 'min_scale'"),
        ("DFA", {"kind": "walk"}, "unknown kind"),
        ("DFA", {"seed": -1}, "seed"),
        ("DFA", {"ci_method": "asymptotic"}, "no standard error"),
        ("ACFDecay", {"estimand": "H"}, "does not convert"),
    ],
)
def test_a_bad_argument_names_its_cause(x, name, params, message):
    with pytest.raises(InputError, match=message):
        estimate(x, name, **params)


def test_an_asymptotic_interval_is_normal(x):
    found = estimate(x, "GPH", ci_method="asymptotic")
    assert found.ci_high - found.point == pytest.approx(1.959964 * found.stderr)


def resamples(x, **params):
    """What an estimator is shown after the series itself, and the result."""
    seen = []
    result = estimate(x, lambda series: seen.append(series) or series.mean(), **params)
    return np.array(seen[1:]), result


def test_resamples_are_circular_blocks_with_uniform_starts():
    drawn, _ = resamples(np.arange(45.0), n_bootstrap=400)
    starts = drawn[:, ::4]
    np.testing.assert_array_equal(
        drawn, (starts.repeat(4, axis=1)[:, :45] + np.arange(45) % 4) % 45
    )
    counts = np.bincount(starts.astype(int).ravel(), minlength=45)
    assert ((counts - counts.mean()) ** 2).sum() / counts.mean() < 79  # chi-squared(44) at 99.9%


def test_a_path_is_resampled_through_its_increments():
    drawn, _ = resamples(np.arange(50.0) ** 2, kind="path", n_bootstrap=20)
    assert drawn.shape == (20, 49) and set(drawn.ravel()) == set(range(1, 98, 2))


def test_the_interval_is_the_percentiles_of_the_draws(x):
    drawn, found = resamples(x, ci_levels=[0.8, 0.95], bootstrap_block_len=7)
    means = drawn.mean(axis=1)
    assert found.intervals[0.8] == pytest.approx(np.quantile(means, [0.1, 0.9]))
    assert (found.ci_low, found.ci_high) == pytest.approx(np.quantile(means, [0.025, 0.975]))
    assert found.diagnostics["bootstrap_point_std"] == pytest.approx(means.std())


def test_an_interval_depends_on_the_seed_and_not_on_the_chunks(x, monkeypatch):
    expected = estimate(x, "DFA", n_bootstrap=200, seed=1).intervals[0.95]
    assert estimate(x, "DFA", n_bootstrap=200, seed=2).intervals[0.95] != expected
    monkeypatch.setattr(rows, "CHUNK_SAMPLES", 7 * x.size)
    assert estimate(x, "DFA", n_bootstrap=200, seed=1).intervals[0.95] == pytest.approx(
        expected, abs=1e-12
    )


@pytest.mark.parametrize("name", ["DFA", "DMA", "RS", "GHE", "GPH", "WhittleMLE", "WaveletOLS"])
def test_constant_resamples_are_discarded_with_a_warning(name):
    spike = np.full(512, 0.1)
    spike[200:203] = 3, 1, 2
    found = estimate(spike, name, n_bootstrap=200)
    assert found.ci_low < found.ci_high and "bootstrap_draws_discarded" in found.warnings


@pytest.mark.parametrize(
    "params", [{"n_bootstrap": 0}, {"n_bootstrap": 4}, {"bootstrap_block_len": 600}]
)
def test_too_little_resampling_gives_no_interval(x, params):
    found = estimate(x, "DFA", **params)
    assert found.valid and found.ci_low is None and not found.intervals
