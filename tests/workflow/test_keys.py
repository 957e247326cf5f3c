"""An edit to our own code changes the keys of what it could change, and of nothing else."""

import shutil
from functools import cache
from importlib import metadata
from pathlib import Path

import pytest
from campaigns import ROOT, grid, study
from in_process import run_jobs

from lrdbench import InputError, estimate, load_manifest
from lrdbench.campaign.planning.campaign import Campaign
from lrdbench.campaign.stages import fingerprint, syntax, train
from lrdbench.core import hashing
from lrdbench.estimators.registry import ESTIMATORS
from lrdbench.records.registry import ALL_OPERATORS, GENERATORS

MINE = {"name": "Mine", "function": "mine.py:f"}
ALL = {"RS", "DFA", "DMA", "Mine"}
CACHED = (
    fingerprint.code_hash,
    hashing.package_hash,
    fingerprint._stored_hashes,
    fingerprint._known_hashes,
    fingerprint._definition,
    fingerprint._registry_homes,
    syntax.parse,
    syntax.is_module,
)


@pytest.fixture
def package(tmp_path, monkeypatch):
    """A copy of the source, which keys are hashed from in place of the real one."""
    ignore = shutil.ignore_patterns("__pycache__")
    copy = shutil.copytree(ROOT / "lrdbench", tmp_path / "copy/lrdbench", ignore=ignore)
    monkeypatch.setattr(syntax, "PACKAGE", copy)
    monkeypatch.setattr(fingerprint, "PACKAGE", copy)
    monkeypatch.setattr(hashing, "PACKAGE", copy)
    monkeypatch.chdir(tmp_path)
    Path("mine.py").write_text("def f(x):\n    return 0.5\n")
    yield copy
    forget()


def forget():
    for function in CACHED:
        function.cache_clear()


def hash_of_dma():
    forget()
    return fingerprint.code_hash(ESTIMATORS["DMA"].function)


def keys():
    forget()
    campaign = Campaign(load_manifest(study(estimators=["RS", "DFA", "DMA", MINE], diagnose=True)))
    others = {"records": next(iter(campaign.cells)), "diagnosis": campaign.result_stages[0].folder}
    return {keyed.enrolled.name: keyed.key for keyed in campaign.estimators} | others


# The same in every copy.
unedited = cache(keys)


def edit(package, function, line, before=""):
    """Put a line first in a function's body, and others before the function."""
    (source,) = (p for p in package.rglob("*.py") if f"\ndef {function}(" in p.read_text())
    head, tail = source.read_text().split(f"\ndef {function}(")
    signature, body = tail.split(":\n", 1)
    source.write_text(f"{head}\ndef {function}({signature}:\n    {line}\n{body}\n{before}\n")
    return source


def changed(before):
    return {name for name, key in keys().items() if key != before[name]}


@pytest.mark.parametrize(
    ("function", "expected"),
    [
        ("dma", {"DMA"}),
        ("circular_blocks", ALL),  # reached through the registry of interval methods
        ("derive_seed", ALL),
        ("derive_seeds", ALL | {"records"}),
        ("_fit_rows", ALL),
        ("key_columns", ALL | {"diagnosis"}),
        ("diagnose_records", {"diagnosis"}),
        ("make_plan", set()),
    ],
)
def test_an_edit_changes_the_keys_that_reach_it(package, function, expected):
    before = unedited()
    edit(package, function, "1 + 1")
    # The diagnosis may come to draw random numbers too.
    assert changed(before) - ({"diagnosis"} if "seed" in function else set()) == expected


def test_the_plugin_wrapper_counts_and_comments_do_not(package):
    before = unedited()
    for function in ("dma", "derive_seeds", "fit_batch"):
        edit(package, function, '"""Other words."""  # and a comment\n')
    assert changed(before) == set()
    edit(package, "_fit_together", "1 + 1")
    assert "Mine" in changed(before)


@pytest.mark.parametrize(
    ("statement", "use"),
    [
        ("from ...numerics.helper import used", "used()"),
        ("from ...numerics import helper", "helper.used()"),
        ("import lrdbench.numerics.helper", "lrdbench.numerics.helper.used()"),
        ("import lrdbench.numerics.helper as h", "h.used()"),
        ("", "from ...numerics.helper import used as u; u()"),
        ("try:\n    from ...numerics.helper import used\nexcept ImportError:\n    pass", "used()"),
    ],
)
def test_every_form_of_import_is_followed(package, statement, use):
    helper = package / "numerics/helper.py"
    helper.write_text("def used():\n    return 1\n")
    edit(package, "dma", use, statement)
    before = hash_of_dma()
    helper.write_text("def used():\n    return 2\n")
    assert hash_of_dma() != before


@pytest.mark.parametrize(
    ("statement", "use"),
    [
        ("from lrdbench.numerics.rows import *", "pass"),
        ("import importlib", "importlib.import_module('lrdbench.numerics.rows')"),
        ("from lrdbench import estimate", "estimate()"),
    ],
)
def test_what_cannot_be_followed_is_refused(package, statement, use):
    edit(package, "dma", use, statement)
    with pytest.raises(fingerprint.Unfollowable):
        hash_of_dma()


def test_a_function_that_imports_lrdbench_depends_on_the_shipped_weights(package):
    Path("mine.py").write_text("import lrdbench\n\ndef f(x):\n    return 0.5\n")
    before = keys()
    (package / "estimators/learning/posterior/weights.npz").write_bytes(b"other weights")
    assert changed(before) == {"Mine"}


def test_a_forest_is_trained_again_after_an_upgrade_or_damage(tmp_path, monkeypatch):
    import skops.io

    monkeypatch.chdir(tmp_path)
    forest = {"name": "MLRandomForest", "params": {"n_estimators": 2}}
    manifest = study(estimators=[forest], ml_training={"enabled": True, "source": grid(5)})
    assert run_jobs(manifest).models == 1
    (model,) = tmp_path.glob("reports/.store/models/*.model")

    def keys_with(version):
        found = [type("Found", (), {"version": version})]
        monkeypatch.setattr(train, "distributions", lambda name: found)
        (keyed,) = Campaign(load_manifest(manifest)).estimators
        return {keyed.model_key, keyed.key}

    assert keys_with("1.6.1").isdisjoint(keys_with("1.7.0"))

    content = skops.io.load(model, trusted=["sklearn.tree._tree.Tree"])
    del content["fitted"].estimators_[0].tree_
    monkeypatch.setattr("sklearn.base.__version__", "0.24.2")
    skops.io.dump(content, model)
    monkeypatch.undo()
    assert not train.is_whole(model)
    both = f"scikit-learn 0.24.2, and this is {metadata.version('scikit-learn')}"
    with pytest.raises(InputError, match=both), pytest.warns(UserWarning, match="0.24.2"):
        estimate(range(64), "MLRandomForest", model_path=str(model))


def test_every_built_in_can_be_followed():
    parts = [each for registry in (ESTIMATORS, GENERATORS, *ALL_OPERATORS) for each in registry]
    assert all(fingerprint.code_hash(each.function) for each in parts)
