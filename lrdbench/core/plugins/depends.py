"""The files behind a ``depends`` list, and which of them may be copied into a run folder."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from lrdbench.core.errors import InputError

# What tools keep in a project's folder, and what changes while a study runs there.
_NOT_AN_INPUT = re.compile(
    r"\..*|__pycache__|node_modules|.*\.egg-info|.*~|.*\.log|nohup\.out|slurm-.*\.out"
)
_RUN_FOLDER = re.compile(r"[a-z0-9-]+-[0-9a-f]{10}(-\d+)?")
# A folder with one of these is a virtual environment, a conda environment or a store.
_MARKERS = ("pyvenv.cfg", "conda-meta", "lrdbench-store.json")
_PRIVATE = re.compile(
    r"\.(git|hg|svn|ssh|gnupg|aws|azure|kube|docker|netrc|pypirc|npmrc|pgpass|renviron)"
    r"|\.git-credentials|\.env(rc|\..*)?|id_(rsa|dsa|ecdsa|ed25519)|.*\.(env|pem|key|p12|pfx)"
    r"|(.*[._-])?(secrets?|credentials?|passwords?|token)(\..*)?",
    re.IGNORECASE,
)


def files_under(paths: Iterable[Path], base_dir: Path) -> dict[str, Path]:
    """Each file, under a name that says where it lies and stays the same if the project moves."""
    found = {}
    for index, path in enumerate(paths):
        if not path.exists():
            raise InputError(f"depends names {path}, which does not exist")
        inside = path.is_relative_to(base_dir)
        start, prefix = (base_dir, "") if inside else (path.parent, f"{index}:")
        for file in _walk(path, set()) if path.is_dir() else [path]:
            if not os.access(file, os.R_OK):
                raise InputError(f"{file} cannot be read: permission denied")
            found[prefix + file.relative_to(start).as_posix()] = file
    return found


def _walk(folder: Path, above: set[Path]) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        if _NOT_AN_INPUT.fullmatch(path.name):
            continue
        if path.is_file():
            yield path
        elif path.is_dir() and (real := path.resolve()) not in above and not _is_generated(real):
            yield from _walk(path, above | {folder.resolve()})


def _is_generated(folder: Path) -> bool:
    return bool(_RUN_FOLDER.fullmatch(folder.name)) or is_marked(folder)


def is_marked(folder: Path) -> bool:
    """Whether it is an environment or a store."""
    return any((folder / marker).exists() for marker in _MARKERS)


def is_private(file: Path, base_dir: Path) -> bool:
    """Whether its name, or that of what it links to, suggests a secret or a version history."""
    names = {*file.parts, *file.resolve().parts} - {*base_dir.parts, *base_dir.resolve().parts}
    return any(map(_PRIVATE.fullmatch, {file.name, *names}))
