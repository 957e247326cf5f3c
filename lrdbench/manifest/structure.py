"""Check a document's keys and types against the settings classes."""

from collections.abc import Iterator
from typing import Any, TypeVar, get_args

from pydantic import ValidationError

from lrdbench.core.errors import unknown
from lrdbench.core.parameters import Location, Settings, explain
from lrdbench.manifest.document import Document
from lrdbench.manifest.settings import ManifestSettings

S = TypeVar("S", bound=Settings)


def check_structure(document: Document) -> ManifestSettings | None:
    """Report unknown keys and drop them from the data; then report bad types and ranges."""
    _drop_unknown_keys(ManifestSettings, document.data, (), document)
    try:
        return ManifestSettings.model_validate(document.data)
    except ValidationError as error:
        for where, message in explain(error, document.data):
            if "discriminator" not in message and "expected tags" not in message:
                document.error(where, message)
        return None


def block(document: Document, where: Location, model: type[S]) -> S | None:
    """One block, or None if it is invalid. Later checks can then go on to find other problems."""
    try:
        return model.model_validate(lookup(document, where) or {})
    except ValidationError:
        return None


def entries(document: Document, where: Location, model: type[S]) -> Iterator[tuple[Location, S]]:
    """The valid entries of a list, with their places in the document."""
    listed = lookup(document, where)
    for index in range(len(listed) if isinstance(listed, list) else 0):
        if entry := block(document, (*where, index), model):
            yield (*where, index), entry


def lookup(document: Document, where: Location) -> Any:
    value: Any = document.data
    for step in where:
        if isinstance(step, int):
            value = value[step]
        else:
            value = value.get(step) if isinstance(value, dict) else None
    return value


def models_in(annotation: Any) -> tuple[type[Settings], ...]:
    if isinstance(annotation, type) and issubclass(annotation, Settings):
        return (annotation,)
    return tuple(model for argument in get_args(annotation) for model in models_in(argument))


def _drop_unknown_keys(model: type[Settings], data: Any, where: Location, doc: Document) -> None:
    if isinstance(data, list):
        for index, item in enumerate(data):
            _drop_unknown_keys(model, item, (*where, index), doc)
    if not isinstance(data, dict):
        return
    fields = model.model_fields
    for key, value in list(data.items()):
        if key not in fields:
            if model.model_config.get("extra") != "allow":
                # Snakemake would run such a file as code, so this key is never tolerated.
                report = doc.error if key == "__use_yte__" else doc.unknown_key
                report((*where, key), unknown("key", key, fields))
                del data[key]
        elif value is None:
            del data[key]  # a key with nothing after it is as good as absent
        elif nested := _choose(models_in(fields[key].annotation), value, (*where, key), doc):
            _drop_unknown_keys(nested, value, (*where, key), doc)


def _choose(
    models: tuple[type[Settings], ...], data: Any, where: Location, document: Document
) -> type[Settings] | None:
    """Where a block has several forms, its ``type`` says which."""
    if len(models) < 2 or not isinstance(data, dict):
        return models[0] if len(models) == 1 else None
    by_type = {get_args(model.model_fields["type"].annotation)[0]: model for model in models}
    given = data.get("type")
    if given is None:
        document.error(where, f"needs a type: {', '.join(by_type)}")
    elif str(given) not in by_type:
        document.error((*where, "type"), unknown("source type", given, by_type))
    return by_type.get(str(given))
