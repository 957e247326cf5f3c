"""`estimate` says what is wrong with a series or its fit, and is quiet about clean data."""

import ast
from pathlib import Path

import numpy as np
import pytest
from scipy.signal import lfilter

import lrdbench
from lrdbench import estimate, estimate_batch, simulate
from lrdbench.core.estimands import Kind
from lrdbench.estimators import fitting
from lrdbench.estimators.checks.notes import NOTES
from lrdbench.estimators.checks.shape import Octaves
from lrdbench.estimators.configured import configure
from lrdbench.estimators.registry import ESTIMATORS

PACKAGE = Path(lrdbench.__file__).parent
ON_THE_DATA = {"looks_like_path", "looks_like_noise", "filled_gaps", "missing_code"}
ON_THE_DATA |= {"scale_range_cut", "scaling_bends"}


@pytest.fixture(scope="module")
def x():
    return simulate("fGn", n=4096, H=0.7, seed=11)


def share(series, name, codes, **options):
    found = estimate_batch(series, name, n_bootstrap=0, **options)["warnings"]
    return np.mean([not codes.isdisjoint(each) for each in found])


def note_for(result, code):
    return result.notes[result.warnings.index(code)]


@pytest.mark.parametrize("n", [100, 777, 2048])
@pytest.mark.parametrize("H", [0.1, 0.5, 0.9])
def test_clean_noise_seldom_warns(n, H):
    series = simulate("fGn", n=n, H=H, seed=n, size=500)
    for name in ("DFA", "RS", "Higuchi", "GPH", "WaveletVeitchAbry"):
        assert share(series, name, ON_THE_DATA) < 0.05, name


@pytest.mark.parametrize("n", [130, 1000])
def test_the_roughest_clean_paths_seldom_warn(n):
    assert (
        share(simulate("fBm", n=n, H=0.1, seed=n, size=500), "GHE", ON_THE_DATA, kind="path") < 0.05
    )


@pytest.mark.parametrize("name", ["GHE", "DFA", "WhittleFGN", np.std])
def test_a_path_and_noise_are_told_apart_whatever_the_estimator(name):
    noise = simulate("fGn", n=512, H=0.5, seed=2, size=40)
    assert share(noise.cumsum(axis=1), name, {"looks_like_path"}, kind="noise") > 0.9
    assert share(noise, name, {"looks_like_noise"}, kind="path") > 0.9
    assert share(noise, name, {"looks_like_noise"}, input_representation="path") > 0.9
    assert share(noise.cumsum(axis=1), name, ON_THE_DATA, kind="path") <= 0.05


def test_short_range_dependence_is_a_bend_only_where_it_is_fitted():
    series = lfilter([1], [1, -0.9], simulate("fGn", n=4096, H=0.5, seed=3, size=50))
    for name in ("DFA", "Higuchi", "WaveletOLS", "WhittleFGN"):
        assert share(series, name, {"scaling_bends"}) > 0.9, name
    assert share(series, "GPH", ON_THE_DATA) <= 0.06
    assert share(series, "DFA", ON_THE_DATA, min_scale=256) <= 0.06
    assert share(series[:5], "WhittleARFIMA", ON_THE_DATA, p=1) == 0


def test_haar_variances_follow_the_power_law_of_fgn():
    H, levels = 0.8, np.arange(1, 7)
    found = Octaves.of(simulate("fGn", n=1024, H=H, seed=4, size=2000)).log_variance.mean(axis=0)
    # The difference of two neighbouring sums of L values has variance (4 - 4^H) L^(2H).
    expected = np.log((4 - 4**H) * 2.0 ** ((levels - 1) * 2 * H) / 2.0**levels)
    np.testing.assert_allclose(found[:6], expected, atol=0.03)


def test_counts_are_not_flat_stretches():
    counts = np.random.default_rng(5).poisson(0.2, (100, 1000))
    assert share(counts, "DFA", {"filled_gaps", "missing_code"}) == 0


@pytest.mark.parametrize(
    ("name", "n", "params", "said"),
    [
        ("DFA", 70, {"min_scale": 16, "max_scale": 64}, "max_scale was cut from 64 to 31"),
        ("RS", 500, {"min_scale": 4}, "min_scale was raised from 4 to 8"),
        ("Higuchi", 99, {"k_max": 50}, "k_max was cut from 50 to 25"),
        ("GPH", 100, {"m": 80}, "m was cut from 80 to 49"),
        ("LocalWhittle", 100, {"m_power": 0.95}, "m was cut from 79 to 48"),
        ("WaveletVeitchAbry", 1024, {"j_max": 12}, "j_max was cut from 12 to 7"),
    ],
)
def test_a_cut_range_is_told(x, name, n, params, said):
    assert said in note_for(estimate(x[:n], name, n_bootstrap=0, **params), "scale_range_cut")


