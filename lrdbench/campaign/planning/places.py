"""Where a study's output lies, as far as its settings alone decide."""

import re
from pathlib import Path

from lrdbench.core.identity import file_stem
from lrdbench.manifest.settings import ManifestSettings
from lrdbench.store import parts


def export_root(settings: ManifestSettings) -> Path:
    return Path(settings.report.export_root).expanduser()


def latest_link(settings: ManifestSettings) -> Path:
    name = settings.manifest_id
    is_harmless = re.fullmatch(r"\w[\w.-]{0,99}", name, re.ASCII)
    return export_root(settings) / "latest" / (name if is_harmless else file_stem(name))


def private_store(settings: ManifestSettings, name: str) -> Path:
    return export_root(settings) / ".store" / parts.PRIVATE / name


def module_store(settings: ManifestSettings) -> Path:
    """Snakemake allows one rule for a file, so two modules cannot both write to a shared store."""
    return private_store(settings, latest_link(settings).name)
