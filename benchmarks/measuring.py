"""The wall time and memory of a command."""

import contextlib
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import psutil

Command = Sequence[object]


@dataclass
class Cost:
    seconds: float
    # The peak of all processes together; a page that several share is counted once.
    peak_mb: float
    shards: int


def measure(folder: Path, *command: object, memory: bool = False) -> Cost:
    """Watching the memory slows the command a little."""
    peak_mb, started = 0.0, time.perf_counter()
    with tempfile.TemporaryFile() as log:
        process = subprocess.Popen(list(map(str, command)), cwd=folder, stdout=log, stderr=log)
        while memory and process.poll() is None:
            peak_mb = max(peak_mb, _megabytes(process.pid))
            time.sleep(0.2)
        if process.wait():
            log.seek(0)
            raise SystemExit(log.read().decode())
    seconds = time.perf_counter() - started
    return Cost(seconds, peak_mb, len(list(folder.rglob("fits/*/*.parquet"))))


def _megabytes(pid: int) -> float:
    with contextlib.suppress(psutil.Error):  # one has just ended
        family = [psutil.Process(pid), *psutil.Process(pid).children(recursive=True)]
        return sum(each.memory_full_info().pss for each in family) / 1e6
    return 0.0


@contextlib.contextmanager
def scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder)


def fresh(*command: object, memory: bool = False) -> Cost:
    """In an empty folder, and so with an empty store."""
    with scratch() as folder:
        return measure(folder, *command, memory=memory)


def race(*commands: Command, rounds: int) -> list[float]:
    """Each command's best time. They take turns, since a machine's speed drifts."""
    times = [[fresh(*command).seconds for command in commands] for _ in range(rounds)]
    return [min(each) for each in zip(*times, strict=True)]
