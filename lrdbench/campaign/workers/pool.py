"""Worker processes, fed from Snakemake's job threads.

The work is not done in the threads themselves, because there a segfault would end the whole run and
a hung function could not be stopped.
"""

import queue
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

from lrdbench.campaign.workers.forkserver import start_forkserver
from lrdbench.core.worker import Worker

T = TypeVar("T")


class Workers:
    """As many workers as there are jobs at once, started when they are first needed."""

    def __init__(self) -> None:
        self._idle: queue.LifoQueue[Worker] = queue.LifoQueue()
        start_forkserver()
        # Only this one imports the plotting libraries.
        self.for_report = Worker()
        self._all = [self.for_report]

    @contextmanager
    def borrow(self) -> Iterator[Worker]:
        try:
            worker = self._idle.get_nowait()
        except queue.Empty:
            worker = Worker()
            self._all.append(worker)
        try:
            yield worker
        finally:
            self._idle.put(worker)

    def call(self, function: Callable[..., T], *args: Any) -> T:
        with self.borrow() as worker:
            return worker.call(function, *args)

    @contextmanager
    def fresh(self) -> Iterator[Worker]:
        """A worker that has run nothing. It then ends, so that all its memory is freed."""
        worker = Worker()
        self._all.append(worker)
        try:
            yield worker
        finally:
            worker.stop()

    def call_once(self, function: Callable[..., T], *args: Any) -> T:
        with self.fresh() as worker:
            return worker.call(function, *args)

    def stop_idle(self) -> None:
        with suppress(queue.Empty):
            while True:
                self._idle.get_nowait().stop()

    def close(self) -> None:
        for worker in self._all:
            worker.stop()
