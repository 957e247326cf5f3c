"""Hashes of what files contain."""

import hashlib
import os
from functools import cache
from pathlib import Path

from lrdbench.core.bundle import PACKAGE


def sha256(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


@cache
def package_hash() -> str:
    """A hash of lrdbench itself: its source, and data files such as the shipped weights."""
    hashed = hashlib.sha256()
    for folder, inner, files in os.walk(PACKAGE):
        inner[:] = sorted(set(inner) - {"__pycache__", "_bundle"})
        for name in sorted(files):
            hashed.update(name.encode() + Path(folder, name).read_bytes())
    return hashed.hexdigest()
