"""A file's bytes as lines or as tables, by the format that its name or its first bytes give."""

import gzip
import io
import zipfile
from collections.abc import Callable
from pathlib import PurePath

from lrdbench.core.errors import InputError, unknown
from lrdbench.readers.formats.arrays import read_matlab, read_npy
from lrdbench.readers.formats.edf import read_edf
from lrdbench.readers.formats.library import failing_as
from lrdbench.readers.formats.lines import NOT_READ, Lines, text_lines
from lrdbench.readers.formats.netcdf import read_netcdf
from lrdbench.readers.formats.parquet import read_parquet
from lrdbench.readers.formats.sheets import sheet_lines
from lrdbench.readers.options import SeriesFile
from lrdbench.readers.table import Table, check_unpacked, unpacked_limit

Reader = Callable[[bytes, SeriesFile], Lines | list[Table]]

# Each reader, with its suffixes and the bytes with which its files begin.
_FORMATS: list[tuple[Reader, tuple[str, ...], tuple[bytes, ...]]] = [
    (sheet_lines, (".xlsx", ".xlsm"), ()),
    (read_parquet, (".parquet", ".pq"), (b"PAR1\x15",)),
    (read_npy, (".npy",), (b"\x93NUMPY",)),
    (read_edf, (".edf", ".bdf", ".rec"), (b"\xffBIOSEMI",)),
    (read_netcdf, (".nc", ".nc4", ".cdf"), (b"CDF\x01", b"CDF\x02", b"CDF\x05")),
    (read_matlab, (".mat",), (b"MATLAB 5.0 MAT-file",)),
]
# These may be text, in which numbers would be found. Other binary files fail as text.
_UNSUPPORTED = (".xls", ".json", ".xml", ".html", ".pdf", ".pkl", ".pickle")


def open_format(data: bytes, name: str, spec: SeriesFile) -> Lines | list[Table]:
    """A format with typed columns gives a table for each length or rate."""
    path = PurePath(name)
    if path.suffix.lower() in (".gz", ".zip"):
        data, path = _unpacked(data, path, spec.member)
    suffix = path.suffix.lower()
    if suffix in _UNSUPPORTED:
        raise InputError(f"it is a {suffix} file, and {NOT_READ}")
    # .rec and .cdf are also the suffixes of plain text.
    if suffix in (".rec", ".cdf") and b"\0" not in data[: 2**20]:
        return text_lines(data, spec)
    by_name = (reader for reader, suffixes, _ in _FORMATS if suffix in suffixes)
    by_content = (reader for reader, _, starts in _FORMATS if data.startswith(starts))
    return (next(by_name, None) or next(by_content, text_lines))(data, spec)


def _unpacked(data: bytes, path: PurePath, member: str | None) -> tuple[bytes, PurePath]:
    with failing_as(f"{path.suffix} file"):
        if path.suffix.lower() == ".gz":
            member, stream = path.stem, gzip.open(io.BytesIO(data))  # noqa: SIM115 - in memory
        else:
            archive = zipfile.ZipFile(io.BytesIO(data))
            names = [n for n in archive.namelist() if not n.endswith("/") and "__MACOSX" not in n]
            if member is None and len(names) != 1:
                raise InputError(
                    f"the zip holds {len(names):,} files; set member to one of {names[:20]}"
                )
            if (member := member or names[0]) not in names:
                raise InputError(unknown("member", member, names)[:600])
            # zipfile bounds what a read unpacks for these two methods only.
            if archive.getinfo(member).compress_type not in (0, zipfile.ZIP_DEFLATED):
                raise InputError("the zip is not compressed by the usual method; unpack it")
            stream = archive.open(member)  # type: ignore[assignment]
        inner = stream.read(unpacked_limit(len(data)) + 1)
    check_unpacked(len(inner), len(data))
    return inner, PurePath(member)
