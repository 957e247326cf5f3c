"""Remove from a store what no kept run uses. A run is kept while its folder exists."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from lrdbench.campaign import console, store
from lrdbench.core.errors import InputError

_FOLDERS = (
    store.RECORDS,
    store.FITS,
    store.RESCALED,
    store.DIAGNOSES,
    store.MODELS,
    store.CALIBRATION,
    store.RUNS,
)


def find_stores(where: Path) -> list[Path]:
    if where.is_file():
        from lrdbench.campaign.design import Design
        from lrdbench.campaign.loading import load_manifest

        design = Design(load_manifest(where))
        places = [design.shared_store, design.export_root / ".store"]
    else:
        places = [where, *where.glob(".store"), *where.glob("*/.store")]
    candidates = [root for place in places for root in (place, *place.glob(f"{store.PRIVATE}/*"))]
    found = [root for root in dict.fromkeys(candidates) if (root / store.MARKER).is_file()]
    if not found:
        raise InputError(f"no store in {where}; name a store, its export_root or its manifest")
    return found


def clean_store(root: Path, *, dry_run: bool) -> dict[str, Any]:
    with store.opened([root], console.note_waiting):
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
