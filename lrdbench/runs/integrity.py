"""Check a finished run folder before it is used again, and update its index after a new report."""

from pathlib import Path

import pandas as pd

from lrdbench.core.errors import InputError
from lrdbench.core.hashing import sha256
from lrdbench.runs import layout
from lrdbench.runs.contract import output_problems
from lrdbench.runs.repair import set_aside
from lrdbench.runs.seal import folder_files, index_rows, write_index

# What a report is made from. A file added there would be read without a hash to check it by.
_READ = ("raw/", "manifest/", f"{layout.MODELS}/", f"{layout.BENCHMARK_RUN}/")
_MISSING = ": missing"


def indexed(folder: Path) -> pd.DataFrame:
    return pd.read_csv(folder / layout.INDEX, dtype=str, keep_default_na=False)


def missing_files(folder: Path) -> list[str]:
    """The indexed files that are missing. Raises if a file was changed or added.

    The report's files are not checked, since they can be made again.
    """
    for name in (layout.SUMMARY, layout.INDEX):
        if not (folder / name).is_file():
            raise InputError(f"{folder} is not a finished run folder: it has no {name}")
    problems = [text for text in output_problems(folder) if not text.startswith(layout.RENDERED)]
    changed = [text for text in problems if not text.endswith(_MISSING)]
    if not changed:
        changed = [
            f"{name}: was added after the run"
            for name in sorted(set(folder_files(folder)) - set(indexed(folder)["path"]))
            if name.startswith(_READ) and name.endswith((".parquet", ".json"))
            if "/." not in name  # what a file manager leaves behind
        ]
    if changed:
        more = [f"and {len(changed) - 10:,} more"] if len(changed) > 10 else []
        raise InputError(
            "\n  ".join([f"{folder} is not as its run left it:", *changed[:10], *more])
        )
    return [text.removesuffix(_MISSING) for text in problems]


def _is_inside(folder: Path, name: str) -> bool:
    return (folder / name).parent.resolve().is_relative_to(folder.resolve())


def keep_edited(folder: Path, names: list[str]) -> list[str]:
    """Set aside the user's work that a report of these files would replace. Returns notes."""
    hashes = indexed(folder).set_index("path")["hash"]
    at_risk = {*names, *(name for name in hashes.index if name.startswith(layout.RENDERED))}
    edited = [
        name
        for name in sorted(at_risk)
        if (folder / name).is_file() and _is_inside(folder, name)
        if sha256(folder / name) != hashes.get(name)
    ]
    return [set_aside(folder.resolve(), edited)] if edited else []


def reindex_report(folder: Path, names: list[str]) -> None:
    """Replace only the report's rows of the index, so that changes elsewhere are still detected."""
    index = indexed(folder)
    of_report = index["path"].str.startswith(layout.RENDERED)
    for stale in set(index["path"][of_report]) - set(names):
        if _is_inside(folder, stale):
            (folder / stale).unlink(missing_ok=True)
    rows = index_rows(index["run_id"].iloc[0], {name: sha256(folder / name) for name in names})
    write_index(folder, pd.concat([index[~of_report], rows], ignore_index=True))
