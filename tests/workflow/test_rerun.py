"""A run folder alone gives its report again, and with its data its numbers."""

import json
import re
import shutil
import sys
import tarfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from campaigns import Bench, assert_same_numbers, observed, study

import lrdbench
from lrdbench.campaign.rerun import require_same_numbers, unpack
from lrdbench.core.errors import InputError, LrdbenchError
from lrdbench.report.writing import rewrite_report
from lrdbench.runs.contract import output_problems

FILES = {
    "study/mine.py": """
import numpy as np
import yaml
from helpers import lag_one

def process(n, rng, hurst):
    return hurst * rng.normal(size=n)

def estimator(x):
    return 0.5 + float(np.loadtxt("weight.txt")) * lag_one(x)
""",
    "study/helpers.py": "def lag_one(x):\n    return x[1:] @ x[:-1] / (x @ x)\n",
    "study/constant.sh": '#!/bin/sh\n(echo point; sed "s/.*/0.5/" "$1") > "$2"\n',
    "study/weight.txt": "0.25",
    "study/private.txt": "no part of the study",
    "elsewhere/other.py": "def halved(x):\n    return x / 2\n",
}


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """A run of a user's code, whose files and store are then deleted."""
    home = tmp_path_factory.mktemp("author")
    for name, text in FILES.items():
        (home / name).parent.mkdir(exist_ok=True)
        (home / name).write_text(text)
    (home / "study/constant.sh").chmod(0o755)
    own = {"family": "Mine", "function": "mine.py:process", "truth": {"H": "hurst"}}
    own |= {"params": {"n": 256, "hurst": [0.4, 0.6]}, "replicates": 2}
    steps = [{"name": "Half", "function": f"{home}/elsewhere/other.py:halved"}, "diff"]
    path = {"family": "fBm", "params": {"n": 257, "H": 0.7}, "transform": steps, "replicates": 2}
    manifest = study(
        source={"type": "generator_grid", "generators": [own, path | {"truth": {"H": 0.7}}]},
        estimators=[
            {"name": "Mine", "function": "mine.py:estimator", "depends": ["weight.txt"]}
            | {"params": {"n_bootstrap": 0}},
            {"name": "Constant", "command": ["./constant.sh"]},
            {"name": "GPH", "params": {"n_bootstrap": 10}},
        ],
        report={"figure_set": [], "formats": ["latex"], "export_root": str(home / "out")},
    )
    folder = Bench(home / "study").run(manifest)
    kept = shutil.copytree(folder, tmp_path_factory.mktemp("archive") / "renamed")
    shutil.rmtree(home)
    return kept


@pytest.fixture
def folder(original, tmp_path):
    return shutil.copytree(original, tmp_path / "copy", copy_function=shutil.copyfile)


def test_the_folder_holds_the_code_its_versions_and_its_references(original):
    files = (path for path in (original / "inputs").rglob("*") if path.is_file())
    held = {path.relative_to(original / "inputs").as_posix(): path.read_text() for path in files}
    assert held == {name: text for name, text in FILES.items() if "private" not in name}
    assert "PyYAML" in lrdbench.load_run(original).environment["package_versions"]
    assert f"numpy=={np.__version__}\n" in (original / "manifest/requirements.txt").read_text()
    keys = re.findall(r"^@\w+\{(\w+),", (original / "references.bib").read_text(), re.M)
    assert keys == ["davies1987", "geweke1983", "mandelbrot1968", "morris2019", "politis1992"]


def test_users_processes_and_transforms_are_labelled(original):
    text = (original / "latex/metrics_summary.tex").read_text()
    assert "hurst = 0.4 & hurst = 0.6" in text and "Half then diff" in text


def test_a_copy_repeats_elsewhere_and_says_that_it_runs_the_code(folder, bench, capsys):
    done = bench.lrdbench("run", folder)
    assert re.search(r"runs the study's own code.*mine.py:process.*mine.py:estimator", done.err)
    again = Path(done.pairs["result_store"])
    assert again.parent == bench.folder / "reports" and done.pairs["same_numbers"] == "true"
    assert_same_numbers(folder, again)
    assert output_problems(folder) == output_problems(again) == []
    assert len(list((again / "inputs").rglob("*.*"))) == 5

    changed = pd.read_parquet(again / "raw/estimates.parquet")
    changed.assign(point=changed["point"] + 0.01).to_parquet(again / "raw/estimates.parquet")
    with pytest.raises(LrdbenchError, match="the numbers differ"):
        require_same_numbers(folder, again)
    assert capsys.readouterr().out == "same_numbers=false\nlargest_difference=0.01\n"


