"""The hash of each file of an unfinished run folder, taken at the moment it was written.

The folder's final index takes these hashes, so a file edited during the run cannot pass as ours.
A journal is a hidden folder of JSON lines. Each process has its own file there, because appending
to a shared one is not safe over NFS.
"""

import json
import os
import shutil
import socket
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from lrdbench.core.hashing import sha256

JOURNAL = ".lrdbench-journal"
_REMOVED = "removed"


class Written(NamedTuple):
    name: str
    # Empty for the index, which cannot hold its own hash.
    sha256: str
    # The size and modification time; None where they are not known.
    stamp: list[int] | None = None
    when: int = 0

    def is_intact(self, folder: Path, *, trust_stamp: bool = False) -> bool:
        path = folder / self.name
        if not path.is_file():
            return False
        return (
            not self.sha256
            or (trust_stamp and _stamp(path) == self.stamp)
            or sha256(path) == self.sha256
        )


def begin(folder: Path, known: Iterable[Written] = ()) -> None:
    """From here on, whatever any process writes in the folder with `atomic` is recorded."""
    (folder / JOURNAL).mkdir(parents=True, exist_ok=True)
    _append(folder, known)


def record(content: Path | None, path: Path) -> None:
    """Note that ``content`` is about to become ``path``, if a folder above it has a journal.

    With None for the content, the file is about to be removed.
    """
    for folder in path.parents:
        if (folder / JOURNAL).is_dir():
            name = path.relative_to(folder).as_posix()
            hashed, stamp = (sha256(content), _stamp(content)) if content else (_REMOVED, None)
            _append(folder, [Written(name, hashed, stamp, time.time_ns())])
            return


def read(folder: Path) -> dict[str, Written]:
    """The latest entry for each file."""
    entries = []
    for path in (folder / JOURNAL).glob("*.jsonl"):
        for line in path.read_bytes().splitlines():
            with suppress(ValueError, TypeError):  # a line that a kill cut short
                entries.append(Written(*json.loads(line)))
    latest = {entry.name: entry for entry in sorted(entries, key=lambda entry: entry.when)}
    return {name: entry for name, entry in latest.items() if entry.sha256 != _REMOVED}


def end(folder: Path) -> None:
    shutil.rmtree(folder / JOURNAL, ignore_errors=True)


def _append(folder: Path, entries: Iterable[Written]) -> None:
    with (folder / JOURNAL / f"{socket.gethostname()}-{os.getpid()}.jsonl").open("ab") as stream:
        stream.write("".join(f"\n{json.dumps(entry)}" for entry in entries).encode())


def _stamp(path: Path) -> list[int]:
    status = path.stat()
    return [status.st_size, status.st_mtime_ns]
