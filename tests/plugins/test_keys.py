"""A plug-in's key changes with all that it can be seen to depend on, and with little else."""

import os
import sys

import pytest
from campaigns import study

import lrdbench
from lrdbench.campaign.planning.campaign import Campaign
from lrdbench.core.plugins.loading import UserFunction


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def key(folder, function="est.py:f", **keys):
    entry = {"name": "Mine", "function": function, **keys}
    manifest = lrdbench.load_manifest(study(estimators=[entry]), base_dir=folder)
    return Campaign(manifest).estimators[0].key


BODY = "def f(x):\n    return 0.5\n"
LIB = "import sys, pathlib\nsys.path.insert(0, str(pathlib.Path(__file__).parent / 'lib'))\n"


@pytest.mark.parametrize(
    ("files", "edited"),
    [
        ({"est.py": "import a\n" + BODY}, "a.py"),
        ({"est.py": "def f(x):\n    from a import K\n    return K\n"}, "a.py"),
        ({"est.py": "import b\n" + BODY, "b.py": "def g():\n    import a\n"}, "a.py"),
        ({"est.py": "from p import b\n" + BODY, "p/b.py": "from . import a\n"}, "p/a.py"),
        (
            {"est.py": "def f(x):\n    import p.q.b\n", "p/q/b.py": "from ..a import K\n"},
            "p/a.py",
        ),
        ({"est.py": "import p.b\n" + BODY, "p/b.py": ""}, "p/__init__.py"),
        ({"est.py": "import importlib\ndef f(x):\n    importlib.import_module('a')\n"}, "a.py"),
        ({"est.py": "import importlib\nimportlib.import_module('A'.lower())\n" + BODY}, "a.py"),
        ({"est.py": LIB + "def f(x):\n    import a\n"}, "lib/a.py"),
    ],
)
def test_an_edit_to_an_imported_module_changes_the_key(tmp_path, files, edited):
    write(tmp_path, files | {edited: "K = 0.1\n"})
    before = key(tmp_path)
    write(tmp_path, {edited: "K = 0.1  # a comment\n", "unrelated.py": "K = 2\n"})
    assert key(tmp_path) == before
    write(tmp_path, {edited: "K = 0.2\n"})
    assert key(tmp_path) != before


@pytest.mark.parametrize(
    ("call", "matters"), [("0.5", False), ("g()", True), ("globals()['G'.lower()]()", True)]
)
def test_another_function_in_the_file_matters_if_it_can_be_reached(tmp_path, call, matters):
    keys = set()
    for value in (1, 2):
        write(tmp_path, {"est.py": f"def g():\n    return {value}\ndef f(x):\n    return {call}\n"})
        keys.add(key(tmp_path))
    assert len(keys) == 1 + matters


def test_the_key_covers_versions_of_packages_and_of_what_they_require(tmp_path, monkeypatch):
    site = tmp_path / "site-packages"
    site.mkdir()
    monkeypatch.syspath_prepend(site)
    write(tmp_path, {"est.py": "def f(x):\n    import outer_pkg\n"})
    keys = {key(tmp_path)}  # not installed yet
    for outer, inner in (("1", "1"), ("2", "1"), ("2", "2")):
        about = f"Name: outer_pkg\nVersion: {outer}\nRequires-Dist: inner_pkg>=1\n"
        write(site, {"outer_pkg.py": "", "outer_pkg-0.dist-info/METADATA": about})
        write(site, {"inner_pkg-0.dist-info/METADATA": f"Name: inner_pkg\nVersion: {inner}\n"})
        os.utime(site, (len(keys), len(keys)))  # Python lists a folder again if its date changes
        keys.add(key(tmp_path))
    assert len(keys) == 4


def test_the_key_covers_depends_and_the_types_of_parameters_but_not_the_folder(tmp_path):
    for folder in ("a", "b"):
        write(tmp_path / folder, {"est.py": "def f(x, k=1): ...", "w/weights.txt": "1"})
    first = key(tmp_path / "a", depends=["w"])
    assert key(tmp_path / "b", depends=["w"]) == first
    write(tmp_path / "a", {"w/weights.txt": "2"})
    assert key(tmp_path / "a", depends=["w"]) != first
    assert len({key(tmp_path / "a", params={"k": k}) for k in (1, 1.0, True, "1")}) == 4
    with pytest.raises(lrdbench.ManifestError, match=r"absent\.npz, which does not exist"):
        key(tmp_path / "a", depends=["absent.npz"])


def test_the_key_covers_where_each_file_lies(tmp_path):
    write(tmp_path, {"est.py": "import a.k, b.k\n" + BODY, "w/high/weights": "1"})
    write(tmp_path, {"a/k.py": "K = 1", "b/k.py": "K = 2"})
    keys = {key(tmp_path, depends=["w"])}
    (tmp_path / "w/high").rename(tmp_path / "w/low")
    keys.add(key(tmp_path, depends=["w"]))
    write(tmp_path, {"a/k.py": "K = 2", "b/k.py": "K = 1"})
    assert len(keys | {key(tmp_path, depends=["w"])}) == 3


@pytest.mark.parametrize("word", ["./bin/rival", "rival"])
def test_a_compiled_program_is_in_the_key(tmp_path, monkeypatch, word):
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    keys = set()
    for build in "12":
        write(tmp_path, {"bin/rival": f"\x7fELF{build}"})
        (tmp_path / "bin/rival").chmod(0o755)
        keys.add(key(tmp_path, None, command=[word]))
    assert len(keys) == 2


@pytest.mark.parametrize(
    "source",
    [
        "import utils\ndef f(x):\n    return utils.K\n",
        "def f(x):\n    from utils import K\n    return K\n",
        "import importlib\ndef f(x):\n    return importlib.import_module('UTILS'.lower()).K\n",
    ],
)
def test_each_plugin_gets_its_own_neighbours(tmp_path, monkeypatch, source):
    write(tmp_path, {"utils.py": "K = 0.9\n"})
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "utils", raising=False)
    outer = __import__("utils")
    values = {"a": 0.1, "b": 0.2}
    for name, value in values.items():
        write(tmp_path / name, {"est.py": source, "utils.py": f"K = {value}\n"})
    callers = {name: UserFunction.find(f"{name}/est.py:f", tmp_path).load() for name in values}
    for name in "abab":
        with callers[name].session():
            assert callers[name](None, 0, {}) == values[name]
    assert sys.modules.pop("utils") is outer


def test_a_neighbour_does_not_hide_an_installed_package(tmp_path):
    write(tmp_path, {"yaml.py": "import yaml\ndef f(x):\n    return yaml.safe_load('0.25')\n"})
    caller = UserFunction.find("yaml.py:f", tmp_path).load()
    with caller.session():
        assert caller(None, 0, {}) == 0.25
