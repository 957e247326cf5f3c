"""Ids, seeds and file names that come from what a thing is, not from where it stands."""

import hashlib
import json
import re
import struct
import unicodedata
from collections.abc import Mapping
from typing import Any


def _canonical(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {str(key): _canonical(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_canonical(item) for item in value]
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return value


def digest(*parts: Any) -> str:
    """Twenty hex digits, blind to key order and to the difference between 1 and 1.0."""
    text = json.dumps(_canonical(parts), sort_keys=True, default=str)
    return hashlib.sha256(text.encode()).hexdigest()[:20]


def derive_seed(*parts: str | int) -> int:
    """A 63-bit seed, which fits a Parquet integer column."""
    hashed = hashlib.sha256("\0".join(map(str, parts)).encode()).digest()
    return int.from_bytes(hashed[:8]) >> 1


def derive_seeds(identity: str, replicates: range, purpose: str) -> list[int]:
    """`derive_seed` for each replicate, with less overhead."""
    start, end, sha256 = f"{identity}\0".encode(), f"\0{purpose}".encode(), hashlib.sha256
    digests = b"".join([sha256(b"%b%d%b" % (start, r, end)).digest() for r in replicates])
    return [first >> 1 for (first,) in struct.iter_unpack(">Q24x", digests)]


def slug(text: str) -> str:
    """Lower-case letters, digits and hyphens only: the one way a name reaches a path."""
    ascii_text = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    return re.sub(r"[^a-z0-9]+", "-", ascii_text.lower())[:48].strip("-") or "unnamed"


def file_stem(name: str) -> str:
    """The name itself where that is harmless; otherwise a slug that no other name shares."""
    if re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_]{0,63}", name):
        return name
    return f"{slug(name)}-{digest(name)[:8]}"
