"""Errors that are shown to the user as a message, without a traceback."""

import difflib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass


class LrdbenchError(Exception):
    """The base class of lrdbench's errors: something that you can put right.

    Attributes
    ----------
    args
        As for any exception. ``str(error)`` says what is wrong.

    Examples
    --------
    >>> from lrdbench import LrdbenchError, load_run
    >>> try:
    ...     load_run("nowhere")
    ... except LrdbenchError as error:
    ...     print(error)
    nowhere is not a finished run folder: it has no run_summary.json
    """


class InputError(LrdbenchError, ValueError):
    """A bad argument, parameter or data file. It is also a `ValueError`.

    Attributes
    ----------
    args
        As for any exception. ``str(error)`` names the input and what is wrong with it.

    Examples
    --------
    >>> from lrdbench import InputError, simulate
    >>> try:
    ...     simulate("fGn", n=1024, H=1.5)
    ... except InputError as error:
    ...     print(error)
    fGn: H: should be less than 1 (got 1.5)
    """


@dataclass(frozen=True)
class Problem:
    """One thing wrong with a manifest."""

    file: str
    line: int | None
    key: str
    message: str

    def __str__(self) -> str:
        place = f"{self.file}:{self.line}" if self.line else self.file
        return ": ".join(part for part in (place, self.key, self.message) if part)


class ManifestError(InputError):
    """Everything that is wrong with a manifest. Printing it gives a line for each problem.

    Parameters
    ----------
    problems
        What was found.

    Attributes
    ----------
    problems
        A tuple. Each has the manifest's ``file``, the ``line`` (None if unknown), the ``key`` at
        fault and a ``message``.

    Examples
    --------
    >>> from lrdbench import ManifestError, load_manifest
    >>> try:
    ...     load_manifest({"manifest_id": "mine", "name": "Mine", "mode": "ground_truth"})
    ... except ManifestError as error:
    ...     print([problem.key for problem in error.problems])
    ['source', 'estimators', 'metrics']
    """

    def __init__(self, problems: Sequence[Problem]) -> None:
        super().__init__(problems)
        self.problems = tuple(problems)

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


def exception_reason(error: BaseException) -> str:
    """An exception as the reason of a failed fit."""
    return f"exception:{type(error).__name__}:{error}"[:500]


def unknown(what: str, name: object, allowed: Iterable[str]) -> str:
    """Say that a name is unknown, with the nearest spelling and what is allowed."""
    by_folded = {choice.casefold(): choice for choice in allowed}
    nearest = difflib.get_close_matches(str(name).casefold()[:100], by_folded, n=1)
    hint = f"; did you mean {by_folded[nearest[0]]!r}?" if nearest else "."
    return f"unknown {what} {name!r}{hint} Allowed: {', '.join(by_folded.values()) or 'none'}"
