"""Have Snakemake build the conda environments of a study's estimators."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from lrdbench.campaign.engine import console
from lrdbench.core import bundle
from lrdbench.core.errors import InputError, LrdbenchError
from lrdbench.estimators.conda.environment import Environment, outer_variables
from lrdbench.estimators.conda.estimator import CondaCommand
from lrdbench.manifest.model import Manifest
from lrdbench.store.files import json_bytes, locked, write_bytes

# What the shell and Snakemake set for any job, and is no part of an environment.
_OF_THE_JOB = ("_", "SHLVL", "PWD", "OLDPWD", "TMPDIR", "TEMPDIR", "TMP", "TEMP")
_LINES_SHOWN = 25


def build_environments(manifest: Manifest, conda_prefix: str | None = None) -> None:
    """``conda_prefix`` is Snakemake's option of that name: the folder that holds environments."""
    for code in dict.fromkeys(each.code for each in manifest.estimators):
        if isinstance(code, CondaCommand):
            environment = code.environment
            if not environment.is_built:
                environment.record.parent.mkdir(parents=True, exist_ok=True)
                with locked(environment.record.with_name("lock"), console.note_waiting):
                    write_bytes(environment.record, json_bytes(_build(environment, conda_prefix)))
            code.require_program()


def _build(environment: Environment, conda_prefix: str | None) -> dict[str, str]:
    # `conda init` defines a shell function, and names the program in CONDA_EXE.
    folders = [*os.get_exec_path(), *map(os.path.dirname, filter(None, [os.getenv("CONDA_EXE")]))]
    outer = outer_variables() | {"PATH": os.pathsep.join(folders)}
    if not shutil.which("conda", path=outer["PATH"]):
        raise InputError(f"{environment.file} needs conda, which is not on the PATH; see Miniforge")
    console.note("note", [f"building the environment {environment.to_build['.yaml']}"])
    with tempfile.TemporaryDirectory() as scratch:
        for suffix, file in environment.to_build.items():
            shutil.copy(file, Path(scratch, f"environment{suffix}"))
        settings = Path(scratch, "config.json")
        settings.write_text(json.dumps({"scratch": scratch}))
        command = [sys.executable, "-m", "snakemake", f"--snakefile={bundle.ENVIRONMENT_WORKFLOW}"]
        command += [f"--configfile={settings}", "--profile=none", "--workflow-profile=none"]
        command += ["--cores=1", "--nolock", "--drop-metadata", "--sdm=conda"]
        command += [f"--conda-prefix={conda_prefix}"] if conda_prefix else []
        done = subprocess.run(command, capture_output=True, text=True, check=False, env=outer)
        if done.returncode:
            lines = done.stderr.rpartition("Building DAG of jobs...")[2].splitlines()
            said = [line for line in lines if line.strip()][-_LINES_SHOWN:]
            raise LrdbenchError("\n".join([f"{environment.file} could not be built:", *said]))
        pairs = os.fsdecode(Path(scratch, "variables").read_bytes()).split("\0")[:-1]
    active = dict(pair.split("=", 1) for pair in pairs)
    own = [entry for entry in active["PATH"].split(os.pathsep) if active["CONDA_PREFIX"] in entry]
    return {
        name: value
        for name, value in (active | {"PATH": os.pathsep.join(own)}).items()
        if value != outer.get(name) and name not in _OF_THE_JOB
    } | {"CONDA_PREFIX": active["CONDA_PREFIX"]}
