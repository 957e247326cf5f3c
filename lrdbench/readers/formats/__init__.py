"""A file's bytes as tables, by the format that its name, or else its first bytes, give."""

from collections.abc import Callable
from pathlib import PurePath

from lrdbench.core.errors import InputError
from lrdbench.readers.formats.archives import ARCHIVES, unpack
from lrdbench.readers.formats.arrays import read_matlab, read_npy
from lrdbench.readers.formats.edf import read_edf
from lrdbench.readers.formats.netcdf import read_netcdf
from lrdbench.readers.formats.parquet import read_parquet
from lrdbench.readers.formats.sheets import read_workbook
from lrdbench.readers.formats.text import NOT_READ, read_text
from lrdbench.readers.options import SeriesFile
from lrdbench.readers.table import Table, refuse_totals

Reader = Callable[[bytes, SeriesFile], Table | list[Table]]

# Each reader, with its suffixes and the bytes with which its files begin.
_FORMATS: list[tuple[Reader, tuple[str, ...], tuple[bytes, ...]]] = [
    (read_workbook, (".xlsx", ".xlsm"), ()),
    (read_parquet, (".parquet", ".pq"), (b"PAR1\x15",)),
    (read_npy, (".npy",), (b"\x93NUMPY",)),
    (read_edf, (".edf", ".bdf", ".rec"), (b"\xffBIOSEMI",)),
    (read_netcdf, (".nc", ".nc4", ".cdf"), (b"CDF\x01", b"CDF\x02", b"CDF\x05")),
    (read_matlab, (".mat",), (b"MATLAB 5.0 MAT-file",)),
]
_UNSUPPORTED = {
    *(".xls", ".xlsb", ".ods", ".numbers", ".json", ".xml", ".html", ".pdf", ".docx"),
    *(".npz", ".h5", ".hdf5", ".wav", ".feather", ".pkl", ".pickle", ".fif", ".tar"),
    *(".rds", ".rdata", ".sav", ".dta", ".bz2", ".xz", ".zst", *ARCHIVES),
}


def read_tables(data: bytes, name: str, spec: SeriesFile) -> list[Table]:
    """One table, or one for each length or rate in a format that has several."""
    if PurePath(name).suffix.lower() in ARCHIVES:
        data, name = unpack(data, name)
    found = _reader(data, PurePath(name).suffix.lower())(data, spec)
    if isinstance(found, list):
        return found
    if spec.skip_footer != 0:
        refuse_totals(found, spec)
    return [found]


def _reader(data: bytes, suffix: str) -> Reader:
    if suffix in _UNSUPPORTED:
        raise InputError(f"it is a {suffix} file, and {NOT_READ}")
    # .rec and .cdf are also the suffixes of plain text.
    if suffix in (".rec", ".cdf") and b"\0" not in data[: 2**20]:
        return read_text
    by_name = (reader for reader, suffixes, _ in _FORMATS if suffix in suffixes)
    by_content = (reader for reader, _, starts in _FORMATS if data.startswith(starts))
    return next(by_name, None) or next(by_content, read_text)
