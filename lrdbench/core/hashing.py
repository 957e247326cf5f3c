"""Hashes of what files contain."""

import hashlib
import os
from functools import cache
from importlib import metadata
from pathlib import Path

from lrdbench.core.bundle import PACKAGE

_LIBRARIES = ("numpy", "scipy", "numba", "pandas", "PyWavelets")


def sha256(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


@cache
def package_hash() -> str:
    """A hash of all that computes for us: our source, our data files, and the libraries' versions.

    Every store key includes it, so an upgrade refits.
    """
    hashed = hashlib.sha256(repr([metadata.version(name) for name in _LIBRARIES]).encode())
    for folder, inner, files in os.walk(PACKAGE):
        inner[:] = sorted(set(inner) - {"__pycache__", "_bundle"})
        for name in sorted(name for name in files if not name.startswith(".")):
            hashed.update(name.encode() + Path(folder, name).read_bytes())
    return hashed.hexdigest()
