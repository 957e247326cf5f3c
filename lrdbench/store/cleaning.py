"""Remove our files from a store, except those used by a run whose folder still exists."""

import json
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from lrdbench.store import parts as store
from lrdbench.store.files import is_partial


def clean_store(root: Path, *, dry_run: bool, on_wait: Callable[[], None]) -> dict[str, Any]:
    with store.opened([root], on_wait):
        paths = [path for folder in store.folders(root) for path in folder.glob("*")]
        sizes = {path: path.stat().st_size for path in paths if _is_named_as_ours(path, root)}
        runs = {path: _fields(path) for path in sizes if path.parent == root / store.RUNS}
        kept = {
            path: run["used"]
            for path, run in runs.items()
            if _is_run(run) and (root.resolve() / run["folder"]).is_dir()
        }
        used = {*kept, *(root / name for names in kept.values() for name in names)}
        unused = [path for path in sizes if path not in used and _has_our_content(path)]
        if not dry_run:
            for path in unused:
                path.unlink()
            for folder in {path.parent for path in unused}:
                with suppress(OSError):  # not empty
                    if folder.parent != root:
                        folder.rmdir()
    done = "removable" if dry_run else "removed"
    return {
        "store": root,
        "size_mb": round(sum(sizes.values()) / 1e6, 3),
        "kept_runs": len(kept),
        f"{done}_files": len(unused),
        f"{done}_mb": round(sum(sizes[path] for path in unused) / 1e6, 3),
    }


def _is_named_as_ours(path: Path, root: Path) -> bool:
    ours = is_partial(path) or store.has_our_name(path, root)
    return ours and path.is_file() and not path.is_symlink()


def _has_our_content(path: Path) -> bool:
    """Check the content as well as the name, since other programs name files by hashes too."""
    if is_partial(path):
        return True
    if path.parent.name == store.RUNS:
        return _is_run(_fields(path))
    if path.parent.name == store.MODELS:
        fields = _fields(path.with_suffix(".json"))
        # Release 0.1.0 described a model by its size.
        return "summary" in fields and ("sha256" in fields or "bytes" in fields)
    return not store.is_foreign_parquet(path)


def _is_run(fields: dict[str, Any]) -> bool:
    return {"folder", "used"} <= fields.keys()


def _fields(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):
        return {}
