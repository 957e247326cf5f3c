"""The presets of ``lrdbench analyse``: the part of a manifest that is usual in one field."""

from collections.abc import Mapping
from typing import Any

from lrdbench.core.bundle import PRESETS
from lrdbench.core.errors import InputError, unknown
from lrdbench.manifest.document import read_document


def with_preset(manifest: Mapping[str, Any], name: str) -> dict[str, Any]:
    """The preset's keys replace the manifest's, except the user's own options for reading."""
    files = {path.stem: path for path in sorted(PRESETS.glob("*.yaml"))}
    if name.lower() not in files:
        raise InputError(unknown("preset", name, files))
    preset = read_document(files[name.lower()]).data
    usual = preset.pop("series")
    series = [_entry(usual, given) for given in manifest["source"]["series"]]
    return {**manifest, **preset, "source": {**manifest["source"], "series": series}}


def _entry(usual: dict[str, Any], given: dict[str, Any]) -> dict[str, Any]:
    entry = given | {key: value for key, value in usual.items() if key not in given}
    if "time_column" in given and "ignore_time" not in given:
        entry.pop("ignore_time", None)
    if "transform" in usual and "transform" in given:
        entry["transform"] = _chained(usual["transform"], given["transform"])
    return entry


def _chained(usual: list[Any], given: list[Any]) -> list[Any]:
    """A user's step replaces the preset's of that name. A window comes last, and the rest first."""
    named = {_name(step): step for step in given}
    replaced = [named.get(_name(step), step) for step in usual]
    others = [step for step in given if _name(step) not in map(_name, usual)]
    windows = [step for step in others if _name(step) == "window"]
    return [step for step in others if step not in windows] + replaced + windows


def _name(step: Any) -> str:
    return step if isinstance(step, str) else step["name"]
