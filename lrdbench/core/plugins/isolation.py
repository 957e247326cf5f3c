"""Call a study's generators, steps and metrics in a process of their own.

A crash or a hang then costs one call, and not the job that made it. Estimators need none of this:
a worker that fits does nothing else.
"""

import atexit
import multiprocessing
import os
from collections.abc import Callable
from contextlib import chdir
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from lrdbench.core.plugins.loading import UserFunction
from lrdbench.core.worker import Worker, time_limit

T = TypeVar("T")


def isolated(code: UserFunction, task: Callable[..., T], *args: Any) -> T:
    """``task(call, *args)``, where ``call`` is the function's `Caller`. Raises `WorkerLost`."""
    if code.in_study and os.name == "posix" and not multiprocessing.current_process().daemon:
        return _process().call(_run, code, code.timeout, Path.cwd(), task, args)
    return _run(code, None, Path.cwd(), task, args)


def end_isolated_process() -> None:
    if _process.cache_info().currsize:
        _process().stop()
        _process.cache_clear()


@cache
def _process() -> Worker:
    # Not forked from this process, in which the user's imports may have started threads.
    worker = Worker("spawn")
    atexit.register(worker.stop)
    return worker


def _run(
    code: UserFunction, timeout: float | None, folder: Path, task: Callable[..., T], args: Any
) -> T:
    def limited(*given: Any, **offered: Any) -> Any:
        with time_limit(timeout):
            return caller(*given, **offered)

    with chdir(folder):
        caller = code.load()
        with caller.session():
            return task(limited if timeout else caller, *args)
