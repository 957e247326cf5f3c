"""What users' estimators are given, and what they may return."""

import os
import random
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
from campaigns import ROOT, study

import lrdbench
from lrdbench import Estimate
from lrdbench.core.estimands import Estimand, Kind
from lrdbench.estimators.configured import configure
from lrdbench.estimators.fitting import fit_batch
from lrdbench.estimators.plugins import wrap

X = lrdbench.simulate("fGn", n=256, H=0.7, seed=1, size=6)


def fit(method, x=X, seeds=range(6), **params):
    estimator = configure(method, {"n_bootstrap": 0} | params)
    return fit_batch(estimator, x, kind=Kind.NOISE, seeds=list(seeds))


@pytest.mark.parametrize("batched", [False, True])
@pytest.mark.parametrize(
    "function",
    [
        lambda x: np.random.random(x.shape[:-1]),  # noqa: NPY002
        lambda x: x[..., 0] * 0 + random.random(),
        lambda x, rng: rng.random(x.shape[:-1]),
        lambda x, seed: np.random.RandomState(seed).random(x.shape[:-1]),
    ],
)
def test_random_numbers_follow_from_the_seed_of_each_fit_alone(function, batched):
    method, seeds = wrap(function, "f", batched=batched), [2**62 + i for i in range(6)]
    together = fit(method, seeds=seeds).point
    alone = [fit(method, X[i : i + 1], [seed]).point[0] for i, seed in enumerate(seeds)]
    assert together.tolist() == alone and len(set(alone)) == 6


def test_resamples_get_seeds_of_their_own_and_a_given_seed_is_kept():
    result = lrdbench.estimate(X[0], lambda x, rng: rng.random(), n_bootstrap=400)
    assert (result.ci_low, result.ci_high) == pytest.approx((0.025, 0.975), abs=0.03)
    assert fit(wrap(lambda x, seed: seed, "f"), seed=7).point.tolist() == [7] * 6


def test_the_callers_generators_and_folder_are_left_as_they_were(tmp_path):
    def restless(x):
        os.chdir(tmp_path)
        return np.random.random()  # noqa: NPY002

    before = Path.cwd(), np.random.get_state()[1].tolist(), random.getstate()  # noqa: NPY002
    assert lrdbench.estimate(X[0], restless, n_bootstrap=0).valid
    assert before == (Path.cwd(), np.random.get_state()[1].tolist(), random.getstate())  # noqa: NPY002


