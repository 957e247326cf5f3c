"""Check a run folder against the output contract in ``configs/contracts``."""

import csv
import json
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from lrdbench.core.bundle import OUTPUT_CONTRACT
from lrdbench.core.hashing import sha256
from lrdbench.runs import layout


@cache
def output_contract() -> dict[str, Any]:
    return json.loads(OUTPUT_CONTRACT.read_bytes())


def required_files(mode: str) -> list[str]:
    files = output_contract()["files"].items()
    return [name for name, rule in files if mode in rule.get("modes", [mode])]


@cache
def reserved_names() -> frozenset[str]:
    """The file names that a run reserves. A user's file of such a name would pass for the run's."""
    named = {
        value for key, value in vars(layout).items() if key.isupper() and isinstance(value, str)
    }
    twins = {layout.csv_twin(name) for name in named if name.endswith(".parquet")}
    return frozenset({*output_contract()["files"], *named, *twins})


def index_problems(folder: Path) -> list[str]:
    """Where the copies of the index are missing or disagree."""
    import pyarrow.parquet as pq

    if missing := [name for name in layout.INDEXES if not (folder / name).is_file()]:
        return [f"{name}: missing" for name in missing]
    twin = layout.csv_twin(layout.ARTEFACTS)
    if sha256(folder / twin) != sha256(folder / layout.INDEX):
        return [f"{layout.INDEX}: differs from {twin}"]
    with (
        suppress(OSError, ValueError, KeyError, csv.Error),
        pq.ParquetFile(folder / layout.ARTEFACTS) as stored,
    ):
        columns = stored.read(["path", "hash"], use_threads=False).to_pydict()
        if dict(zip(columns["path"], columns["hash"], strict=True)) == _hashes(folder):
            return []
    return [f"{layout.INDEX}: differs from {layout.ARTEFACTS}"]


def output_problems(folder: Path) -> list[str]:
    """What is wrong with a run folder: a missing file or column, or a hash that does not match."""
    if not folder.is_dir():
        return [f"{folder}: no such folder"]
    try:
        mode = str(json.loads((folder / layout.SUMMARY).read_bytes())["mode"])
    except (OSError, ValueError, KeyError, TypeError):
        mode = ""  # reported below, with the summary's other faults
    required = required_files(mode)
    problems = [f"{name}: missing" for name in required if not (folder / name).is_file()]
    for name, rule in output_contract()["files"].items():
        if (folder / name).is_file():
            try:
                problems += [f"{name}: {fault}" for fault in _faults(folder / name, rule)]
            except (OSError, ValueError, csv.Error) as error:
                problems.append(f"{name}: cannot be read: {error}")
    if not any(problem.startswith(layout.INDEX) for problem in problems):
        problems += _hash_problems(folder)
    return list(dict.fromkeys(problems))


def _faults(path: Path, rule: dict[str, Any]) -> list[str]:
    if "columns" in rule:
        with path.open(encoding="utf-8", newline="") as stream:
            header = next(csv.reader(stream), [])
        return [f"lacks the column {name}" for name in rule["columns"] if name not in header]
    if "schema" in rule:
        import jsonschema

        errors = jsonschema.Draft202012Validator(rule["schema"]).iter_errors
        return [error.message for error in errors(json.loads(path.read_bytes()))]
    return []


def _hashes(folder: Path) -> dict[str, str]:
    with (folder / layout.INDEX).open(encoding="utf-8", errors="replace", newline="") as stream:
        return {row["path"] or "": row["hash"] for row in csv.DictReader(stream)}


def _hash_problems(folder: Path) -> Iterator[str]:
    hashes = _hashes(folder)
    for name, expected in hashes.items():
        if Path(name).is_absolute() or ".." in Path(name).parts:
            yield f"{layout.INDEX}: {name} lies outside the run folder"
        elif not (folder / name).is_file():
            yield f"{name}: missing"
        elif expected and sha256(folder / name) != expected:
            yield f"{name}: its SHA-256 differs from the index; it changed after the run"
    yield from index_problems(folder)
    for name in sorted(reserved_names() - set(layout.INDEXES)):
        if not hashes.get(name) and (folder / name).is_file():
            yield f"{name}: has no hash in the index"
