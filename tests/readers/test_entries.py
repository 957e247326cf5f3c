"""Several files, their labels, and `lrdbench.read`."""

from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest
from readers.reading_aids import read, refusal
from typer.testing import CliRunner

import lrdbench
from lrdbench.cli.app import app

X = np.random.default_rng(0).standard_normal(40).round(3)
TEXT = "x\n" + "\n".join(map(str, X.tolist()))


@pytest.fixture
def study(tmp_path):
    for name in ("sub-01/sub-01_eyes_open", "sub-01/sub-01_eyes_shut", "sub-10/sub-10_eyes_open"):
        read(tmp_path, TEXT, path=f"{name}.csv")
    return tmp_path


def labels(folder, **keys):
    found = read(folder, path="*/*.csv", **keys)
    return [{name: series.annotations[name] for name in series.labels} for series in found]


@pytest.mark.parametrize(
    "pattern",
    [
        "sub-{subject}_{condition}",
        "sub-{subject}/sub-{subject}_{condition}.csv",
        "*-{subject}_{condition}",
    ],
)
def test_labels_from_the_path(study, pattern):
    pairs = [("01", "eyes_open"), ("01", "eyes_shut"), ("10", "eyes_open")]
    assert labels(study, path_pattern=pattern) == [{"subject": s, "condition": c} for s, c in pairs]


@pytest.mark.parametrize("pattern", [None, "sub-{subject}_*"])
def test_labels_from_a_table_of_participants(study, pattern):
    table = "participant_id\tGroup\tAge (years)\tvalue\n"
    table += "sub-10\tpatient\tn/a\t1\nsub-01\tcontrol\t31\t2\n"
    (study / "participants.tsv").write_text(table)
    assert set(labels(study, participants="participants.tsv")[0]) == {"subject"}
    refusal(study, None, "'group'", path="*/*", participants="participants.tsv", labels=["grop"])
    asked = ["group", "Age (years)", "value"]
    first, _, last = labels(
        study, path_pattern=pattern, participants="participants.tsv", labels=asked
    )
    assert (first.pop("subject"), last.pop("subject")) == (
        ("01", "10") if pattern else ("sub-01", "sub-10")
    )
    assert first == {"group": "control", "age_years": "31", "label_value": "2"}
    assert last == {"group": "patient", "label_value": "1"}


def test_a_table_with_a_row_for_each_file(study):
    rows = "sub-01_eyes_open.csv,a,rest\nsub-01_eyes_shut,a,nap\nsub-10/sub-10_eyes_open.csv,b,rest"
    (study / "sub-01/files.csv").write_text("File,Subject,Condition\n" + rows)
    found = labels(study, participants="sub-01/files.csv")
    assert [tuple(each.values()) for each in found] == [("a", "rest"), ("a", "nap"), ("b", "rest")]


def test_a_file_without_its_labels_stops_the_entry(study):
    refusal(
        study, None, "sub-01_eyes_shut.csv: its path", path="*/*", path_pattern="{subject}_open"
    )
    (study / "who.csv").write_text("id,group\n1,control\n")
    keys = {"path_pattern": "sub-{subject}_*", "participants": "who.csv"}
    refusal(study, None, "who.csv has no rows for subject '10'", path="*/*", **keys)


def test_one_unreadable_file_does_not_stop_the_others(study):
    (study / "sub-01/sub-01_eyes_shut.csv").write_bytes(X.tobytes())
    (study / "sub-10/sub-10_eyes_open.csv").write_text(TEXT + "\noops\n1.5")
    good, binary, stray = read(study, path="*/*.csv")
    assert good.values.tolist() == X.tolist()
    assert "sub-01_eyes_shut.csv: line 1 is not utf-8-sig text" in binary.unusable
    assert "line 42: 'oops'" in stray.unusable
    refusal(study, None, "it is not text", path="*/*.csv", skip_unreadable=False)
    refusal(study, None, "it is not text", path="*/*shut.csv")
    with pytest.warns(UserWarning, match="not text|oops"):
        assert list(lrdbench.read(study / "*/*.csv")) == ["sub-01_eyes_open"]


def test_many_files_are_shared_between_processes(study, monkeypatch):
    def seen():
        return [(s.record_id, s.values.tolist(), s.unusable) for s in read(study, path="*/*.csv")]

    (study / "sub-01/sub-01_eyes_shut.csv").write_text("")
    alone = seen()
    monkeypatch.setattr("os.sched_getaffinity", lambda _: {0, 1}, raising=False)
    for name in ("_FILES_A_HELPER", "_FILES_A_CALL"):
        monkeypatch.setattr(f"lrdbench.readers.read.{name}", 1)
    assert seen() == alone
    refusal(study, None, "shut.csv: the file is empty", path="*/*.csv", skip_unreadable=False)


@pytest.mark.parametrize(("cores", "helpers"), [(1, 0), (2, 1)])
def test_reading_keeps_to_the_cores_that_it_is_given(study, monkeypatch, cores, helpers):
    started = []
    monkeypatch.setattr("os.sched_getaffinity", lambda _: set(range(8)), raising=False)
    monkeypatch.setattr("lrdbench.readers.read._FILES_A_HELPER", 1)
    monkeypatch.setattr("lrdbench.readers.read.Worker", lambda _: started.append(_) or Mock())
    (study / "m.yaml").write_text(
        "{manifest_id: m, name: m, mode: observational, estimators: [DFA], metrics: [instability],"
        " source: {type: csv_series_index, series: [{path: '*/*.csv'}]}}"
    )
    monkeypatch.chdir(study)
    done = CliRunner().invoke(app, ["run", "m.yaml", "--dry-run", f"--cores={cores}"])
    assert (done.exit_code, len(started)) == (0, helpers)


def test_read_gives_times_and_gaps(tmp_path):
    frame = pd.DataFrame({"a": X, "b": np.where(X > 1, np.nan, X + 5)})
    frame = frame.set_axis(pd.date_range("2024", periods=41).delete(5).as_unit("us"))
    frame[::-1].to_csv(tmp_path / "in.csv")
    with pytest.warns(UserWarning, match="time_gaps|missing_values_dropped"):
        found = lrdbench.read(tmp_path / "in.csv")
        (filled,) = lrdbench.read(tmp_path / "in.csv", value_column="b", transform="diff").values()
    pd.testing.assert_frame_equal(pd.DataFrame(found), frame, check_freq=False)
    np.testing.assert_allclose(filled, frame["b"].dropna().diff()[1:])
    assert found["a"].attrs["sampling_rate"] == 1 / 86400
    timed = lrdbench.read(tmp_path / "in.csv", ignore_time=True, sampling_rate=4)["a"]
    assert timed.index[6] == pd.Timedelta("1.5s")


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"value_colum": "x"}, "did you mean 'value_column'"),
        ({"skip_rows": -1}, "skip_rows"),
        ({"path_pattern": "{subject}{condition}"}, "some text between"),
        ({"transform": [{"name": "window", "params": {"length": 8}}]}, "use it in a manifest"),
    ],
)
def test_read_checks_its_keys(study, keys, message):
    with pytest.raises(lrdbench.InputError, match=message):
        lrdbench.read(study / "*/*.csv", **keys)
