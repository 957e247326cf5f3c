"""The user's files that a run read. Its folder has copies of the code, and hashes of the data."""

from collections.abc import Callable
from pathlib import Path, PurePosixPath
from typing import Any

from pydantic import BaseModel

from lrdbench.core.errors import InputError
from lrdbench.runs import layout

# The keys of a manifest whose values may be paths.
_PATH_KEYS = ("function", "command", "depends", "conda", "model_path", "path", "participants")
# The user's own parameters and labels may have the same names, and mean something else.
_USERS_KEYS = ("params", "grid", "metadata")


class InputFile(BaseModel):
    # From the manifest's folder, so it may begin with "..".
    path: str
    sha256: str
    # The copy, within the run folder. Data files have none.
    kept_as: str | None = None
    # A folder that travels as a zip file or an attachment loses its permissions.
    executable: bool = False


class Inputs(BaseModel):
    # The manifest's folder, where the run was made.
    base_dir: str
    files: list[InputFile] = []
    # Folders that modules were imported from by name, from the manifest's folder.
    import_paths: list[str] = []
    # Maps a path in the manifest to its relative form, where it would break if the folder moved.
    relative_paths: dict[str, str] = {}


def read_inputs(folder: Path) -> Inputs | None:
    """None for a folder of release 0.1.0."""
    if not (folder / layout.INPUTS_LIST).exists():
        return None
    try:
        return Inputs.model_validate_json((folder / layout.INPUTS_LIST).read_bytes())
    except ValueError as error:
        raise InputError(f"{folder / layout.INPUTS_LIST} cannot be read: {error}") from None


def nesting(base_dir: str, paths: list[str]) -> PurePosixPath:
    """The last folders of ``base_dir``: enough that no ".." in these paths leads out of them."""
    depth = max((PurePosixPath(path).parts.count("..") for path in paths), default=0)
    names = PurePosixPath(base_dir).parts[1:]
    return PurePosixPath(*names[max(0, len(names) - depth) :])


def with_paths(
    node: Any, change: Callable[[str, str], str], key: str = "", own: bool = False
) -> Any:
    """A manifest's data, with ``change(key, text)`` in place of each text that may be a path."""
    if isinstance(node, dict):
        inside = own or key in _USERS_KEYS
        return {name: with_paths(value, change, name, inside) for name, value in node.items()}
    if isinstance(node, list):
        return [with_paths(item, change, key, own) for item in node]
    is_path = key == "model_path" or (key in _PATH_KEYS and not own)
    return change(key, node) if is_path and isinstance(node, str) else node
