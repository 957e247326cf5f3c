"""Which files a campaign needs: those that a store has, and jobs for the gaps."""

import json
import os
from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from lrdbench.campaign.planning.design import Design, Entrant, Sweep
from lrdbench.core.errors import LrdbenchError
from lrdbench.core.estimands import Kind
from lrdbench.core.identity import digest
from lrdbench.records.cells import Cell
from lrdbench.runs import layout
from lrdbench.store import parts as store
from lrdbench.store.files import write_bytes
from lrdbench.store.spans import Gaps, Span, pack

# Up to this many fits, a local job is one record x one estimator.
ONE_RECORD_JOBS = 2000
SECONDS_TO_MAKE_A_SAMPLE = 8e-8
_SECONDS_A_SPAN = 1e-3
# The least seconds of work in a job, and the most jobs that a sweep's work is cut into.
_LOCAL_JOBS, _CLUSTER_JOBS = (0.5, 512), (60.0, 2000)


@dataclass(frozen=True)
class Part:
    """A file of a store, and the records that this campaign takes from it."""

    path: Path
    spans: list[Span]
    stored: bool


@dataclass
class Plan:
    design: Design
    # By folder of the store: the records, and each sweep.
    parts: dict[str, list[Part]] = field(default_factory=dict)
    # Models and calibration tables: their names in a store, and where they are or will be.
    located: dict[str, Path] = field(default_factory=dict)
    # Files that hold nothing usable.
    spoilt: list[Path] = field(default_factory=list)
    # Damage, a crash or a timeout calls for work that a finished run folder would hide.
    needs_repair: bool = False

    @cached_property
    def by_path(self) -> dict[Path, tuple[str, Part]]:
        return {part.path: (folder, part) for folder, parts in self.parts.items() for part in parts}

    @cached_property
    def sweeps(self) -> dict[str, Sweep]:
        return {sweep.folder: sweep for sweep in self.design.sweeps}

    @cached_property
    def tables(self) -> dict[str, tuple[Entrant, int, Kind]]:
        shapes = dict.fromkeys((c.source.n, c.source.kind) for c in self.design.cells.values())
        return {
            name: (entrant, n, kind)
            for entrant in self.design.entrants
            for n, kind in shapes
            if (name := entrant.table_file(n, kind))
        }

    @cached_property
    def _homes(self) -> dict[str, list[tuple[Span, Path]]]:
        homes: dict[str, list[tuple[Span, Path]]] = {}
        for part in self.parts[store.RECORDS]:
            for span in part.spans:
                homes.setdefault(span.cell, []).append((span, part.path))
        return {cell: sorted(found) for cell, found in homes.items()}

    def records_of(self, span: Span) -> Iterator[tuple[Span, Path]]:
        """The pieces of a span, each with the file that holds its series."""
        homes = self._homes[span.cell]
        first = bisect_right(homes, span.start, key=lambda home: home[0].start) - 1
        for index in range(first, len(homes)):
            if not (common := span.overlap(homes[index][0])):
                return
            yield common, homes[index][1]

    def table_of(self, sweep: Sweep, cell: Cell) -> Path | None:
        """The calibration table that a sweep needs for a cell."""
        if sweep.entrant is None or sweep.rescale:
            return None
        return self.located.get(sweep.entrant.table_file(cell.source.n, cell.source.kind) or "")

    def inputs(self, shard: Path) -> list[Path]:
        """What a shard is made from."""
        folder, part = self.by_path[shard]
        sweep, cells = self.sweeps[folder], self.design.cells
        records = [path for span in part.spans for _, path in self.records_of(span)]
        tables = [self.table_of(sweep, cells[span.cell]) for span in part.spans]
        models = self.model_files([sweep.entrant] if sweep.entrant else [])
        return [path for path in dict.fromkeys([*records, *tables, *models]) if path]

    def files(self, sweeps: list[Sweep]) -> list[Path]:
        return [part.path for sweep in sweeps for part in self.parts[sweep.folder]]

    def model_files(self, entrants: list[Entrant]) -> list[Path]:
        return [self.located[name] for entrant in entrants for name in entrant.model_files]

    @property
    def used(self) -> dict[str, Path]:
        """Every file, by its name in a store."""
        parts = {f"{folder}/{path.name}": path for path, (folder, _) in self.by_path.items()}
        return parts | self.located

    def counts(self) -> dict[str, Any]:
        """What a dry run reports."""
        design = self.design
        cells = design.manifest.cells
        contaminated = sum(cell.size for cell in cells if cell.contamination)
        parts = [part for sweep in design.fits for part in self.parts[sweep.folder]]
        return {
            "mode": design.manifest.mode.value,
            "n_records": design.n_records,
            "n_estimators": len(design.entrants),
            "n_fit_jobs": design.n_fits,
            "n_clean": design.n_records - contaminated,
            "n_contaminated": contaminated,
            "n_preprocessed": sum(cell.size for cell in cells if cell.correction),
            "global_seed": design.manifest.global_seed,
            "n_fits_stored": sum(s.size for part in parts if part.stored for s in part.spans),
        }


