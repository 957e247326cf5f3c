"""Run the product as a user would, in a scratch folder, and count what it did."""

import copy
import os
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import warm_start
import yaml

ROOT = Path(__file__).parent.parent
BIN = Path(sys.executable).parent
SNAKEMAKE = [str(BIN / "snakemake"), "-s", str(ROOT / "Snakefile")]
LRDBENCH = [str(BIN / "lrdbench")]
TIMINGS = ["runtime_seconds", "interval_seconds"]

_BASE = {
    "manifest_id": "study",
    "name": "Study",
    "mode": "ground_truth",
    "source": {
        "type": "generator_grid",
        "generators": [{"family": "fGn", "params": {"H": [0.5, 0.8], "n": 256}, "replicates": 2}],
    },
    "estimators": [{"name": "GPH", "params": {"n_bootstrap": 20}}],
    "metrics": ["bias", "validity_rate"],
    "report": {"figure_set": []},
}


def study(**changes):
    return copy.deepcopy(_BASE | changes)


def grid(replicates=2, family="fGn", **params):
    entry = {"family": family, "params": {"H": [0.5, 0.8], "n": 256} | params}
    return {"type": "generator_grid", "generators": [entry | {"replicates": replicates}]}


def observed(*series, **changes):
    source = {"type": "csv_series_index", "series": list(series)}
    return study(mode="observational", source=source, **{"metrics": ["validity_rate"]} | changes)


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def pairs(self):
        return dict(line.split("=", 1) for line in self.out.splitlines() if "=" in line)

    @property
    def jobs(self):
        """Snakemake's own table of the jobs that it ran."""
        table = (self.out + self.err).partition("Job stats:")[2].partition("total")[0]
        return {rule: int(count) for rule, count in re.findall(r"^(\w+) +(\d+)$", table, re.M)}

    @property
    def fits(self):
        return self.jobs.get("fit", 0)


@dataclass
class Bench:
    folder: Path
    # Whether each command starts a new interpreter, as it does for a user; see `warm_start`.
    cold: bool = False

    @property
    def environment(self):
        """For a shell in which ``lrdbench`` and ``snakemake`` are on the path."""
        folders = BIN if self.cold else warm_start.commands(), BIN, os.environ["PATH"]
        return os.environ | {"PATH": os.pathsep.join(map(str, folders))}

    def write(self, manifest, name="study.yaml"):
        text = manifest if isinstance(manifest, str) else yaml.safe_dump(manifest, sort_keys=False)
        (self.folder / name).write_text(text, encoding="utf-8")
        return name

    def call(self, command, status=0, **options):
        program, *arguments = map(str, command)
        if program in (LRDBENCH[0], SNAKEMAKE[0]) and not (self.cold or options.keys() - {"cwd"}):
            program = warm_start.commands() / Path(program).name
        done = subprocess.run(
            [program, *arguments],
            capture_output=True,
            text=True,
            timeout=1200,  # only to end a hang; a cluster test takes minutes
            check=False,
            **{"cwd": self.folder} | options,
        )
        assert done.returncode == status, done.stdout + done.stderr
        assert "Traceback" not in done.stdout + done.stderr, done.stdout + done.stderr
        return Outcome(done.returncode, done.stdout, done.stderr)

    def snakemake(self, manifest, *flags, status=0):
        return self.call([*SNAKEMAKE, f"--configfile={self.write(manifest)}", *flags], status)

    def lrdbench(self, *arguments, status=0, **options):
        return self.call([*LRDBENCH, *arguments], status, **options)

    def run(self, manifest):
        """Run to the end, and give the run folder."""
        return Path(self.lrdbench("run", self.write(manifest)).pairs["result_store"])

    def latest(self):
        summaries = self.folder.glob("reports/**/run_summary.json")
        return max(summaries, key=lambda path: path.stat().st_mtime_ns).parent.resolve()

    def shards(self):
        return sorted(self.folder.glob("reports/.store/fits/*/*.parquet"))


def numbers(folder):
    """A run's estimates, without the timings that differ from run to run."""
    return pd.read_csv(folder / "raw/estimates.csv", dtype={"record_id": str}).drop(columns=TIMINGS)


def assert_same_numbers(first, second):
    a, b = (numbers(folder).drop(columns="bootstrap_cis_json") for folder in (first, second))
    pd.testing.assert_frame_equal(a, b, rtol=0, atol=1e-12)
