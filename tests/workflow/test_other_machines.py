"""Machines unlike ours: shared file systems, mixed CPUs, site settings and Windows."""

import errno
import fcntl
import os
import re
import subprocess
import sys
from importlib.util import module_from_spec, spec_from_file_location

import pytest
from campaigns import ROOT, SNAKEMAKE, study

from lrdbench import InputError
from lrdbench.campaign import preflight
from lrdbench.campaign.engine import profiles
from lrdbench.store.files import locked

KERNEL = "from lrdbench.numerics.compiled import compiled\n@compiled\ndef twice(x): return 2 * x\n"
# Modules of the standard library that Windows lacks. Those that others load only on POSIX, such as
# _posixsubprocess, cannot be blocked here.
AS_ON_WINDOWS = """
import sys
sys.modules.update(dict.fromkeys("fcntl grp pty pwd resource syslog termios tty".split()))
"""


def fresh_kernel(folder):
    """As a new process would have it: nothing compiled, and only the disk to go by."""
    path = folder / "kernel.py"
    if not path.exists():
        path.write_text(KERNEL)
    module = module_from_spec(spec := spec_from_file_location("kernel", path))
    sys.modules["kernel"] = module
    spec.loader.exec_module(module)
    return module.twice


def test_a_cached_kernel_is_loaded_only_for_its_own_cpu_and_types(tmp_path, monkeypatch):
    from numba.core.codegen import CPUCodegen

    def cached():
        return set(tmp_path.glob("__pycache__/*.nb?"))

    def compiled_anew(argument):
        kernel = fresh_kernel(tmp_path)
        assert kernel(argument) == 2 * argument
        return bool(kernel.dispatcher.stats.cache_misses)

    assert compiled_anew(1) and not compiled_anew(1)
    (first,) = cached()
    first.unlink()  # so each finds the folder empty, as writers that race do
    assert compiled_anew(0.5)
    (second,) = cached()
    second.unlink()
    with monkeypatch.context() as patch:
        patch.setattr(CPUCodegen, "magic_tuple", lambda self: ("another", "cpu", ""))
        assert compiled_anew(1)
    (third,) = cached()
    assert len({first, second, third}) == 3 and compiled_anew(1)
    first.write_bytes(first.read_bytes()[:100])
    assert compiled_anew(1) and not compiled_anew(1)
    (tmp_path / "kernel.py").write_text(KERNEL + "# edited\n")
    assert compiled_anew(1)


def test_without_flock_work_goes_on_and_the_cause_is_named(tmp_path, monkeypatch, capsys):
    def refuse(*_):
        raise OSError(errno.ENOSYS, os.strerror(errno.ENOSYS))

    monkeypatch.setattr(fcntl, "flock", refuse)
    with locked(tmp_path / "lock", on_wait=None):
        assert f"the file system of {tmp_path} has no locks" in capsys.readouterr().err
    assert fresh_kernel(tmp_path)(2) == 4


def test_the_library_works_without_posix_modules_and_campaigns_say_why_not(bench):
    library = """
import lrdbench
x = lrdbench.simulate("fGn", n=2048, H=0.8, seed=1)
print(round(lrdbench.estimate(x, "WhittleFGN").point, 1), lrdbench.diagnose(x).verdict)
print(len(lrdbench.estimate_batch([x, x], "DFA")))
[getattr(lrdbench, name) for name in lrdbench.__all__]
"""
    out = bench.call([sys.executable, "-c", AS_ON_WINDOWS + library]).out
    assert out.split() == ["0.8", "long_memory", "2"]
    command = AS_ON_WINDOWS + "from lrdbench.cli.main import main; main()"
    done = bench.call([sys.executable, "-c", command, "run", "smoke_ground_truth"], status=1)
    assert "need Linux or macOS" in done.err and not list(bench.folder.iterdir())


