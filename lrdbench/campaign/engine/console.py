"""What a run prints: key=value results on standard output, all else on standard error."""

import os
import sys
from collections.abc import Iterable, Mapping
from typing import Any, NoReturn, TextIO

from lrdbench.core.errors import InputError, ManifestError


def print_pairs(pairs: Mapping[str, Any], stream: TextIO | None = None) -> None:
    for key, value in pairs.items():
        print(f"{key}={_one_line(value)}", file=stream, flush=True)


def note(key: str, messages: Iterable[Any]) -> None:
    for message in messages:
        print(f"{key}={_one_line(message)}", file=sys.stderr, flush=True)


def note_waiting() -> None:
    note("note", ["another run is using this store; waiting for it to finish"])


def _one_line(value: Any) -> str:
    return " ".join(str(value).splitlines())


def print_error(error: Exception) -> int:
    """Say what went wrong, and give the exit status: 2 for bad input, otherwise 1."""
    if isinstance(error, ManifestError):
        note("manifest_invalid", [error.problems[0].file])
        note("error", error.problems)
    elif isinstance(error, OSError) and error.errno:
        note("error", [f"{error.filename or 'a file'}: {os.strerror(error.errno)}"])
    else:
        note("error", str(error).splitlines())
    return 2 if isinstance(error, InputError) else 1


def stop_now(status: int) -> NoReturn:
    """Exit at once, from any thread.

    That is safe because outputs are written atomically, and workers end with their parent.
    """
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)


class ProgressBar:
    """One bar for a whole run, drawn only on a terminal."""

    def __init__(self, fits: int) -> None:
        from rich.console import Console
        from rich.progress import MofNCompleteColumn, Progress, TimeElapsedColumn

        columns: Any = *Progress.get_default_columns()[:2], MofNCompleteColumn(), "fits"
        self._bar = Progress(*columns, TimeElapsedColumn(), console=Console(stderr=True))
        self._task = self._bar.add_task("starting", total=fits)
        self._bar.start()

    def update(self, stage: str, fits: int = 0) -> None:
        self._bar.update(self._task, description=f"{stage:<14}", advance=fits)

    def resize(self, fits: int, done: int) -> None:
        self._bar.update(self._task, total=fits, completed=done)

    def close(self) -> None:
        self._bar.stop()
