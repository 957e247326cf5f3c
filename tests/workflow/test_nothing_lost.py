"""`clean` removes only our files, and a run folder is never sealed as somebody else left it."""

import json
import shutil

import pandas as pd
import pytest
from campaigns import Bench, study

from lrdbench.core.errors import LrdbenchError
from lrdbench.runs import layout, seal
from lrdbench.runs.contract import output_problems
from lrdbench.runs.repair import repair, writing
from lrdbench.store import journal
from lrdbench.store.cleaning import clean_store
from lrdbench.store.files import write_bytes

MANIFEST = study(execution={"estimate_cache_dir": "cache"})
HASH = "0123456789abcdef0123"
THEIRS = [
    "models/my_net.pt",
    f"models/{HASH}.model",
    f"models/{HASH}.json",
    "records/patient01.csv",
    "records/mixed_cohort.parquet",
    "records/download.partial",
    "fits/2024/notes.txt",
    "runs/log.json",
    "calibration/sensor.parquet",
]


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """A finished run, whose store shares its folder with the user's files."""
    bench = Bench(tmp_path_factory.mktemp("original"))
    for name in THEIRS:
        write_bytes(bench.folder / "cache" / name, b"[1]")
    pd.DataFrame({"a": [1]}).to_parquet(bench.folder / f"cache/calibration/{HASH}.parquet")
    (bench.folder / "cache/fits/empty").mkdir()
    return bench.run(MANIFEST)


@pytest.fixture
def folder(bench, original):
    shutil.copytree(original.parents[1], bench.folder, dirs_exist_ok=True)
    return bench.folder / "reports" / original.name


def files(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


def set_aside(folder):
    return {name for home in folder.parent.glob(".set-aside/*") for name in files(home)}


def append(path):
    with path.open("ab") as stream:
        stream.write(b"edited\n")


def test_neither_a_run_nor_clean_removes_the_users_files(bench, folder):
    store = bench.folder / "cache"
    assert clean_store(store, dry_run=False, on_wait=None)["removed_files"] == 0
    shutil.rmtree(folder)
    write_bytes(store / f"records/.{'a' * 32}.partial", b"")
    clean_store(store, dry_run=False, on_wait=None)
    assert files(store) == {*THEIRS, f"calibration/{HASH}.parquet", "lock", "lrdbench-store.json"}
    assert (store / "fits/empty").is_dir()


def test_an_intact_folder_is_left_alone_and_has_no_file_unindexed(folder):
    assert set(pd.read_csv(folder / layout.INDEX)["path"]) == files(folder)
    for name in ("notes.txt", "tables/mine.csv", "raw/.DS_Store"):
        (folder / name).write_text("mine")
    before = files(folder)
    assert repair(folder) == output_problems(folder) == [] and files(folder) == before


@pytest.mark.parametrize("finished", [True, False])
def test_any_edited_file_is_set_aside_and_the_rest_removed(folder, original, finished):
    some = {name for name in files(original) if "values/" not in name}
    for name in sorted(some if finished else some - {layout.SUMMARY, *layout.INDEXES}):
        shutil.rmtree(folder.parent)
        shutil.copytree(original, folder)
        if not finished:
            (folder / layout.SUMMARY).unlink()
        append(folder / name)
        assert output_problems(folder) and repair(folder), name
        assert files(folder) == set() and name in set_aside(folder), name


@pytest.mark.parametrize("name", [layout.TRUTHS, layout.REPORT, layout.SUMMARY, *layout.INDEXES])
def test_a_deleted_file_has_the_folder_rebuilt(folder, name):
    (folder / name).unlink()
    assert output_problems(folder)
    repair(folder)
    assert files(folder) == set()


def test_an_added_file_that_would_be_read_as_ours_is_set_aside(folder):
    (folder / layout.DIAGNOSIS).write_text("mine")
    assert output_problems(folder) == [f"{layout.DIAGNOSIS}: has no hash in the index"]
    assert repair(folder) and set_aside(folder) == {layout.DIAGNOSIS}


def test_an_index_cannot_direct_a_repair_out_of_the_folder(folder):
    outside = folder.parent / "thesis.tex"
    outside.write_text("mine")
    with (folder / layout.INDEX).open("a") as index:
        for name in ("../thesis.tex", "raw/../../thesis.tex", outside):
            index.write(f"a,b,c,d,{name},{journal.sha256(outside)},e,f\n")
    assert repair(folder) and outside.read_text() == "mine"


def test_an_unfinished_folder_resumes_only_if_it_is_as_we_wrote_it(tmp_path):
    folder = tmp_path / "run"
    with writing(folder):
        write_bytes(folder / layout.RECORDS, b"ours")
        write_bytes(folder / layout.ESTIMATES, b"ours")
    assert repair(folder) == [] and (folder / layout.RECORDS).exists()
    append(folder / layout.ESTIMATES)
    with pytest.raises(LrdbenchError, match=r"estimates\.parquet was changed during the run"):
        seal._written_hashes(folder)
    assert repair(folder) and files(folder) == set() and set_aside(folder) == {layout.ESTIMATES}


@pytest.mark.parametrize("command", ["lrdbench", "snakemake"])
def test_running_again_rebuilds_without_refitting(bench, folder, original, command):
    append(folder / "raw/estimates.csv")
    shutil.rmtree(folder / layout.VALUES)
    (folder / "tables/mine.csv").write_text("mine")
    if command == "snakemake":
        (folder / layout.SUMMARY).unlink()
    done = (
        bench.lrdbench("run", "study.yaml") if command == "lrdbench" else bench.snakemake(MANIFEST)
    )
    assert done.fits == 0 and ".set-aside" in done.err and not output_problems(folder)
    assert files(folder) == files(original) | {"tables/mine.csv"}
    assert set(pd.read_csv(folder / layout.INDEX)["path"]) == files(original)
    assert journal.sha256(folder / "raw/estimates.csv") == journal.sha256(
        original / "raw/estimates.csv"
    )
    assert set_aside(folder) == {"raw/estimates.csv"}
    assert json.loads((folder / layout.SUMMARY).read_text())["run_id"] == folder.name


def test_redoing_some_rules_keeps_the_whole_index(bench, folder, original):
    bench.snakemake(MANIFEST, "--forcerun", "report")
    assert set(pd.read_csv(folder / layout.INDEX)["path"]) == files(folder) == files(original)
    assert not output_problems(folder)


def test_files_that_planning_discards_are_not_asked_for_at_sealing(folder):
    discarded = next((folder / layout.VALUES).iterdir())
    discarded.unlink()
    with writing(folder):
        assert f"{layout.VALUES}/{discarded.name}" not in seal._written_hashes(folder)
