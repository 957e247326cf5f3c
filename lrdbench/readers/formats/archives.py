"""A data file that comes compressed: gzip, or a zip of one file."""

import gzip
import io
import zipfile
from pathlib import PurePath
from typing import IO

from lrdbench.core.errors import InputError
from lrdbench.readers.formats.library import failing_as
from lrdbench.readers.table import check_unpacked

ARCHIVES = (".gz", ".zip")
_BLOCK_BYTES = 2**22


def unpack(data: bytes, name: str) -> tuple[bytes, str]:
    """The bytes and the name of the file inside."""
    if name.lower().endswith(".gz"):
        with failing_as("gzip file"):
            return _bounded(gzip.GzipFile(fileobj=io.BytesIO(data)), len(data)), PurePath(name).stem
    with failing_as("zip file"):
        archive = zipfile.ZipFile(io.BytesIO(data))
        members = [m for m in archive.infolist() if not m.is_dir() and "__MACOSX" not in m.filename]
        if len(members) != 1:
            raise InputError(f"the zip holds {len(members):,} files; unpack it, and name one")
        # zipfile bounds what a read unpacks for these two methods only.
        if members[0].compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise InputError("the zip is not compressed by the usual method, deflate; unpack it")
        return _bounded(archive.open(members[0]), len(data)), members[0].filename


def _bounded(stream: IO[bytes] | gzip.GzipFile, packed: int) -> bytes:
    unpacked = io.BytesIO()
    while block := stream.read(_BLOCK_BYTES):
        check_unpacked(unpacked.tell() + len(block), packed)
        unpacked.write(block)
    return unpacked.getvalue()
