"""How many cores may be busy before the workflow starts, and with it Snakemake's own limit."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_MOST: ContextVar[int | None] = ContextVar("most_cores", default=None)


@contextmanager
def using_cores(most: int | None) -> Iterator[int | None]:
    token = _MOST.set(most)
    try:
        yield most
    finally:
        _MOST.reset(token)


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, _MOST.get() or cores or 1)
