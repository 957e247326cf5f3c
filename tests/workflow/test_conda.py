"""An estimator in a conda environment of its own. Building one needs conda and conda-forge."""

import shutil
from pathlib import Path

import numpy as np
import pytest
import yaml
from campaigns import numbers, study

import lrdbench
from lrdbench.campaign.planning.campaign import Campaign

FILES = {
    "old.yaml": """
channels: [conda-forge]
dependencies: [python=3.10, numpy=1.26, pip, {pip: [six]}]
variables: {GREETING: hello}
""",
    "rival.py": """
import os
import numpy as np
import six
from helpers import lag_one
from lrdbench import Estimate

def rival(x, rng, shift):
    if x[0] > 1:
        raise ValueError("too high")
    about = {"numpy": "v" + np.__version__, "greeting": os.environ["GREETING"]}
    return Estimate(lag_one(x) + shift + 0 * rng.random(), stderr=0.1, diagnostics=about)
""",
    "helpers.py": "def lag_one(x):\n    return x[1:] @ x[:-1] / (x @ x)\n",
    "minor.py": """
import sys
rows = [f"0.{sys.version_info.minor}\\n" for _ in open(sys.argv[1])]
open(sys.argv[2], "w").writelines(["point\\n", *rows])
""",
}
FUNCTION = {"name": "Rival", "function": "rival.py:rival", "conda": "old.yaml"}
FUNCTION |= {"params": {"shift": 0.5}}
COMMAND = {"name": "Minor", "command": ["python", "minor.py"], "conda": "old.yaml"}


@pytest.fixture(autouse=True)
def here(bench, monkeypatch):
    monkeypatch.chdir(bench.folder)
    for name, text in FILES.items():
        bench.write(text, name)


def key():
    return Campaign(lrdbench.load_manifest(study(estimators=[FUNCTION]))).estimators[0].key


def test_checking_and_counting_build_nothing_and_the_key_follows_the_files(bench):
    assert lrdbench.BenchmarkRunner().preview(study(estimators=[FUNCTION]))["n_fits_stored"] == 0
    keys = {key()}
    for name, line in (
        ("helpers.py", "K = 1"),
        ("old.yaml", "name: a"),
        ("old.post-deploy.sh", ""),
    ):
        bench.write(FILES.get(name, "") + line, name)
        keys.add(key())
    assert len(keys) == 4 and not Path(".snakemake").exists()


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        (FUNCTION | {"conda": "absent.yaml"}, "absent.yaml is none"),
        (FUNCTION | {"function": "rival.py:other"}, "does not define other"),
        ({"name": "GPH", "conda": "old.yaml"}, "for your own functions only"),
    ],
)
def test_mistakes_are_named(entry, message):
    with pytest.raises(lrdbench.ManifestError, match=message):
        lrdbench.load_manifest(study(estimators=[entry]))


def test_without_conda_the_run_is_refused(bench):
    environment = bench.environment | {"PATH": "/absent", "CONDA_EXE": ""}
    manifest = bench.write(study(estimators=[COMMAND]))
    assert "needs conda" in bench.lrdbench("run", manifest, status=2, env=environment).err


@pytest.mark.extras
@pytest.mark.skipif(not shutil.which("conda"), reason="conda is not installed")
def test_a_function_and_a_command_run_there_and_a_rerun_builds_it_again(bench):
    manifest = study(estimators=[FUNCTION, COMMAND])
    run = lrdbench.BenchmarkRunner().run(manifest)
    fits = numbers(run.path)
    assert set(fits.query("estimator_name == 'Minor'")["point"]) == {0.10}
    for fit in fits.query("estimator_name == 'Rival'").itertuples():
        x = np.load(run.path / f"raw/values/{fit.record_id}.npy")
        if x[0] > 1:
            assert fit.failure_reason == "exception:ValueError:too high"
        else:
            assert fit.point == pytest.approx(0.5 + x[1:] @ x[:-1] / (x @ x))
            assert "v1.26" in fit.diagnostics_json and "hello" in fit.diagnostics_json
    assert bench.snakemake(manifest, "--sdm", "conda").fits == 0

    (lock,) = (run.path / "inputs").glob("old-*.lock.yaml")
    *packages, from_pip = yaml.safe_load(lock.read_text())["dependencies"]
    assert any(name.startswith("numpy=1.26.") for name in packages)
    assert [name.partition("==")[0] for name in from_pip["pip"]] == ["six"]

    absent = bench.write(study(estimators=[COMMAND | {"command": ["Rscript"]}]))
    assert "old.yaml has no Rscript" in bench.lrdbench("run", absent, status=2).err

    before = key()
    (installed,) = Path(".snakemake/conda").glob("*/lib/python3.10/site-packages/six-*-info")
    (installed / "METADATA").unlink()
    (installed / "METADATA").write_text("Name: six\nVersion: 99\n")
    assert key() != before

    Path("coauthor").mkdir()
    again = bench.lrdbench("run", run.path, cwd="coauthor")
    assert lock.name in again.err
    assert (again.pairs["same_numbers"], again.pairs["run_id"]) == ("true", run.run_id)
