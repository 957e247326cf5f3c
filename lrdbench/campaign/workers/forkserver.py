"""The process that workers are forked from. This imports little, so that it can start first."""

import gc
import multiprocessing.forkserver
import os
from collections.abc import Sequence
from functools import cache

from lrdbench.campaign.workers.host import make_room_for_sockets
from lrdbench.core.worker import starting_processes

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
    multiprocessing.set_forkserver_preload(["lrdbench.campaign.engine.preload"])
    make_room_for_sockets()
    with starting_processes():
        multiprocessing.forkserver.ensure_running()
