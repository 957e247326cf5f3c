import textwrap

import numpy as np
import pytest
from campaigns import grid, observed, study

import lrdbench
from lrdbench import ManifestError, load_manifest

CLEAN = """\
manifest_id: a
name: A
mode: ground_truth
source:
  type: generator_grid
  generators:
    - family: fGn
      params: {H: [0.5, 0.7], n: 256}
estimators:
  - name: DFA
    params:
      min_scale: 8
metrics: [bias]
"""


@pytest.fixture
def load(tmp_path):
    def from_text(text, encoding="utf-8"):
        path = tmp_path / "m.yaml"
        path.write_bytes(text.encode(encoding))
        return load_manifest(path)

    return from_text


def problems(loader, *arguments):
    with pytest.raises(ManifestError) as caught:
        loader(*arguments)
    return caught.value.problems


def test_every_problem_is_told_at_once_with_its_line_and_nearest_spelling(load):
    text = CLEAN.replace("fGn", "FGN").replace("min_scale", "minscale").replace("bias", "rsme")
    found = problems(load, text + "seed: {global_seed: 1}\nexecution: {max_workers: true}\n")
    assert [problem.line for problem in found] == [7, 12, 13, 14, 15]
    for problem, hint in zip(found, ["'fGn'", "'min_scale'", "'rmse'", "'seeds'"], strict=False):
        assert f"did you mean {hint}" in problem.message
    assert str(found[1]).endswith(found[1].message)
    assert "m.yaml:12: estimators[0].params.minscale" in str(found[1])


def stress(**operator):
    return study(mode="stress_test", contamination={"operators": [operator]})


def board(components, **keys):
    weights = dict.fromkeys(components, 1 / len(components))
    metrics = ["bias", "mae", "cross_estimator_dispersion"]
    entry = {"component_metrics": components, "weights": weights} | keys
    return study(metrics=metrics, leaderboards=[entry])


@pytest.mark.parametrize(
    ("manifest", "expected"),
    [
        (study(mode="groundtruth"), "did you mean 'ground_truth'"),
        (study(source={"type": "grid"}), "unknown source type"),
        (study(source=grid(H=[0.5, 1.2])), "less than 1"),
        (study(source=grid(H=[])), "empty list"),
        (study(source=grid(n=[256, 256.0])), "is repeated"),
        (study(source=grid(n=10**12)), "67108864"),
        (study(source=grid(replicates=0)), "greater than or equal to 1"),
        (study(source=grid(replicates=15_000_000)), "30,000,000 fits"),
        (study(source=grid(H=np.linspace(0.1, 0.9, 999), n=list(range(9, 999)))), "989,010 points"),
        (study(estimators=["DFA", "DFA"]), "enrolled twice"),
        (study(estimators=[]), "at least one entry"),
        (study(estimators=[{"name": "DFA", "target_estimand": "tau"}]), "does not convert"),
        (study(estimators=[{"name": "DFA", "params": {"ci_method": "asymptotic"}}]), "no standard"),
        (study(estimators=[{"name": "DFA", "params": {"ci_levels": [95]}}]), "less than 1"),
        (study(estimators=["MLSVR"]), "needs ml_training"),
        (study(estimators=[{"name": "MLSVR", "params": {"model_path": "no.skops"}}]), "no.skops"),
        (study(estimators=[{"name": "F", "function": "absent.py:f"}]), "no such file"),
        (study(estimators=[{"name": "F", "function": "math:sqr"}]), "did you mean 'sqrt'"),
        (study(estimators=[{"name": "DFA", "function": "numpy:std"}]), "another name"),
        (study(metrics=["estimate_drift"]), "is for stress_test"),
        (study(metrics=["coverage_error"]), "needs coverage"),
        (study(metrics=["bias", "bias"]), "listed twice"),
        (study(mode="stress_test"), "needs contamination.operators"),
        (stress(name="outliers", params={"rate": 0.1}), "amplitude"),
        (stress(name="step_change", params={"shift": 1, "position": 0.001}), "step_change"),
        (study(preprocessing={"operators": [{"name": "oracle_gain"}]}), "NonstationaryLRD"),
        (study(mode="observational", metrics=["runtime"]), "needs a source of type csv"),
        (observed(), "at least 1 item"),
        (board(["rmse"]), "not among the manifest's metrics"),
        (board(["cross_estimator_dispersion"]), "cannot rank"),
        (board(["bias", "mae"], weights={"bias": 0.5, "mae": 0.4}), "sum to 1"),
        (board(["bias"], mode="stress_test"), "the manifest's mode"),
        (study(uncertainty={"metrics": ["mae"]}), "not among"),
        (study(report={"figure_set": ["degradation"]}), "'degradation_curve'"),
        (study(report="reports"), "should be a mapping"),
        (study(ml_training={"enabled": True}), "needs a source"),
    ],
)
def test_refusals(manifest, expected):
    assert expected in "\n".join(map(str, problems(load_manifest, manifest)))


