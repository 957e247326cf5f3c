"""`lrdbench analyse`. The tutorial's commands, `--benchmark` among them, run in test_docs.py."""

import json

import numpy as np
import pandas as pd
import pytest
from report.report_aids import words

import lrdbench

RIVER = lrdbench.simulate("fGn", n=2048, H=0.8, seed=1).round(4)


def test_an_untidy_file_gives_the_librarys_verdict_and_one_bad_column_stops_nothing(bench):
    rows = [
        f"{day};{value};{'broken' if day == 9 else day % 7 + value}"
        for day, value in enumerate(RIVER)
    ]
    text = "\r\n".join(["Gauge export", "", "Time;River level;Other", *reversed(rows)])
    bench.write("\ufeff" + text.replace(".", ","), "gauge.csv")
    done = bench.lrdbench("analyze", "gauge.csv", "--json", "--out", "results")
    river, other = json.loads(done.out)
    expected = lrdbench.diagnose(RIVER)
    for key in ("n", "verdict", "H", "ci_low", "ci_high"):
        assert river[key] == pytest.approx(expected[key])
    assert any("newest_first" in warning for warning in river["warnings"])
    assert other["verdict"] == "inconclusive"
    assert any("'broken'" in warning for warning in other["warnings"])
    assert bench.folder / "results" in next(bench.folder.rglob("tables/diagnosis.csv")).parents


def test_labels_reach_the_estimates_and_an_unreadable_file_stops_nothing(bench):
    for name, values in {"01_rest": RIVER[:1024], "02_rest": RIVER[1024:]}.items():
        bench.write("\n".join(map(str, values)), f"{name}.txt")
    (bench.folder / "03_rest.txt").write_bytes(RIVER.tobytes())
    bench.write("participant_id,name,group\n01,Ann Ex,control\n02,Bo Ex,patient\n", "who.csv")
    files = [f"0{subject}_rest.txt" for subject in (1, 2, 3)]
    flags = ["--path-pattern={subject}_{condition}", "--participants=who.csv", "--json"]
    flags += ["--labels=group"]
    *good, bad = json.loads(bench.lrdbench("analyse", *files, *flags).out)
    assert [row["n"] for row in good] == [1024, 1024]
    assert any(
        "03_rest.txt: line 1 is not utf-8-sig text" in warning for warning in bad["warnings"]
    )
    exported = next(bench.folder.glob("reports/*/raw/estimates.csv"))
    run = lrdbench.load_run(exported.parents[1])
    shared = [*exported.parents[1].rglob("*.csv"), *exported.parents[1].rglob("*.html")]
    assert not [
        f for f in shared if "Ann Ex" in f.read_text() or str(bench.folder) in f.read_text()
    ]
    for table in (pd.read_csv(exported, dtype=str), run.strata, run.fits):
        labels = table.filter(regex="subject|condition|group$").dropna().drop_duplicates()
        assert labels.to_numpy().tolist() == [["01", "rest", "control"], ["02", "rest", "patient"]]


def test_a_dated_series_with_gaps_is_told_in_its_own_units(bench):
    days = pd.date_range("1950-01-01", periods=2048, freq="7D", name="date")
    warming = pd.Series(RIVER + 0.1 * np.arange(2048) / 52.18, days, name="heat")
    warming.iloc[500:600] = np.nan
    bench.write(warming.to_csv(), "heat.csv")
    done = bench.lrdbench(
        "analyse", "heat.csv", "--min-scale", "28d", "--transform", "exp:scale=0.01"
    )
    expected = lrdbench.diagnose(np.exp(0.01 * warming), min_scale=4)
    assert f"d = {expected.d:.2f} (95% interval" in done.out
    assert "for periods from 28 days to 39.3 years" in done.out and ", after exp" in done.out
    # 0.1 a year, times 0.01.
    assert float(done.out.partition("Trend: ")[2].partition(" per decade")[0]) == pytest.approx(
        0.01, 0.2
    )
    page = next(bench.folder.rglob("report.html")).read_bytes()
    summary = words(page, "summary")
    parts = [
        "long memory (probability",
        done.out.splitlines()[3].strip(),
        "The series",
        " 1960 ",
        "Its spectrum",
        "Its memory at each period",
        "What d and H mean",
    ]
    parts += ["per decade", "For a methods section", "100 of 2,048 points"]
    places = [summary.index(part) for part in parts]
    assert places == sorted(places)
    assert "ARFIMA" not in summary and "deviance" not in summary and "_" not in summary
    assert "From 1950-01-01" in words(page, "series") and "Validity" not in words(page, "other")


@pytest.mark.parametrize(
    ("text", "flags", "cause"),
    [
        ("time,x\n1,0.5\n3,0.1\n2,0.7\n", ["--column=x"], "line 4"),
        ("time,level\n1,0.5\n2,0.1\n", ["--column=levle"], "did you mean 'level'"),
        ("x\n1.5\n-2.5\n", ["--transform=log"], "line 3"),
        ("9,5057\n4,1234\n7,3000\n", [], "decimal"),
        ("a,b\n0.5,3.1\n0.2,1.4\n0.9,2.2\n", ["--benchmark"], "choose a file and a --column"),
        ("x\n1.5\n-2.5\n", ["--min-scale=2s"], "sampling_rate"),
    ],
)
def test_a_refusal_names_its_cause_and_writes_nothing(bench, text, flags, cause):
    done = bench.lrdbench("analyse", bench.write(text, "data.csv"), *flags, status=2)
    assert cause in done.err
    assert not (bench.folder / "reports").exists()
