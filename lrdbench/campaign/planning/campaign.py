"""A manifest's work, with the store key of each piece, and where the pieces lie."""

import copy
import os
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from lrdbench.campaign.planning import places
from lrdbench.campaign.stages.calibrate import Calibration
from lrdbench.campaign.stages.fit import FitStage, with_keys
from lrdbench.campaign.stages.keyed_estimator import KeyedEstimator
from lrdbench.campaign.stages.materialise import MaterialiseStage, cell_key
from lrdbench.campaign.stages.stage import RecordStage, stage_classes
from lrdbench.core.errors import InputError
from lrdbench.core.hashing import package_hash
from lrdbench.core.identity import digest, slug
from lrdbench.manifest.model import Manifest
from lrdbench.runs import layout
from lrdbench.store import parts


class Campaign:
    def __init__(self, manifest: Manifest, *, is_imported: bool = False) -> None:
        self.manifest, self._is_imported = manifest, is_imported
        # By store key, in the order of strata.
        self.cells = {cell_key(cell): cell for cell in manifest.cells}
        self.pilot_replicates = self.replicates
        self.estimators = [with_keys(enrolled, manifest) for enrolled in manifest.estimators]
        self.records = MaterialiseStage()
        # The stages that read records.
        self.result_stages = [
            stage for kind in stage_classes() for stage in kind.stages(manifest, self.estimators)
        ]
        self.fits = [stage for stage in self.result_stages if type(stage) is FitStage]
        for path in (self.folder, self.shared_store):
            if set(str(path)) & set("{}\n\0"):
                raise InputError(f"Snakemake cannot write to {str(path)!r}: avoid braces in it")

    @property
    def replicates(self) -> list[int]:
        """The number of replicates in each stratum."""
        return [cell.size for cell in self.manifest.cells]

    def resized(self, replicates: list[int]) -> "Campaign":
        """The same run, with the replicates that ``precision`` has chosen."""
        if replicates == self.replicates:
            return self
        sizes = {
            cell.source: size for cell, size in zip(self.manifest.cells, replicates, strict=True)
        }
        sources = {source: replace(source, replicates=size) for source, size in sizes.items()}
        resized = copy.copy(self)
        resized.cells = {k: replace(c, source=sources[c.source]) for k, c in self.cells.items()}
        resized.manifest = replace(self.manifest, cells=tuple(resized.cells.values()))
        return resized

    @property
    def has_user_code(self) -> bool:
        manifest = self.manifest
        cells = (*manifest.cells, *manifest.training_cells)
        used = [*(each.code for each in manifest.estimators), *(cell.code for cell in cells)]
        return any(used) or bool(manifest.metric_code)

    def stages_of(self, estimators: Sequence[KeyedEstimator]) -> list[FitStage]:
        keys = {keyed.key for keyed in estimators}
        return [s for s in self.result_stages if isinstance(s, FitStage) and s.keyed.key in keys]

    def calibrations_of(self, estimators: Sequence[KeyedEstimator]) -> dict[str, Calibration]:
        keys = {keyed.point_key for keyed in estimators}
        return {name: c for name, c in self.calibrations.items() if c.keyed.point_key in keys}

    @property
    def stages(self) -> list[RecordStage]:
        return [self.records, *self.result_stages]

    @cached_property
    def calibrations(self) -> dict[str, Calibration]:
        """The calibration tables that are needed, by their file names in a store."""
        specs = (cell.spec for cell in self.cells.values())
        shapes = dict.fromkeys((spec.n, spec.kind, spec.sampling_rate) for spec in specs if spec.n)
        wanted = (
            Calibration(keyed.at(rate), n, kind)
            for keyed in self.estimators
            for n, kind, rate in shapes
        )
        return {name: calibration for calibration in wanted if (name := calibration.file)}

    @cached_property
    def lengths(self) -> set[int]:
        return {cell.spec.n for cell in self.cells.values()}

    def record_seconds(self, stage: RecordStage) -> Callable[[str], float]:
        """From a cell's key to the rough cost of one of its records."""
        by_length = {n: stage.seconds(n) for n in self.lengths}
        return lambda cell: by_length[self.cells[cell].spec.n]

    @property
    def n_records(self) -> int:
        return sum(cell.size for cell in self.manifest.cells)

    @property
    def n_fits(self) -> int:
        return self.n_records * len(self.estimators)

    @cached_property
    def run_id(self) -> str:
        """That of the latest run of this study, as it is now; see `begin_again`."""
        number = self._runs_begun()
        return f"{self._first_id}-{number}" if number > 1 else self._first_id

    def begin_again(self) -> None:
        """Move on to a new folder, so that one id never stands for two sets of results."""
        self.run_id = f"{self._first_id}-{self._runs_begun() + 1}"
        self.folder.mkdir(parents=True)
        self.published.unlink(missing_ok=True)

    def _runs_begun(self) -> int:
        ends = (
            path.name.rpartition("-")[2] for path in self.export_root.glob(f"{self._first_id}-*")
        )
        return max((int(end) for end in ends if end.isdecimal()), default=1)

    @cached_property
    def _first_id(self) -> str:
        """The name, and a hash of everything that decides the output."""
        files: list[Any] = [
            (
                series.annotations.get("source_sha256"),
                series.unusable,
                *((name, series.annotations[name]) for name in series.labels),
            )
            for cell in self.manifest.cells
            if (series := getattr(cell.source, "series", None))
        ]
        settings = self.manifest.settings.model_dump_json(exclude_unset=True)
        folders = [stage.folder for stage in self.result_stages]
        metrics = [code.provenance.key for code in self.manifest.metric_code.values()]
        decided = digest(settings, metrics, list(self.cells), files, folders, package_hash())
        return f"{slug(self.manifest.name)}-{decided[:10]}"

    @property
    def export_root(self) -> Path:
        return places.export_root(self.manifest.settings)

    @property
    def folder(self) -> Path:
        return self.export_root / self.run_id

    @property
    def is_finished(self) -> bool:
        return (self.folder / layout.SUMMARY).exists()

    @property
    def shared_store(self) -> Path:
        named = self.manifest.settings.execution.estimate_cache_dir
        if named is None:
            return self.export_root / ".store"
        return (self.manifest.base_dir / Path(named).expanduser()).resolve()

    @cached_property
    def store(self) -> Path:
        """Where jobs write: the shared store, or else a private one."""
        execution = self.manifest.settings.execution
        if self._is_imported:
            return places.module_store(self.manifest.settings)
        if execution.cache_read and execution.cache_write:
            return self.shared_store
        return places.private_store(self.manifest.settings, self._first_id)

    @property
    def readable_stores(self) -> list[Path]:
        shared = [self.shared_store] if self.manifest.settings.execution.cache_read else []
        return list(dict.fromkeys([self.store, *shared]))

    @property
    def writable_stores(self) -> list[Path]:
        shared = [self.shared_store] if self.manifest.settings.execution.cache_write else []
        return list(dict.fromkeys([self.store, *shared]))

    @property
    def published(self) -> Path:
        """Marks that a private store's results have been added to the shared one."""
        return self.store / "published"

    def saved_plan(self, root: Path) -> Path:
        folder = os.path.relpath(self.folder.resolve(), root.resolve())
        return root / parts.RUNS / f"{self.run_id}-{digest(folder)[:6]}.json"

    def stored_files(self, names: Iterable[str]) -> list[Path]:
        paths = (root / name for name in names for root in self.readable_stores)
        return [path for path in paths if path.exists()]

    def stored_parts(self, folder: str, cells: Collection[str]) -> dict[Path, parts.Footer]:
        """The undamaged files of a store's folder that hold any replicate of these cells."""
        return {
            path: footer
            for root in self.readable_stores
            for path, footer in parts.scan(root / folder, cells)
            if footer and any(span.cell in cells for span in footer.spans)
        }

    def stored_results(self, estimators: Sequence[KeyedEstimator]) -> set[Path]:
        """The files with these estimators' fits of this campaign, and their calibration tables."""
        stages = self.stages_of(estimators)
        shards = {path for stage in stages for path in self.stored_parts(stage.folder, self.cells)}
        return shards | set(self.stored_files(self.calibrations_of(estimators)))
