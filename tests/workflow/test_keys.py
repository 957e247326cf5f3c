"""An upgrade of lrdbench, or of a library that it computes with, changes every key."""

import shutil
from importlib import metadata
from pathlib import Path

import pytest
from campaigns import ROOT, grid, study
from in_process import run_jobs

from lrdbench import InputError, estimate, load_manifest
from lrdbench.campaign.planning.campaign import Campaign
from lrdbench.campaign.stages import train
from lrdbench.core import hashing


@pytest.fixture
def keys(tmp_path):
    (tmp_path / "mine.py").write_text("def f(x):\n    return 0.5\n")
    manifest = study(estimators=["RS", {"name": "Mine", "function": "mine.py:f"}], diagnose=True)

    def found():
        hashing.package_hash.cache_clear()
        campaign = Campaign(load_manifest(manifest, base_dir=tmp_path))
        return {campaign.run_id, *campaign.cells, *(s.folder for s in campaign.result_stages)}

    yield found
    hashing.package_hash.cache_clear()


@pytest.mark.parametrize("file", ["numerics/rows.py", "estimators/learning/posterior/weights.npz"])
def test_keys_follow_our_files_and_not_their_folder(keys, tmp_path, monkeypatch, file):
    before, ignore = keys(), shutil.ignore_patterns("__pycache__")
    copy = shutil.copytree(ROOT / "lrdbench", tmp_path / "copy", ignore=ignore)
    monkeypatch.setattr(hashing, "PACKAGE", copy)
    Path(copy, ".DS_Store").touch()
    assert keys() == before
    Path(copy, file).write_text("edited")
    assert keys().isdisjoint(before)


@pytest.mark.parametrize("library", ["numpy", "scipy", "numba"])
def test_a_new_library_refits(keys, monkeypatch, library):
    before, version = keys(), metadata.version
    monkeypatch.setattr(metadata, "version", lambda n: "99.0" if n == library else version(n))
    assert keys().isdisjoint(before)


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
