"""The files that an entry's ``path`` stands for, and a distinct name for each."""

import difflib
import glob
import os
from pathlib import Path

from lrdbench.core.errors import InputError
from lrdbench.core.limits import MAX_DATA_FILE_BYTES
from lrdbench.readers.options import SeriesFile


def find_files(spec: SeriesFile, base_dir: Path) -> dict[str, Path]:
    """Record id -> file, sorted by path. A file's own name wins over its reading as a glob."""
    written = expanded(spec.path)
    literal = base_dir / written
    if literal.is_file():
        return {spec.record_id or stem_of(literal): literal}
    if literal.is_dir():
        raise InputError(f"this is a folder; for its files write {Path(spec.path, '*.csv')}")
    matches = glob.glob(written, root_dir=base_dir, recursive=True)  # noqa: PTH207 - may be absolute
    files = sorted({base_dir / match for match in matches})
    # Excel keeps a ~$ file beside each workbook that is open.
    files = [file for file in files if file.is_file() and not file.name.startswith("~$")]
    if spec.participants:
        table = (base_dir / expanded(spec.participants)).resolve()
        files = [file for file in files if file.resolve() != table]
    if not files:
        raise InputError(_not_found(literal, is_glob=any(mark in written for mark in "*?[")))
    prefix = f"{spec.record_id}_" if spec.record_id else ""
    return {prefix + name: file for name, file in zip(_distinct_names(files), files, strict=True)}


def expanded(path: str) -> str:
    if "\0" in path:
        raise InputError("a path cannot hold a null character")
    return os.path.expanduser(path)  # noqa: PTH111 - Path's raises on a name such as ~a.csv


def shown_path(file: Path, base_dir: Path) -> str:
    """For results, which are shared: nothing is told of the folders outside the manifest's."""
    depth = len(base_dir.parts)
    is_inside = file.parts[:depth] == base_dir.parts and ".." not in file.parts[depth:]
    return "/".join(file.parts[depth:]) if is_inside and depth else file.name or str(file)


def is_glob(spec: SeriesFile, base_dir: Path) -> bool:
    return not os.path.isfile(base_dir / expanded(spec.path))  # noqa: PTH113 - Path's may raise


def stem_of(file: Path) -> str:
    """The name without its suffix, or without both in `a.csv.gz`."""
    return Path(file.stem).stem if file.suffix.lower() in (".gz", ".zip") else file.stem


def read_bytes(file: Path) -> bytes:
    size = file.stat().st_size
    if size > MAX_DATA_FILE_BYTES:
        raise InputError(f"the file has {size:,} bytes; the limit is {MAX_DATA_FILE_BYTES:,}")
    return file.read_bytes()


def _distinct_names(files: list[Path]) -> list[str]:
    """Stems; or as much more of each path as it takes to tell them apart."""
    stems = [stem_of(file) for file in files]
    if len(set(stems)) == len(files):
        return stems
    root = os.path.commonpath(files)
    inside = [file.relative_to(root) for file in files]
    joined = ["_".join((*path.parent.parts, stem_of(path))) for path in inside]
    return joined if len(set(joined)) == len(files) else [path.as_posix() for path in inside]


def _not_found(path: Path, is_glob: bool) -> str:
    if is_glob:
        return "no file matches this pattern"
    while not path.parent.is_dir() and path.parent != path:
        path = path.parent
    beside = {entry.name.casefold(): entry.name for entry in path.parent.iterdir()}
    nearest = difflib.get_close_matches(path.name.casefold(), beside, n=1)
    hint = f"; did you mean {beside[nearest[0]]!r}?" if nearest else ""
    return (
        f"file not found: there is no {path.name!r} in folder {path.parent.absolute().name!r}{hint}"
    )