def test_a_plugins_import_error_gives_its_cause(tmp_path, load):
    (tmp_path / "mine.py").write_text("import no_such_package\n")
    text = CLEAN.replace("name: DFA", "name: Mine\n    function: mine.py:f")
    assert "No module named 'no_such_package'" in problems(load, text)[0].message


def test_unknown_keys_can_be_warnings_and_inert_keys_warn():
    manifest = load_manifest(
        study(
            colour="red",
            estimators=[{"name": "GHE", "params": {"flat_slope_tol": 0.1, "shade": 1}}],
            segmentation={"length": 3},
            validation={"reject_unknown_keys": False},
        )
    )
    for key in ("colour", "flat_slope_tol", "shade", "segmentation"):
        assert sum(key in warning.split(": ")[1] for warning in manifest.warnings) == 1


def test_the_peers_spelling_gives_the_same_records():
    def ids(**params):
        generators = [{"family": "MRW", "params": {"n": 256, "H": 0.5, **params}}]
        manifest = load_manifest(study(source={"type": "generator_grid", "generators": generators}))
        return [cell.identity for cell in manifest.cells]

    assert ids(intermittency=[0.02, 0.1]) == ids(lambda2=[0.02, 0.1])
    with pytest.raises(ManifestError, match="lambda2 is given twice"):
        ids(lambda2=0.1, intermittency=0.1)


def test_yaml_means_what_it_looks_like(load):
    text = CLEAN.replace("name: A", "name: 1.50").replace("id: a", "id: 007")
    text = text.replace("n: 256", "n: 1e3, sigma: 1e-4") + "description: no\nreport:\n"
    manifest = load("\ufeff" + text.replace("\n", "\r\n"))
    assert (manifest.name, manifest.manifest_id) == ("1.50", "007")
    assert manifest.settings.description == "no"
    assert manifest.cells[0].source.params == {"n": 1000, "H": 0.5, "sigma": 0.0001}


def test_anchors_and_merges(load):
    extra = "  - {name: DMA, params: {<<: *scales, max_scale: 64}}\nmetrics"
    manifest = load(
        CLEAN.replace("    params:\n", "    params: &scales\n").replace("metrics", extra)
    )
    assert manifest.estimators[1].params == {"min_scale": 8, "max_scale": 64}


BOMB = "a0: &a0 [1, 1]\n" + "".join(f"a{i + 1}: &a{i + 1} [{f'*a{i}, ' * 9}]\n" for i in range(12))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (CLEAN + "name: B\n", "m.yaml:14: name: this key is repeated"),
        (textwrap.indent(CLEAN, "\t", lambda line: "min_" in line), "not tabs"),
        (f"```yaml\n{CLEAN}```", "Markdown fence"),
        (CLEAN.replace("name: ", "name:\N{NO-BREAK SPACE}", 1), "no-break space"),
        ("", "a YAML mapping"),
        ("- a\n", "a YAML mapping"),
        (BOMB, "more values than the limit"),
        ("a: &a [*a]", "nested deeper"),
        ("a: " + "[" * 200, "nested deeper"),
        ("#" * 9 * 2**20, "larger than the limit"),
    ],
    ids=range(10),
)
def test_bad_documents(load, text, expected):
    assert expected in str(problems(load, text)[0])


def test_another_encoding_is_named(load):
    assert "UTF-8" in problems(load, CLEAN, "utf-16")[0].message


def test_a_record_is_what_it_is_not_where_it_stands():
    def records(manifest, cells="cells"):
        found = getattr(load_manifest(manifest), cells)
        return {
            name: tuple(values)
            for cell in found
            for name, values in zip(
                cell.record_ids(range(cell.size)), cell.values(range(cell.size)), strict=True
            )
        }

    first = records(study())
    reordered = {"sigma": 1, "n": 256.0, "H": [0.9, 0.8, 0.5]}
    entry = {"family": "fGn", "params": reordered, "replicates": 3}
    grown = records(
        study(manifest_id="b", source={"type": "generator_grid", "generators": [entry]})
    )
    assert first.items() <= grown.items()
    assert len(set(grown.values())) == 9
    assert not set(first) & set(records(study(seeds={"global_seed": 1})))
    training = records(study(ml_training={"enabled": True, "source": grid()}), "training_cells")
    assert not set(first.values()) & set(training.values())


def test_an_installed_package_can_register_an_estimator(tmp_path, monkeypatch):
    from lrdbench.estimators.plugins import installed

    info = tmp_path / "theirs-1.0.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: theirs\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[lrdbench.estimators]\nTheirs = theirs:guess\n")
    (tmp_path / "theirs.py").write_text("def guess(x, value=0.5):\n    return value\n")
    monkeypatch.syspath_prepend(tmp_path)
    installed.cache_clear()
    try:
        assert (
            load_manifest(study(estimators=["Theirs"])).estimators[0].code.reference
            == "theirs:guess"
        )
        assert lrdbench.estimate([1, 2, 4], "Theirs", value=0.6, n_bootstrap=0).point == 0.6
    finally:
        installed.cache_clear()