@pytest.mark.parametrize(
    ("value", "reason"),
    [
        (np.ma.masked, "non_finite_result"),
        (np.ma.array([0.7], mask=True), "non_finite_result"),
        (Estimate(np.ma.masked), "non_finite_result"),
        (True, "not bool"),
        (np.True_, "not bool"),
        (np.array([False]), "not bool"),
        (None, "not NoneType"),
        ("0.7", "not str"),
        (0.7 + 0j, "not complex"),
        ((0.7, 0.1), "one number, not 2"),
        (10**400, "exception:"),
        (Estimate(0.7, stderr=-1), "negative"),
        (Estimate(0.7, ci=(0.8, 0.6)), "in that order"),
        (Estimate(0.7, ci=0.1), "a pair"),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_what_is_no_estimate_is_an_invalid_fit(value, reason):
    result = lrdbench.estimate(X[0], lambda x: value, n_bootstrap=0)
    assert not result.valid and reason in result.failure_reason


def test_a_class_may_be_a_boolean_and_a_p_value_must_be_a_probability():
    assert fit(wrap(lambda x: True, "f", Estimand.CLASS)).point[0] == 1
    assert "not_a_p_value" in fit(wrap(lambda x: 1.2, "f", Estimand.P_VALUE)).failures[0]


@pytest.mark.parametrize("error", [GeneratorExit, SystemExit, RecursionError])
def test_no_exception_escapes(error):
    def raises(x):
        raise error

    assert error.__name__ in lrdbench.estimate(X[0], raises).failure_reason


def test_an_estimate_brings_its_error_interval_and_diagnostics():
    def mine(x):
        return Estimate(0.7, stderr=0.05, ci=(0.65, 0.9), diagnostics={"m": np.int64(3)})

    own = lrdbench.estimate(x=X[0], estimator=mine, ci_method="own", ci_levels=[0.9, 0.95])
    assert (own.intervals, own.stderr, own.diagnostics) == ({0.95: (0.65, 0.9)}, 0.05, {"m": 3})
    normal = lrdbench.estimate(X[0], mine, ci_method="asymptotic")
    assert normal.ci_high == pytest.approx(0.7 + 1.959964 * 0.05)
    unasked = lrdbench.estimate(X[0], mine, n_bootstrap=0)
    assert (unasked.ci_low, unasked.ci_high) == (0.65, 0.9)
    for method, code in (("own", "own_interval_missing"), ("asymptotic", "standard_error_missing")):
        assert code in lrdbench.estimate(X[0], lambda x: 0.7, ci_method=method).warnings


def test_a_batch_is_one_call_and_only_the_rows_to_blame_fail():
    shapes = []

    def firsts(x):
        shapes.append(x.shape)
        if (x[:, 0] == 99).any():
            raise ValueError("99")
        return Estimate(x[:, 0], stderr=0.1, ci=(x[:, 0] - 1, x[:, 0] + 1))

    out = fit(wrap(firsts, "f", batched=True), ci_method="own")
    assert shapes == [X.shape]
    np.testing.assert_array_equal([out.point, out.high[:, 0]], [X[:, 0], X[:, 0] + 1])
    spoilt = X.copy()
    spoilt[2, 0] = 99
    assert list(fit(wrap(firsts, "f", batched=True), spoilt).failures) == [2]


def enrolled(folder, **entry):
    manifest = study(estimators=[{"name": "Mine", **entry}])
    return lrdbench.load_manifest(manifest, base_dir=folder).estimators


SCRIPT = """import sys
given, wanted, *pairs = sys.argv[1:]
rows = [line.strip().split(",") for line in open(given)]
open("calls", "a").write("x")
if any(row[1] == "99.0" for row in rows):
    sys.exit("cannot do 99")
lines = [f"{row[1]},0.5,{row[0]},{pairs[0]}" for row in rows]
open(wanted, "w").write("\\n".join(["point,stderr,seed,said", *lines]))
"""


def test_a_command_serves_a_batch_and_a_crash_costs_only_its_series(tmp_path):
    (tmp_path / "first.py").write_text(SCRIPT)
    method = enrolled(tmp_path, command=[sys.executable, "-S", "first.py"])[0].method
    out = fit(method, text="$(a) b")
    assert (tmp_path / "calls").read_text() == "x"
    assert out.point.tolist() == X[:, 0].tolist() and out.stderr[0] == 0.5
    assert out.diagnostics[4] == {"seed": 4, "said": "text=$(a) b"}
    spoilt = X.copy()
    spoilt[2, 0] = 99
    assert fit(method, spoilt, k=1).failures == {2: "command_failed: exit status 1: cannot do 99"}


def test_a_commands_script_is_in_its_key_and_a_missing_program_is_refused(tmp_path):
    keys = set()
    for text in ("", "1"):
        (tmp_path / "s.py").write_text(text)
        (mine,) = enrolled(tmp_path, command=[sys.executable, "-S", "s.py"])
        keys.add(mine.code.key({}))
    assert len(keys) == 2 and "did not write" in fit(mine.method, X[:1], [0]).failures[0]
    with pytest.raises(lrdbench.ManifestError, match="no such program"):
        enrolled(tmp_path, command=["no-such-program"])


@pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")
def test_the_r_example_gives_what_its_formula_does(bench):
    run = lrdbench.load_run(
        bench.lrdbench("run", ROOT / "examples/r/study.yaml").pairs["result_store"]
    )
    fits = run.estimates.query("estimator_name == 'AggregatedVariance'")
    assert fits["valid"].all()
    x = np.load(run.path / run.records["values_path"].iloc[-1])
    sizes = np.unique(np.geomspace(4, 64, 10).round().astype(int))
    variances = [x[: x.size // m * m].reshape(-1, m).mean(axis=1).var(ddof=1) for m in sizes]
    slope = np.polyfit(np.log(sizes), np.log(variances), 1)[0]
    assert fits["point"].iloc[-1] == pytest.approx(1 + slope / 2, abs=1e-10)
    assert len(list(bench.folder.glob("reports/.store/fits/*/*.parquet"))) < 110  # 100 are DFA's


def test_a_grid_crosses_parameters_and_variants():
    entry = {"name": "GPH", "grid": {"m_power": [0.5, 0.6], "ci_method": "asymptotic"}}
    found = lrdbench.load_manifest(study(estimators=[entry])).estimators
    assert [e.name for e in found] == [f"GPH::m_power={p},ci_method=asymptotic" for p in (0.5, 0.6)]
    assert found[1].build().params["m_power"] == found[1].grid["m_power"] == 0.6
    for changes, message in (
        ({"grid": {"m_power": [0.5, 7]}}, r"grid\.m_power: GPH: should be less than"),
        ({"grid": {"m_power": [0.5, 0.5]}}, "enrolled twice"),
        ({"grid": {"m_powr": [0.5]}}, "did you mean 'm_power'"),
        ({"params": {"m_power": 0.5}}, "in params too"),
    ):
        with pytest.raises(lrdbench.ManifestError, match=message):
            lrdbench.load_manifest(study(estimators=[entry | changes]))


NOTEBOOK = """
import numpy as np
import lrdbench
from campaigns import study
from neighbour import OFFSET

def helper(x):
    return np.tanh(x[0])

def mine(x, k=1):
    return OFFSET + k * helper(x)

def closure(k):
    return lambda n, rng: k + rng.standard_normal(n)

generator = {"family": "Own", "function": closure(9), "params": {"n": 64}, "truth": {"H": 0.5}}
quick = {"n_bootstrap": 0}
run = lrdbench.BenchmarkRunner().run(study(
    source={"type": "generator_grid", "generators": [generator]},
    estimators=[
        {"name": "Object", "function": mine, "params": quick},
        {"name": "Named", "function": "__main__:mine", "params": quick | {"k": 2}},
    ],
))
x = np.load(run.path / run.records["values_path"][0])
assert 8 < x.mean() < 10 and run.estimates["point"].tolist() == [mine(x), mine(x, 2)]
"""


def test_a_manifest_may_hold_functions_that_have_no_file(bench):
    bench.write("OFFSET = 0.25\n", "neighbour.py")
    environment = os.environ | {"PYTHONPATH": str(ROOT / "tests")}
    bench.call([sys.executable, "-c", NOTEBOOK], env=environment)
