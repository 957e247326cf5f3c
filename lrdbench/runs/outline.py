"""A run folder's description of its own study. Reading it opens no data and imports no code."""

from dataclasses import fields
from pathlib import Path

from pydantic import ConfigDict, RootModel

from lrdbench.core.errors import InputError
from lrdbench.manifest.document import read_document
from lrdbench.manifest.outline import Expansion, Outline
from lrdbench.manifest.structure import check_structure
from lrdbench.runs import layout
from lrdbench.runs.released_outline import rebuild_expansion
from lrdbench.store.files import write_bytes


class _Stored(RootModel[Expansion]):
    model_config = ConfigDict(ser_json_inf_nan="constants", defer_build=True)


def write_outline(folder: Path, outline: Outline) -> None:
    expansion = Expansion(**{f.name: getattr(outline, f.name) for f in fields(Expansion)})
    stored = _Stored.model_construct(expansion).model_dump_json(exclude_defaults=True)
    write_bytes(folder / layout.OUTLINE, stored.encode())
    write_bytes(folder / layout.MANIFEST, outline.text.encode())


def read_outline(folder: Path) -> Outline:
    document = read_document(folder / layout.MANIFEST)
    settings = check_structure(document)
    document.raise_problems()
    assert settings is not None
    try:
        if (folder / layout.OUTLINE).exists():
            expansion = _Stored.model_validate_json((folder / layout.OUTLINE).read_bytes()).root
        else:
            expansion = rebuild_expansion(folder, document, settings)
    except (OSError, ValueError) as error:
        raise InputError(f"{folder} does not describe its study: {error}") from None
    return Outline(**vars(expansion), settings=settings, text=document.text)