def make_plan(design: Design, *, cluster: bool = False, discard: bool = False) -> Plan:
    """Scan the stores. With ``discard``, which needs their locks, spoilt files are removed."""
    plan = Plan(design)
    wanted = [Span(key, 0, cell.size) for key, cell in design.cells.items()]
    gaps = {folder: Gaps(wanted) for folder in (store.RECORDS, *plan.sweeps)}
    for folder, missing in gaps.items():
        plan.parts[folder] = list(_stored_parts(plan, folder, missing))
    _locate_singles(plan)
    if discard:
        _discard(plan)

    least_seconds, most_jobs = _CLUSTER_JOBS if cluster else _LOCAL_JOBS
    per_job = design.manifest.settings.execution.records_per_job
    if per_job is None and not cluster and design.n_fits <= ONE_RECORD_JOBS:
        per_job = 1
    costs = {folder: record_seconds(plan, folder) for folder in gaps}
    total = sum(
        span.size * costs[folder](span.cell) + _SECONDS_A_SPAN
        for folder, missing in gaps.items()
        for span in missing
    )
    seconds = max(least_seconds, total / most_jobs)
    for folder, missing in gaps.items():
        if per_job and folder != store.RECORDS:
            jobs = pack(missing, lambda cell: 1, per_job)
        else:
            jobs = pack(missing, costs[folder], seconds, _SECONDS_A_SPAN)
        home = design.store / folder
        taken = {path.name for root in design.readable_stores for path in (root / folder).glob("*")}
        plan.parts[folder] += [Part(home / store.part_name(job, taken), job, False) for job in jobs]
    return plan


def _discard(plan: Plan) -> None:
    design = plan.design
    # The run folder goes first: once the spoilt files are gone, nothing else shows it is stale.
    for name in (layout.SUMMARY, layout.ESTIMATES) if plan.needs_repair else ():
        (design.folder / name).unlink(missing_ok=True)
    for path in plan.spoilt:
        if any(path.is_relative_to(root) for root in design.writable_stores):
            path.unlink(missing_ok=True)


def record_seconds(plan: Plan, folder: str) -> Callable[[str], float]:
    """The rough cost of one record of a cell, for the jobs that write to a folder."""
    cells = plan.design.cells
    lengths = {cell.source.n for cell in cells.values()}
    sweep = plan.sweeps.get(folder)
    by_length = {
        n: sweep.seconds(n) if sweep else (n + 500) * SECONDS_TO_MAKE_A_SAMPLE for n in lengths
    }
    return lambda cell: by_length[cells[cell].source.n]


def _stored_parts(plan: Plan, folder: str, missing: Gaps) -> Iterator[Part]:
    cells = plan.design.cells
    suspect = False
    for root in plan.design.readable_stores:
        for path, footer in store.scan(root / folder, cells):
            suspect |= footer is None or footer.unsettled > 0
            if footer is None or not footer.spans:
                plan.spoilt.append(path)
            elif used := missing.fill(footer.spans):
                yield Part(path, used, stored=True)
    plan.needs_repair |= suspect and folder != store.RECORDS and any(missing)


def _locate_singles(plan: Plan) -> None:
    design = plan.design
    groups = [entrant.model_files for entrant in design.entrants] + [[name] for name in plan.tables]
    for names in groups:
        home = design.store
        for root in reversed(design.readable_stores):
            paths = [root / name for name in names]
            if not all(path.exists() for path in paths):
                continue
            if all(map(_is_whole, paths)):
                home = root
            else:
                plan.spoilt += [path for path in paths if path not in plan.spoilt]
        plan.located |= {name: home / name for name in names}


def _is_whole(path: Path) -> bool:
    if path.suffix == ".parquet":
        footer = store.read_footer(path)
        return footer is not None and not footer.unsettled
    try:
        size = json.loads(path.with_suffix(".json").read_bytes())["bytes"]
    except ValueError:
        return False
    return path.with_suffix(".model").stat().st_size == size


def _saved_at(design: Design, root: Path) -> Path:
    folder = os.path.relpath(design.folder.resolve(), root.resolve())
    return root / store.RUNS / f"{design.run_id}-{digest(folder)[:6]}.json"


def save_plan(plan: Plan) -> None:
    """For cluster jobs, which would otherwise plan again against a store that has moved on."""
    for root in plan.design.writable_stores:
        saved = {
            "folder": os.path.relpath(plan.design.folder.resolve(), root.resolve()),
            "used": list(plan.used),
            "located": plan.located,
            "parts": {
                folder: [(part.path, part.spans, part.stored) for part in parts]
                for folder, parts in plan.parts.items()
            },
        }
        write_bytes(_saved_at(plan.design, root), json.dumps(saved, default=str).encode())


def load_plan(design: Design) -> Plan:
    path = _saved_at(design, design.store)
    if not path.exists():
        raise LrdbenchError(
            "the manifest, its data or the code changed after this run began; start it again"
        )
    saved = json.loads(path.read_bytes())
    parts = {
        folder: [Part(Path(at), [Span(*s) for s in spans], stored) for at, spans, stored in listed]
        for folder, listed in saved["parts"].items()
    }
    return Plan(design, parts, {name: Path(at) for name, at in saved["located"].items()})
