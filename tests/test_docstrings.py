"""Every public name has a complete docstring, whose example runs as it stands."""

import doctest
import inspect
import shutil
import tarfile

import pytest
from campaigns import ROOT

import lrdbench

PUBLIC = [name for name in lrdbench.__all__ if callable(getattr(lrdbench, name))]
# The run folders that the examples open. A stored run stands in for each, so no campaign starts.
RUNS = ("study-3f9c0a71d2", "before-3f9c0a71d2", "after-b04e6c18aa")


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("examples")
    with tarfile.open(ROOT / "tests/released/0.1.0.tar.xz") as packed:
        packed.extractall(folder / "released", filter="data")
    (stored,) = folder.glob("released/reports/trained-*")
    for name in RUNS:
        shutil.copytree(stored, folder / "reports" / name)
    return folder


@pytest.mark.parametrize("name", PUBLIC)
def test_a_docstring_has_its_sections(name):
    public = getattr(lrdbench, name)
    needed = ["Attributes"] if inspect.isclass(public) else ["Parameters", "Returns"]
    for section in (*needed, "Examples"):
        assert f"\n{section}\n---" in inspect.cleandoc(public.__doc__)


@pytest.mark.parametrize("name", PUBLIC)
def test_the_examples_run(name, project, monkeypatch):
    monkeypatch.chdir(project)
    # With no globals, an example must import what it uses, as a reader would have to.
    found = doctest.DocTestFinder().find(getattr(lrdbench, name), name, globs={})
    runner = doctest.DocTestRunner(verbose=False)
    results = [runner.run(docstring) for docstring in found]
    assert sum(result.attempted for result in results)
    assert not sum(result.failed for result in results)
