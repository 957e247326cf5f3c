"""Users' generators and steps."""

import numpy as np
import pytest
from campaigns import study

import lrdbench
from lrdbench.campaign.planning.campaign import Campaign
from lrdbench.core.estimands import Estimand, Kind

MINE = """
import numpy as np

def noise(n, rng, d=0.0, value=1):
    return value * rng.standard_normal(n)

def garch(n, rng, beta=0.85):
    return rng.standard_normal(n)

def legacy(n, hurst):
    return np.random.standard_normal(n).cumsum()

def flaky(n, rng):
    if rng.random() < 0.5:
        raise ArithmeticError("no convergence")
    return rng.standard_normal(n)

def short(n, rng):
    return np.zeros(n - 1)

def dropouts(x, rng, rate):
    x[rng.random(x.size) < rate] = 0
    return x

def steps(x):
    return np.diff(x)

def positive(x):
    return x[x > 0]

def rate(x, sampling_rate):
    return x + sampling_rate
"""


@pytest.fixture
def load(tmp_path):
    (tmp_path / "mine.py").write_text(MINE)

    def loaded(*generators, **changes):
        source = {"type": "generator_grid", "generators": list(generators)}
        return lrdbench.load_manifest(study(source=source, **changes), base_dir=tmp_path)

    return loaded


def own(name, replicates=4, **keys):
    entry = {"family": name.title(), "function": f"mine.py:{name}", "replicates": replicates}
    return entry | keys | {"params": {"n": 200} | keys.get("params", {})}


def step(name, **keys):
    return {"name": name.title(), "function": f"mine.py:{name}", **keys}


FBM = {"family": "fBm", "params": {"H": 0.7, "n": 200}}


def test_the_truth_is_what_the_manifest_says(load):
    manifest = load(
        own("noise", params={"d": [0.25]}),
        own("noise", truth={"d": "d"}),
        own("legacy", params={"hurst": 0.3}, truth={"H": "hurst"}, kind="path"),
    )
    specs = [cell.spec for cell in manifest.cells]
    assert [spec.truths[Estimand.H] for spec in specs] == [0.75, 0.5, 0.3]
    assert [spec.truths[Estimand.CLASS] for spec in specs] == [1, 0, 0]
    assert specs[2].kind is Kind.PATH and not manifest.warnings


@pytest.mark.parametrize("entry", [own("noise"), own("garch"), own("garch", params={"beta": 0.6})])
def test_neither_a_default_nor_a_beta_is_taken_for_the_truth(load, entry):
    manifest = load(entry)
    assert not manifest.cells[0].spec.truths and "no known truth" in manifest.warnings[0]


@pytest.mark.parametrize("entry", [own("noise"), own("legacy", params={"hurst": 0.5})])
def test_a_record_depends_on_its_identity_alone(load, entry):
    (cell,) = load(entry).cells
    x = cell.values(range(4))
    np.testing.assert_array_equal(x[2:], cell.values(range(2, 4)))
    assert len(set(x[:, 0])) == 4


def test_a_contaminated_copy_has_its_parent_and_an_edit_remakes_only_it(load, tmp_path):
    def cells():
        operators = {"operators": [step("dropouts", params={"rate": [0.5]})]}
        return Campaign(load(own("noise"), mode="stress_test", contamination=operators)).cells

    before = cells()
    clean, copy = (cell.values(range(4)) for cell in before.values())
    assert (copy == 0).mean() == pytest.approx(0.5, abs=0.06)
    np.testing.assert_array_equal(copy[copy != 0], clean[copy != 0])
    (tmp_path / "mine.py").write_text(MINE.replace("< rate] = 0", "< rate] = 1"))
    assert [a == b for a, b in zip(before, cells(), strict=True)] == [True, False]


def test_a_step_may_change_the_length_and_must_then_say_what_a_path_becomes(load):
    with pytest.raises(lrdbench.ManifestError, match="kind: noise or kind: path"):
        load(FBM, preprocessing={"operators": [step("steps")]})
    raw, changed = load(FBM, preprocessing={"operators": [step("steps", kind="noise")]}).cells
    assert (changed.spec.n, changed.spec.kind) == (199, Kind.NOISE)
    np.testing.assert_array_equal(changed.values(range(1)), np.diff(raw.values(range(1))))
    _, varying = load(own("noise"), preprocessing={"operators": [step("positive")]}).cells
    assert "on a trial series" in varying.draw(range(1)).failures[0]
    (timed,) = load(own("noise", sampling_rate=250, transform=[step("rate")])).cells
    assert timed.values(range(1)).mean() == pytest.approx(250, abs=0.3)


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        (own("noise", params={"dd": 1}), "unknown parameter 'dd'"),
        (own("legacy"), "hurst: Legacy: the function requires"),
        (own("noise", params={"n": 1e12}), "the length is required"),
        (own("noise", family="fGn"), "built-in generator"),
        (own("noise", truth={"H": 0.7, "d": 0.1}), "disagree"),
        (own("noise", truth={"hurst": 0.7}), "unknown estimand"),
        (own("noise", transform=[step("dropouts")]), "requires this parameter"),
    ],
)
def test_mistakes_are_named(load, entry, message):
    with pytest.raises(lrdbench.ManifestError, match=message):
        load(entry)


def test_a_record_that_cannot_be_made_is_a_failed_fit_with_its_cause(bench):
    bench.write(MINE, "mine.py")
    half = {"truth": {"H": 0.5}}
    generators = [own("flaky", 12, **half), own("short", 1, **half), own("noise", 2, **half)]
    manifest = study(source={"type": "generator_grid", "generators": generators})
    done = bench.lrdbench("run", bench.write(manifest), status=1)
    assert "no series from mine.py:short" in done.err
    run = lrdbench.load_run(done.pairs["result_store"])
    reasons = run.estimates["failure_reason"].astype(str).tolist()
    assert set(reasons[:12]) == {
        "",
        "record_failed: Flaky: exception:ArithmeticError:no convergence",
    }
    assert "must return 200 values" in reasons[12] and reasons[13:] == ["", ""]
    assert run.strata["param_value"].iloc[2] == 1  # "value" is a column of the metrics
