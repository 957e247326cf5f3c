"""Check an existing run folder, and clear our files from it if any is not as we wrote it.

Nothing of the user's is lost. An edited file is moved aside, and so is an added one that could be
taken for ours. Other added files stay, and are never indexed.
"""

import csv
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path, PurePosixPath

from lrdbench.core.phrases import listing
from lrdbench.runs import layout
from lrdbench.runs.contract import index_problems, reserved_names
from lrdbench.store import journal
from lrdbench.store.files import is_partial
from lrdbench.store.journal import Written

SET_ASIDE = ".set-aside"


def repair(folder: Path) -> list[str]:
    """Returns notes for the user. The workflow makes again whatever is removed."""
    indexed = _indexed(folder)
    written = indexed | journal.read(folder)
    differing = [name for name, entry in written.items() if not entry.is_intact(folder)]
    finished = (folder / layout.SUMMARY).is_file()
    if finished and index_problems(folder):
        differing += layout.INDEXES
    # Only the index lists every name that this run will write.
    added = [
        name
        for name in _files_in_our_folders(folder)
        if name not in written and (_could_be_ours(name) or not indexed)
    ]
    if not differing and not added:
        return []
    changed = [name for name in dict.fromkeys((*differing, *added)) if (folder / name).exists()]
    notes = []
    if finished or changed:
        names = sorted({*differing, *added})
        notes.append(f"rebuilding {folder}, which differs in {listing(names, 4)}")
    if changed:
        notes.append(set_aside(folder, changed))
    # Remove the summary first, so that the folder does not look finished if we are killed here.
    journal.begin(folder, indexed.values())
    for name in (layout.SUMMARY, *written):
        with suppress(FileNotFoundError, NotADirectoryError):
            (folder / name).unlink()
    journal.end(folder)
    return notes


@contextmanager
def writing(folder: Path) -> Iterator[None]:
    """Keep a journal, starting from the files that `repair` checked and planning left in place."""
    known = (_indexed(folder) | journal.read(folder)).values()
    journal.end(folder)
    journal.begin(folder, (entry for entry in known if (folder / entry.name).exists()))
    try:
        yield
    finally:
        if (folder / layout.SUMMARY).is_file():
            journal.end(folder)


def _indexed(folder: Path) -> dict[str, Written]:
    for name in (layout.INDEX, layout.csv_twin(layout.ARTEFACTS)):
        with (
            suppress(OSError, ValueError, KeyError, csv.Error),
            (folder / name).open(encoding="utf-8", newline="") as stream,
        ):
            rows = [Written(row["path"] or "", row["hash"]) for row in csv.DictReader(stream)]
            rows = [row for row in rows if row.sha256 or row.name in layout.INDEXES]
            # An index that was tampered with must not lead us to files elsewhere.
            if ours := {row.name: row for row in rows if _is_in_our_folders(row.name)}:
                return ours
    return {}


def _could_be_ours(name: str) -> bool:
    is_series = name.startswith(layout.VALUES) and name.endswith((".npy", ".parquet"))
    return is_series or name.removeprefix(f"{layout.BENCHMARK_RUN}/") in reserved_names()


@cache
def _our_folders() -> set[str]:
    return {name.partition("/")[0] for name in (*reserved_names(), *layout.RENDERED)}


def _is_in_our_folders(name: str) -> bool:
    parts = PurePosixPath(name).parts
    return bool(parts) and parts[0] in _our_folders() and ".." not in parts


def _files_in_our_folders(folder: Path) -> list[str]:
    tops = [folder / top for top in _our_folders()]
    paths = [path for top in tops for path in (top, *top.rglob("*")) if path.is_file()]
    return [path.relative_to(folder).as_posix() for path in paths if not is_partial(path)]


def set_aside(folder: Path, names: list[str]) -> str:
    """Move files out of the run folder, and return a note that says where they are."""
    (folder.parent / SET_ASIDE).mkdir(exist_ok=True)
    home = Path(tempfile.mkdtemp(prefix=f"{folder.name}-", dir=folder.parent / SET_ASIDE))
    for name in names:
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.move(folder / name, home / name)
    return f"the files that were edited or added are kept in {home}"
