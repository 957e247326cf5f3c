"""The run that ``report.benchmark_run`` names. The parts that the report shows are copied."""

import os
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from lrdbench.core.results import GLOBAL, MetricBundle, Run
from lrdbench.manifest.outline import Outline
from lrdbench.runs import layout
from lrdbench.runs.folder import load_run, read_table, write_table
from lrdbench.runs.outline import read_outline, write_outline
from lrdbench.store.files import write_bytes

_LOCATION = "location.txt"


@dataclass(frozen=True)
class BenchmarkRun:
    outline: Outline
    # Only its leaderboards and its balanced-global rows are filled in.
    run: Run
    # The path of its report, from this run's; empty if that is not there.
    link: str = ""


def keep_benchmark_run(folder: Path, other: Path) -> None:
    """``other`` is a run folder, or the part of one that another folder has kept."""
    kept = folder / layout.BENCHMARK_RUN
    if not (other / _LOCATION).is_file():
        load_run(other)  # called for its clear error, if the folder is unfinished or damaged
    aggregate = read_table(other / layout.AGGREGATE)
    write_outline(kept, read_outline(other))
    write_table(kept / layout.AGGREGATE, aggregate[aggregate["stratum"] == GLOBAL])
    write_table(kept / layout.RANKS, read_table(other / layout.RANKS))
    write_bytes(kept / _LOCATION, os.fsencode(os.path.relpath(other, folder)))


def read_benchmark_run(folder: Path, named: str) -> BenchmarkRun | None:
    kept = folder / layout.BENCHMARK_RUN
    if kept.is_dir():
        other = folder / os.fsdecode((kept / _LOCATION).read_bytes())
    else:  # release 0.1.0 kept nothing, but its two runs usually lie side by side
        kept = other = folder.parent / Path(named).name
        if not (other / layout.SUMMARY).is_file():
            return None
    none = pd.DataFrame()
    run = Run(
        **dict.fromkeys(("strata", "records", "truths", "estimates"), none),
        run_id=other.name,
        path=other,
        metrics=MetricBundle(none, read_table(kept / layout.AGGREGATE), none),
        leaderboards=read_table(kept / layout.RANKS),
    )
    page = other / layout.REPORT
    link = os.path.relpath(page, (folder / layout.REPORT).parent) if page.is_file() else ""
    return BenchmarkRun(read_outline(kept), run, link)