@pytest.mark.parametrize("kind", ["noise", "path"])
def test_a_range_that_fits_is_not_called_cut(x, kind):
    asked = {"min_scale": 10, "max_scale": 300, "m_power": 0.6, "k_max": 20, "j_max": 6}
    for method in ESTIMATORS:
        if params := {key: value for key, value in asked.items() if method.accepts(key)}:
            found = estimate(x[:1024], method.name, kind=kind, n_bootstrap=0, **params)
            assert "scale_range_cut" not in found.warnings, method.name


def test_an_interval_that_excludes_its_point_is_told():
    table = estimate_batch(simulate("fGn", n=512, H=0.1, seed=6, size=20), "DMA", n_bootstrap=50)
    outside = ~table["point"].between(table["ci_low"], table["ci_high"])
    assert outside.any() and not outside.all()
    assert ["interval_excludes_point" in each for each in table["warnings"]] == outside.tolist()


@pytest.mark.parametrize("name", ["NeuralPosterior", "WhittleFGN", "RS", "GHE", "Variance", "DMA"])
def test_a_random_walk_is_invalid_for_an_estimator_that_stops_at_one(name):
    walks = np.random.default_rng(1).standard_t(4, (100, 600)).cumsum(axis=1)
    fits = estimate_batch(walks, name, n_bootstrap=0)
    fits = fits[~fits["valid"]]
    # Like any test of a unit root, it takes about one walk in a hundred for a stationary series.
    assert len(fits) >= 97 and fits[["point", "stderr", "ci_low"]].isna().all(axis=None)
    assert all("random walk" in reason and "path" in reason for reason in fits["failure_reason"])
    assert estimate(walks[0], name, kind="noise", n_bootstrap=0).valid != (
        name == "NeuralPosterior"
    )
    assert estimate(walks[0], name, kind="path").point == pytest.approx(0.5, abs=0.2)


def test_estimators_that_can_show_a_random_walk_do(x):
    walk = np.random.default_rng(2).standard_normal(4096).cumsum()
    dfa, whittle = estimate(walk, "DFA"), estimate(walk, "LocalWhittle", estimand="d")
    assert dfa.ci_low < 1.5 < dfa.ci_high < dfa.ci_low + 0.3
    assert whittle.ci_low < 1 < whittle.ci_high
    assert not estimate(walk, "DFA", detrend_order=0).valid
    shifts = estimate_batch(walk.reshape(4, -1), "HouPerron", n_bootstrap=0)["point"]
    assert not (shifts < 1).any()


@pytest.mark.parametrize("n", [256, 2048])
def test_strongly_persistent_stationary_series_stay_valid(n):
    white = simulate("fGn", n=n + 500, H=0.5, seed=1, size=200)
    for series in (
        simulate("fGn", n=n, H=0.97, seed=1, size=200),
        simulate("ARFIMA", n=n, d=0.48, seed=1, size=200),
        lfilter([1], [1, -(1 - 50 / n)], white)[:, 500:],
        white + 4 * (np.arange(n + 500) > n / 2),
    ):
        assert estimate_batch(series, "WhittleFGN", n_bootstrap=0)["valid"].mean() > 0.97


def test_a_printed_result_names_its_quantity_and_shows_its_notes(x):
    found = estimate(x.cumsum(), "LocalWhittle", estimand="d")
    assert found.estimand == "d" and len(found.notes) == len(found.warnings) >= 1
    for printed in (str(found), repr(found)):
        assert f"(d={found.point:.3f}, " in printed and "point=" not in printed
        assert all(text in printed for text in (*found.warnings, *found.notes))
    row = estimate_batch([x.cumsum()], "LocalWhittle", estimand="d").iloc[0]
    assert (row["estimand"], row["warnings"], row["notes"]) == ("d", found.warnings, found.notes)


def test_every_code_in_the_source_has_a_note():
    codes = set()
    for path in (PACKAGE / "estimators").rglob("*.py"):
        tree = ast.parse(path.read_text())
        for node in ast.walk(tree):
            named = getattr(node, "arg", None) == "warnings" and isinstance(node, ast.keyword)
            assigned = isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == "warnings"
            passed = isinstance(node, ast.Call) and ast.unparse(node.func) == "out.warn"
            value = node.args[-1] if passed else node.value if named or assigned else ast.Pass()
            for mapping in (each for each in ast.walk(value) if isinstance(each, ast.Dict)):
                codes |= {key.value for key in mapping.keys if isinstance(key, ast.Constant)}
    assert len(codes) > 12 and codes - set(NOTES) == set()


def test_fits_of_simulated_campaigns_are_not_checked(x, monkeypatch):
    monkeypatch.setattr(fitting, "check_fits", None)
    estimator = configure(ESTIMATORS["GHE"], {"n_bootstrap": 0})
    out = fitting.fit_batch(estimator, x.cumsum()[None], kind=Kind.NOISE, seeds=[0])
    assert not out.warnings and not out.failures