def test_a_long_tmpdir_and_a_site_profile_leave_a_local_run_as_it_is(bench):
    (long := bench.folder / ("x" * 120)).mkdir()
    (site := bench.folder / "site").mkdir()
    (site / "config.yaml").write_text("executor: cluster-generic\njobs: 1\n")
    environment = os.environ | {"TMPDIR": str(long), "SNAKEMAKE_PROFILE": str(site)}
    done = bench.lrdbench("run", bench.write(study()), env=environment)
    assert "run_id" in done.pairs and "without $SNAKEMAKE_PROFILE" in done.err


def test_plain_snakemake_announces_a_site_profile(monkeypatch, capsys):
    monkeypatch.setenv("SNAKEMAKE_PROFILE", "site")
    profiles.check_profiles(["--profile", "none"])
    assert not capsys.readouterr().err
    profiles.check_profiles([])
    assert "$SNAKEMAKE_PROFILE (site) also applies" in capsys.readouterr().err


def test_a_profile_that_cannot_be_found_stops_the_run(bench):
    done = bench.lrdbench("run", bench.write(study()), "--profile=slrum", status=2)
    assert "did you mean 'slurm'" in done.err
    done = bench.snakemake(study(), "--workflow-profile=profiles/slrum", "--cores=1", status=2)
    assert "unknown profile 'profiles/slrum'" in done.err
    assert not (bench.folder / "reports").exists()
    with pytest.raises(InputError, match=r"holds no config\.yaml"):
        profiles.find_profile(str(bench.folder / ".snakemake"))


def pretend(folder, monkeypatch, **scripts):
    for name, script in scripts.items():
        (folder / name).write_text(f"#!/bin/sh\n{script}\n")
        (folder / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")


@pytest.mark.parametrize(
    ("accounting", "age", "expected"),
    [
        ("accounting_storage/slurmdbd", 300, "sacct"),
        ("accounting_storage/slurmdbd", 20, "sacct"),
        ("accounting_storage/none", 300, "squeue"),
        ("(null)", 300, "squeue"),
        ("accounting_storage/none", 20, None),
    ],
)
def test_slurm_is_asked_in_a_way_that_cannot_lose_a_job(
    tmp_path, monkeypatch, capsys, accounting, age, expected
):
    config = f"AccountingStorageType   = {accounting}\nMinJobAge               = {age} sec"
    pretend(tmp_path, monkeypatch, scontrol=f"echo '{config}'")
    ask = preflight.slurm_status_command.__wrapped__
    if expected:
        assert ask() == expected
    else:
        with pytest.raises(SystemExit):
            ask()
        assert "use the cluster-generic profile" in capsys.readouterr().err


PURGED = "echo 'slurm_load_jobs error: Invalid job id specified' >&2; exit 1"


@pytest.mark.parametrize(
    ("squeue", "sacct", "status"),
    [
        ("echo PENDING", "exit 1", "running"),
        ("echo 'Socket timed out' >&2; exit 1", "exit 1", "running"),
        ("echo OUT_OF_MEMORY", "exit 1", "failed"),
        (PURGED, "echo CANCELLED by 0", "failed"),
        (PURGED, "echo COMPLETED", "success"),
        (PURGED, "echo 'accounting storage is disabled' >&2; exit 1", "success"),
    ],
)
def test_the_generic_status_script(tmp_path, monkeypatch, squeue, sacct, status):
    pretend(tmp_path, monkeypatch, squeue=squeue, sacct=sacct)
    command = [ROOT / "profiles/cluster-generic/status.sh", "12;cluster"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert done.stdout == f"{status}\n" and (status != "failed" or "job-12.log" in done.stderr)


def test_the_only_lint_is_the_one_that_the_manual_explains(bench):
    done = bench.call([*SNAKEMAKE, f"--configfile={bench.write(study())}", "--lint"], status=1)
    assert set(re.findall(r"^ +\* (.*):$", done.out + done.err, re.M)) == {
        "No log directive defined"
    }
