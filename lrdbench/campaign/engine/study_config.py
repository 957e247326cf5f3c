"""Snakemake's ``config`` as a study: what is known of it before any data file is read."""

import glob
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self
from urllib.parse import unquote

from lrdbench.campaign.engine.snakemake_link import Engine
from lrdbench.campaign.loading import CATALOGUE, config_document, merged_document
from lrdbench.campaign.planning import places
from lrdbench.core.errors import InputError
from lrdbench.core.identity import slug
from lrdbench.manifest.document import Document
from lrdbench.manifest.model import Manifest
from lrdbench.manifest.resolve import resolve
from lrdbench.manifest.settings import ManifestSettings, SeriesIndex
from lrdbench.manifest.structure import check_structure

# How `lrdbench run` names its manifest. With --configfile, Snakemake would parse it as well.
MANIFEST_KEY, BASE_DIR_KEY = "lrdbench_manifest", "lrdbench_base_dir"


@dataclass
class StudyConfig:
    settings: ManifestSettings
    base_dir: Path
    # The manifest if it has been read, data and all; or else the document to read it from.
    source: Manifest | Document
    # Whether it is part of another workflow, whose rules may make its data.
    is_imported: bool = False

    @classmethod
    def of(cls, manifest: Manifest) -> Self:
        return cls(manifest.settings, manifest.base_dir, manifest)

    @classmethod
    def from_config(cls, engine: Engine, config: Mapping[str, Any]) -> Self:
        if engine.is_imported:
            document, base_dir = config_document(config, Path.cwd()), Path.cwd()
            if not (settings := check_structure(document)):
                document.raise_problems()
            assert settings
            return cls(settings, base_dir, document, is_imported=True)
        files, overrides = engine.config_files, engine.command_line_config
        if MANIFEST_KEY in overrides:
            files = [Path(unquote(overrides.pop(MANIFEST_KEY))), *files]
        if not (files or overrides):
            raise InputError("name a manifest: snakemake --configfile MANIFEST")
        beside = files[0].parent if files else Path.cwd()
        base_dir = Path(unquote(overrides.pop(BASE_DIR_KEY, "")) or beside)
        path = files[0] if len(files) == 1 and not overrides else None
        return cls.of(resolve(merged_document(files, overrides), path, base_dir, CATALOGUE))

    @cached_property
    def manifest(self) -> Manifest:
        if isinstance(self.source, Manifest):
            return self.source
        return resolve(self.source, None, self.base_dir, CATALOGUE)

    @property
    def export_root(self) -> Path:
        return places.export_root(self.settings)

    @property
    def link(self) -> Path:
        return places.latest_link(self.settings)

    @property
    def nudge(self) -> Path:
        """A file that changes whenever the link is out of date, so that `result` runs again."""
        return self.link.with_name(f".{self.link.name}.nudge")

    @property
    def run_pattern(self) -> str:
        return re.escape(slug(self.settings.name)) + "-[0-9a-f]{10}(?:-[0-9]+)?"

    @property
    def waits_for_data(self) -> bool:
        return self.is_imported and isinstance(self.settings.source, SeriesIndex)

    @property
    def data_files(self) -> list[str]:
        """Those that are named outright. Snakemake cannot know what a glob will match."""
        source = self.settings.source
        entries = source.series if self.is_imported and isinstance(source, SeriesIndex) else ()
        named = (getattr(each, key, None) for each in entries for key in ("path", "participants"))
        return [
            os.path.normpath(Path(name).expanduser())
            for name in named
            if name and not glob.has_magic(name) and not set(name) & set("{}")
        ]
