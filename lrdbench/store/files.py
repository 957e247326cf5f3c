"""Files that appear whole or not at all, and the lock on a store."""

import json
import re
import shutil
import sys
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from lrdbench.core.errors import LrdbenchError
from lrdbench.store import journal

PARTIAL = ".partial"


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """A temporary path to write to, which is renamed to ``path`` unless the block raises."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid.uuid4().hex}{PARTIAL}")
    try:
        yield partial
        journal.record(partial, path)
        partial.replace(path)
    except OSError as error:
        if error.filename in (None, str(partial)):
            error.filename = str(path)
        raise
    finally:
        partial.unlink(missing_ok=True)


def is_partial(path: Path) -> bool:
    """Whether this is a temporary file of `atomic`, which a kill may leave behind."""
    return bool(re.fullmatch(rf"\.[0-9a-f]{{32}}\{PARTIAL}", path.name))


def write_bytes(path: Path, content: bytes) -> None:
    with atomic(path) as partial:
        partial.write_bytes(content)


def link_or_copy(source: Path, path: Path) -> None:
    with atomic(path) as partial:
        try:
            partial.hardlink_to(source)
        except OSError:  # another file system, or one without links
            shutil.copyfile(source, partial)


def remove(path: Path) -> None:
    """Delete a file that `atomic` wrote, so that its absence is not taken for damage."""
    journal.record(None, path)
    path.unlink(missing_ok=True)


def json_bytes(value: Any) -> bytes:
    return json.dumps(value, indent=2, ensure_ascii=False, default=str).encode() + b"\n"


def require_file_locks() -> None:
    try:
        import fcntl  # noqa: F401
    except ImportError:
        raise LrdbenchError(
            "campaigns (run, analyse, score, clean and BenchmarkRunner.run) need Linux or macOS; "
            "on Windows, install lrdbench inside WSL. estimate, simulate and diagnose need neither"
        ) from None


@contextmanager
def locked(path: Path, on_wait: Callable[[], None]) -> Iterator[None]:
    """Hold a lock. The OS releases it if the process dies, so a killed run leaves no stale lock."""
    require_file_locks()
    import fcntl

    with path.open("a") as stream:
        try:
            fcntl.flock(stream, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            on_wait()
            fcntl.flock(stream, fcntl.LOCK_EX)
        except OSError as error:
            # Go on unlocked: Lustre is often mounted without locks, and a cluster may have no other
            # shared file system.
            print(
                f"warning=the file system of {path.parent} has no locks (flock: {error.strerror}); "
                "going on without one, so start no other run or clean on this store meanwhile",
                file=sys.stderr,
                flush=True,
            )
        yield
