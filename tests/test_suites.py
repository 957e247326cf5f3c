"""The shipped suites, and the wheel that ships them."""

import os
import sys
import zipfile
from pathlib import Path

import pandas as pd
import pytest
from campaigns import ROOT, SNAKEMAKE

import lrdbench
from lrdbench.core.bundle import suites

QUICK = [name for name in suites() if name.startswith(("smoke_", "public_small_"))]


@pytest.mark.parametrize("name", QUICK)
def test_a_quick_suite_runs_to_a_valid_folder(bench, name):
    bench.cold = name == "smoke_stress_test"
    bench.call([*SNAKEMAKE, "--configfile", suites()[name]])
    folder = bench.latest()
    bench.lrdbench("validate-output", folder)
    manifest = lrdbench.load_manifest(name)
    estimates = pd.read_csv(folder / "raw/estimates.csv")
    assert len(estimates) == sum(cell.size for cell in manifest.cells) * len(manifest.estimators)
    assert estimates["valid"].all()


@pytest.mark.parametrize(("size", "least"), [("small", 30), ("medium", 200)])
def test_public_suites_have_the_replicates_to_conclude_something(size, least):
    found = [lrdbench.load_manifest(n) for n in suites() if n.startswith(f"public_{size}_")]
    assert len(found) == 4
    for manifest in found:
        assert min(cell.size for cell in manifest.cells) >= least
        assert manifest.settings.report.export_root == f"reports/public_{size}"


def test_the_starter_is_valid_and_overwrites_nothing(bench):
    bench.lrdbench("init")
    schema = (bench.folder / "study.yaml").read_text().splitlines()[0].partition("=file://")[2]
    assert Path(schema).name == "manifest_schema.json"
    assert bench.lrdbench("validate", "study.yaml").pairs["estimators"] == "3"
    assert "exists" in bench.lrdbench("init", status=2).err


def test_a_wheel_runs_a_suite_from_an_empty_folder_and_compiles_once(bench, tmp_path_factory):
    site = tmp_path_factory.mktemp("site")
    bench.call([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", site], cwd=ROOT)
    zipfile.ZipFile(next(site.glob("*.whl"))).extractall(site)
    # A file in the place of each cache folder makes the install read-only, even for root.
    for package in site.rglob("__init__.py"):
        (package.parent / "__pycache__").touch()
    cache = site / "user-cache"
    environment = os.environ | {"PYTHONPATH": str(site), "XDG_CACHE_HOME": str(cache)}
    assert str(site) in bench.lrdbench("list-suites", "--format=json", env=environment).out
    first = bench.lrdbench("run", "smoke_observational", env=environment)
    assert "compiling kernels" in first.err
    assert list(cache.rglob("*.nbc"))
    bench.lrdbench("validate-output", first.pairs["result_store"], env=environment)
    again = "import lrdbench as l; l.estimate(l.simulate('fGn', n=500, H=0.6), 'DFA')"
    assert bench.call([sys.executable, "-c", again], env=environment).err == ""