def test_depends_on_the_whole_project_copies_no_secret_and_other_numbers_fail(bench):
    secrets = [".env", ".git/config", "keys/id_rsa", "credentials.json", ".ssh/config", "a.env"]
    left_out = ["venv/pyvenv.cfg", "run.log", "data.csv"]
    for name in (*secrets, *left_out, "weights/w.txt"):
        (bench.folder / name).parent.mkdir(exist_ok=True)
        bench.write("1", name)
    np.savetxt(bench.folder / "data.csv", lrdbench.simulate("fGn", n=200, H=0.7, seed=0))
    bench.write("import os\ndef f(x):\n    return float(os.getenv('SHIFT', 0.5))\n", "mine.py")
    entry = {"name": "Mine", "function": "mine.py:f", "depends": [".", ".env"]}
    manifest = observed({"path": "data.csv"}, estimators=[entry | {"params": {"n_bootstrap": 0}}])
    folder = bench.run(manifest)
    copied = {path.name for path in (folder / "inputs").rglob("*") if path.is_file()}
    assert copied == {"mine.py", "study.yaml", "w.txt"}
    assert bench.run(manifest) == folder

    other = bench.folder / ".other"
    other.mkdir()
    options = {"cwd": other, "env": bench.environment | {"SHIFT": "0.9"}}
    done = bench.lrdbench("run", folder, "--base-dir", bench.folder, status=1, **options)
    assert done.pairs["same_numbers"] == "false" and (other / done.pairs["html_report"]).exists()


def test_the_report_is_made_again_without_the_store_or_the_code(folder):
    before = {path: path.read_bytes() for path in folder.glob("[hl]*/*")}
    shutil.rmtree(folder / "html")
    (folder / "latex/metrics_summary.tex").write_text("edited")
    loaded = set(sys.modules)
    (warning,) = rewrite_report(folder)
    kept = Path(warning.partition(" kept in ")[2])
    assert [path.read_text() for path in kept.glob("*/*")] == ["edited"]
    assert not [name for name in set(sys.modules) - loaded if ".by_path." in name]
    assert {path: path.read_bytes() for path in folder.glob("[hl]*/*")} == before
    assert output_problems(folder) == []


@pytest.mark.parametrize("name", ["raw/estimates.csv", "inputs/study/mine.py", "raw/x.parquet"])
def test_a_folder_that_was_tampered_with_is_refused(folder, name, monkeypatch):
    monkeypatch.chdir(folder.parent)
    with (folder / name).open("a") as stream:
        stream.write("\n")
    index = (folder / "artefacts/artefact_index.csv").read_bytes()
    for use in (rewrite_report, lambda path: unpack(path, None)):
        with pytest.raises(InputError, match=f"(?s)not as its run left it.*{name}"):
            use(folder)
    assert (folder / "artefacts/artefact_index.csv").read_bytes() == index


def test_a_lost_file_stays_reported(folder, bench):
    (folder / "tables/failures.csv").unlink()
    assert "lacks tables/failures.csv" in bench.lrdbench("report", folder).err
    assert output_problems(folder) == ["tables/failures.csv: missing"]
    with pytest.raises(InputError, match="not a finished run folder"):
        rewrite_report(folder / "raw")


def test_data_stay_out_of_the_folder_and_are_found_by_their_hash(bench, tmp_path, monkeypatch):
    data = tmp_path / "data"
    data.mkdir()
    for seed, name in enumerate(["a.csv", "b.csv"]):
        np.savetxt(data / name, lrdbench.simulate("fGn", n=200, H=0.7, seed=seed))
    folder = bench.run(observed({"path": str(data / "*.csv")}))
    assert not (folder / "inputs").exists()
    moved = data.rename(tmp_path / "moved")
    monkeypatch.chdir(bench.folder)
    with pytest.raises(InputError, match=r"(?s)--base-dir.*a.csv was not found"):
        unpack(folder, None)
    (moved / "c.csv").write_text("1\n2\n3\n")
    manifest = unpack(folder, moved)
    run = lrdbench.load_run(folder)
    assert [cell.source.record_id for cell in manifest.cells] == list(run.records["record_id"])
    (moved / "b.csv").write_text("1\n2\n3\n")
    with pytest.raises(InputError, match=r"b\.csv is not the file that the run read"):
        unpack(folder, moved)


@pytest.mark.parametrize("name", ["trained", "observed", "generators", "operators"])
def test_a_released_folder_gives_its_report_again(name, tmp_path):
    with tarfile.open(Path(__file__).parent.parent / "released/0.1.0.tar.xz") as packed:
        runs = json.load(packed.extractfile("release.json"))["runs"]
        wanted = [m for m in packed if m.name.startswith(f"reports/{runs[name]}")]
        packed.extractall(tmp_path, wanted, filter="data")
    folder = tmp_path / "reports" / runs[name]
    old = (folder / "html/report.html").read_text()
    assert rewrite_report(folder) == output_problems(folder) == []
    new = (folder / "html/report.html").read_text()
    sections = re.compile(r'<section id="(\S+)">')
    assert new != old and set(sections.findall(old)) - {"other"} <= set(sections.findall(new))
    if name != "observed":
        values = re.compile(r'data-v="([^"]+)">[^<]*\.')
        assert set(values.findall(old)) <= set(values.findall(new)) != set()
