"""The bibliography. A component's ``cites`` names entries of ``references.bib``."""

from collections.abc import Iterable
from functools import cache

from lrdbench.core.bundle import PACKAGE

BIBLIOGRAPHY = PACKAGE / "core" / "references.bib"


@cache
def entries() -> dict[str, str]:
    """Key -> the entry as written. The file has a blank line between entries, and none inside."""
    blocks = BIBLIOGRAPHY.read_text(encoding="utf-8").strip().split("\n\n")
    return {block[block.index("{") + 1 : block.index(",")]: block for block in blocks}


def bibtex(keys: Iterable[str]) -> str:
    return "".join(f"{entries()[key]}\n\n" for key in sorted(set(keys)))
