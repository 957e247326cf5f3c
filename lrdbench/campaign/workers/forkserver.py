"""The process that workers are forked from. This imports little, so that it can start first."""

import atexit
import gc
import multiprocessing.forkserver
import os
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from importlib.machinery import ModuleSpec

from lrdbench.campaign.workers.host import make_room_for_sockets

# Snakemake gives a job one core, so the libraries inside it get one thread.
_THREAD_VARIABLES = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "NUMBA_NUM_THREADS",
)
# With one of these options, a command may well run no job on this machine.
_NOT_A_LOCAL_RUN = {"-n", "--dry-run", "--dryrun", "--help", "--profile", "--executor"}


def collect_garbage_rarely() -> None:
    """Python's default spends a quarter of the time of imports on objects that stay for good."""
    gc.set_threshold(50_000)


def start_ahead(arguments: Sequence[str]) -> None:
    """Load the workers' libraries on another core, while this process loads its own."""
    options = {argument.partition("=")[0] for argument in arguments}
    if os.name == "posix" and not options & _NOT_A_LOCAL_RUN:
        start_forkserver()


@cache
def start_forkserver() -> None:
    os.environ.update(dict.fromkeys(_THREAD_VARIABLES, "1"), PYTHONSAFEPATH="1")
    # Arrow's own allocator keeps what it frees from NumPy, which adds a half to a worker's memory.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    # A new process imports its parent's main script, which here would import all of Snakemake.
    # Multiprocessing skips that when the script's spec is named "__main__".
    sys.modules["__main__"].__spec__ = ModuleSpec("__main__", None)
    multiprocessing.set_forkserver_preload(["lrdbench.campaign.engine.preload"])
    make_room_for_sockets()
    multiprocessing.forkserver.ensure_running()
    atexit.register(_stop_if_unused)


def _stop_if_unused() -> None:
    """Kill the fork server at exit, or it would keep our output open until it has loaded."""
    pid = getattr(multiprocessing.forkserver._forkserver, "_forkserver_pid", None)
    if pid and not multiprocessing.active_children():
        with suppress(OSError):
            os.kill(pid, signal.SIGKILL)
