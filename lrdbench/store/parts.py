"""The content-addressed store: what lies where, and what each file says that it holds.

    records/<part>.parquet            series
    fits/<key>/<part>.parquet         shards (files of fits), in a folder for each estimator
    <kind>/<key>/<part>.parquet       likewise, for every other stage, such as diagnoses
    models/<key>.model, <key>.json    trained models and their summaries
    calibration/<key>.parquet         tables for calibrated intervals
    runs/<id>.json                    what each run uses: read by cluster jobs and by `clean`

A part is a Parquet file whose footer lists its records. So the store needs no separate index, and a
truncated file, which has no footer, counts as empty.
"""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lrdbench.core.errors import LrdbenchError
from lrdbench.core.identity import digest
from lrdbench.core.version import FORMAT_VERSION
from lrdbench.store.files import atomic, json_bytes, locked, write_bytes
from lrdbench.store.spans import Span

if TYPE_CHECKING:
    import pyarrow as pa

RECORDS, MODELS, CALIBRATION = "records", "models", "calibration"
RUNS, PRIVATE = "runs", "private"
MARKER = "lrdbench-store.json"
_FOOTER_KEY = b"lrdbench"
_OPTIONAL_FIELDS = {"writer", "trial", "failure", "groups"}
_MIXED = "mixed"
# The stores that this process has locked: two studies of one workflow must not wait for each other.
_HELD: set[Path] = set()

# A store may share its folder with the user's files. Only names of these forms are ours.
_KEY = "[0-9a-f]{20}"
_PART = re.compile(rf"({_KEY}_\d+-\d+|{_MIXED}_{_KEY})r*\.parquet")
_OUR_NAMES = re.compile(
    rf"({RECORDS}|[a-z_]+/{_KEY})/{_PART.pattern}"
    rf"|{MODELS}/{_KEY}\.(model|json)"
    rf"|{CALIBRATION}/{_KEY}\.parquet"
    rf"|{RUNS}/[a-z0-9-]+-[0-9a-f]{{10}}(-\d+)?-[0-9a-f]{{6}}\.json"
)


@dataclass
class Footer:
    """What a part holds.

    ``spans`` are the records whose results are final. ``unsettled`` counts the failures, such as
    timeouts, that the next run tries again.
    """

    spans: list[Span] = field(default_factory=list)
    unsettled: int = 0
    # Names the run that wrote the file. All of one run's files come from one version of the code.
    writer: str = ""
    # Of a calibration table: the estimate for one fixed series, or why there is no table.
    trial: float | None = None
    failure: str = ""
    # Of series, for each span: their length, the CRC-32 of their samples, and the rows that could
    # not be made, each with the reason.
    groups: list[tuple[int, int, list[tuple[int, str]]]] = field(default_factory=list)


def part_name(spans: list[Span], taken: Collection[str]) -> str:
    """A file name that starts with the cell's key, so that a scan can skip other cells' files."""
    first = spans[0]
    name = f"{first.cell}_{first.start}-{first.stop}"
    if len(spans) > 1:
        name = f"{_MIXED}_{digest(repr(spans))}"
    while f"{name}.parquet" in taken:
        name += "r"
    return f"{name}.parquet"


def folders(root: Path) -> list[Path]:
    """The folders that may hold our files."""
    named = [root / name for name in (RECORDS, MODELS, CALIBRATION, RUNS)]
    return named + [path for path in root.glob("*/*/") if re.fullmatch(_KEY, path.name)]


def has_our_name(path: Path, root: Path) -> bool:
    return bool(_OUR_NAMES.fullmatch(path.relative_to(root).as_posix()))


def is_foreign_parquet(path: Path) -> bool:
    """Whether it is a readable Parquet file without our footer. A damaged one may be ours."""
    import pyarrow.parquet as pq

    try:
        return _FOOTER_KEY not in (pq.read_metadata(path).metadata or {})
    except (OSError, ValueError):
        return False


def scan(folder: Path, cells: Collection[str]) -> Iterator[tuple[Path, Footer | None]]:
    """The parts that may hold these cells. A damaged one has no footer."""
    for path in sorted(folder.glob("*.parquet")):
        prefix = path.name.partition("_")[0]
        if (prefix in cells or prefix == _MIXED) and _PART.fullmatch(path.name):
            yield path, read_footer(path)


def read_footer(path: Path) -> Footer | None:
    import pyarrow.parquet as pq

    try:
        return footer_of(pq.read_metadata(path))
    except (FileNotFoundError, PermissionError):
        raise
    except (OSError, ValueError, KeyError, TypeError):
        return None


def footer_of(metadata: Any) -> Footer:
    stored = json.loads(metadata.metadata[_FOOTER_KEY])
    optional = {name: stored[name] for name in stored.keys() & _OPTIONAL_FIELDS}
    return Footer([Span(*span) for span in stored["spans"]], stored["unsettled"], **optional)


class PartWriter:
    """Appends a row group at a time, so that memory does not grow with the part."""

    def __init__(self, file: pa.NativeFile, writer: str, options: dict[str, Any]) -> None:
        self.footer = Footer(writer=writer)
        self._file, self._options = file, options
        self._writer: Any = None

    def write(self, table: pa.Table) -> None:
        import pyarrow.parquet as pq

        if self._writer is None:
            options = {"write_page_checksum": True, "write_statistics": False} | self._options
            self._writer = pq.ParquetWriter(self._file, table.schema, store_schema=False, **options)
        self._writer.write_table(table, row_group_size=max(len(table), 1))

    def close(self) -> None:
        footer = {"format_version": FORMAT_VERSION, **vars(self.footer)}
        self._writer.add_key_value_metadata({_FOOTER_KEY: json.dumps(footer)})
        self._writer.close()


@contextmanager
def writing_part(path: Path, writer: str, **options: Any) -> Iterator[PartWriter]:
    import pyarrow as pa

    with atomic(path) as partial, pa.OSFile(str(partial), "wb") as file:
        part = PartWriter(file, writer, options)
        yield part
        part.close()


@contextmanager
def reading_part(path: Path, metadata: Any = None) -> Iterator[Any]:
    """Open a part. If a page fails its checksum, delete the file and ask for another run."""
    import pyarrow.parquet as pq

    try:
        options = {"page_checksum_verification": True, "pre_buffer": False}
        with pq.ParquetFile(path, metadata=metadata, **options) as part:
            yield part
    except (OSError, ValueError) as error:
        if getattr(error, "errno", None):
            raise
        path.unlink(missing_ok=True)
        raise LrdbenchError(
            f"{path} was damaged ({error}) and has been removed; run the same command again"
        ) from None


@contextmanager
def opened(stores: Iterable[Path], on_wait: Callable[[], None]) -> Iterator[None]:
    """Create stores and hold their locks, taken in one order so that two runs cannot deadlock."""
    with ExitStack() as stack:
        for root in sorted({store.resolve() for store in stores} - _HELD):
            if not (root / MARKER).exists():
                write_bytes(root / MARKER, json_bytes({"format_version": FORMAT_VERSION}))
            stack.enter_context(locked(root / "lock", on_wait))
            _HELD.add(root)
            stack.callback(_HELD.remove, root)
        yield
