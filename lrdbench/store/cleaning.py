"""Remove from a store what no kept run uses. A run is kept while its folder exists."""

import json
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from lrdbench.store import parts as store

_FOLDERS = (
    store.RECORDS,
    store.FITS,
    store.RESCALED,
    store.DIAGNOSES,
    store.MODELS,
    store.CALIBRATION,
    store.RUNS,
)


def clean_store(root: Path, *, dry_run: bool, on_wait: Callable[[], None]) -> dict[str, Any]:
    with store.opened([root], on_wait):
        kept = {}
        for path in (root / store.RUNS).glob("*.json"):
            run = json.loads(path.read_bytes())
            if (root.resolve() / run["folder"]).is_dir():
                kept[path] = run["used"]
        used = {*kept, *(root / name for names in kept.values() for name in names)}
        paths = [path for folder in _FOLDERS for path in (root / folder).rglob("*")]
        sizes = {path: path.stat().st_size for path in paths if path.is_file()}
        unused = [path for path in sizes if path not in used]
        if not dry_run:
            for path in unused:
                path.unlink()
            for folder in (path for path in paths if path.is_dir()):
                with suppress(OSError):  # not empty
                    folder.rmdir()
    done = "removable" if dry_run else "removed"
    return {
        "store": root,
        "size_mb": round(sum(sizes.values()) / 1e6, 3),
        "kept_runs": len(kept),
        f"{done}_files": len(unused),
        f"{done}_mb": round(sum(sizes[path] for path in unused) / 1e6, 3),
    }
