"""Which files a campaign needs: those that a store has, and jobs for the gaps."""

import json
import uuid
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from lrdbench.campaign.planning.campaign import Campaign
from lrdbench.campaign.stages import calibrate, train
from lrdbench.campaign.stages.job import Context, Job
from lrdbench.campaign.stages.stage import PlannedFile, RecordStage
from lrdbench.store import parts
from lrdbench.store.spans import MissingSpans, Span, pack

# Up to this many fits, a local job is one record x one estimator.
ONE_RECORD_JOBS = 2000
_SECONDS_A_SPAN = 1e-3
# The least seconds of work in a job, and the most jobs that the work is cut into.
_QUICK_JOBS, _PACKED_JOBS = (0.5, 512), (60.0, 2000)


@dataclass
class Plan:
    campaign: Campaign
    # This and `located` are as in `Context`.
    writer: str
    # The files of each stage, by the stage's folder.
    files: dict[str, list[PlannedFile]] = field(default_factory=dict)
    located: dict[str, Path] = field(default_factory=dict)
    # Stored files that are damaged, or hold only rows that are to be tried again.
    unusable: list[Path] = field(default_factory=list)
    # Stored files that must be made again, because a replay differed or a refit was forced.
    outdated: Collection[Path] = ()
    # The ids of the earlier runs whose files it reuses.
    writers: set[str] = field(default_factory=set)
    # The run folder is stale, although Snakemake may take it for finished.
    needs_repair: bool = False

    @cached_property
    def by_path(self) -> dict[Path, PlannedFile]:
        return {file.path: file for files in self.files.values() for file in files}

    @cached_property
    def context(self) -> Context:
        homes: dict[str, list[tuple[Span, Path]]] = {}
        for file in self.files[parts.RECORDS]:
            for span in file.spans:
                homes.setdefault(span.cell, []).append((span, file.path))
        homes = {cell: sorted(found) for cell, found in homes.items()}
        campaign = self.campaign
        return Context(campaign.manifest, campaign.cells, self.writer, homes, self.located)

    @cached_property
    def jobs(self) -> dict[Path, Job]:
        """The job that writes each file, whether or not it is stored: models come first."""
        campaign, located = self.campaign, self.located
        trained = (keyed for keyed in campaign.estimators if keyed.model_key)
        return {
            **{located[train.model_files(k)[0]]: train.TrainingJob(k.enrolled) for k in trained},
            **{located[name]: job for name, job in campaign.calibrations.items()},
            **self.by_path,
        }

    def paths(self, stages: Iterable[RecordStage]) -> list[Path]:
        return [file.path for stage in stages for file in self.files[stage.folder]]

    @property
    def results(self) -> list[Path]:
        """What the run folder's estimates are collected from."""
        campaign = self.campaign
        models = [self.located[name] for k in campaign.estimators for name in train.model_files(k)]
        return self.paths(campaign.result_stages) + models

    @property
    def used(self) -> dict[str, Path]:
        """Every file, by its name in a store."""
        named = {f"{file.stage.folder}/{path.name}": path for path, file in self.by_path.items()}
        return named | self.located

    def counts(self) -> dict[str, Any]:
        """What a dry run reports."""
        campaign = self.campaign
        cells = campaign.manifest.cells
        contaminated = sum(cell.size for cell in cells if cell.contamination)
        files = [file for stage in campaign.fits for file in self.files[stage.folder]]
        return {
            "mode": campaign.manifest.mode.value,
            "n_records": campaign.n_records,
            "n_estimators": len(campaign.estimators),
            "n_fit_jobs": campaign.n_fits,
            "n_clean": campaign.n_records - contaminated,
            "n_contaminated": contaminated,
            "n_preprocessed": sum(cell.size for cell in cells if cell.correction),
            "global_seed": campaign.manifest.global_seed,
            "n_fits_stored": sum(s.size for file in files if file.stored for s in file.spans),
        }


def make_plan(
    campaign: Campaign,
    *,
    packed: bool = False,
    outdated: Collection[Path] = (),
    earlier: Plan | None = None,
) -> Plan:
    """Scan the stores. Jobs are ``packed`` where each takes seconds to start, as on a cluster.

    ``earlier`` is a plan for fewer replicates that this run has carried out.
    """
    plan = Plan(campaign, earlier.writer if earlier else uuid.uuid4().hex, outdated=outdated)
    wanted = [Span(key, 0, cell.size) for key, cell in campaign.cells.items()]
    gaps = {stage: MissingSpans(wanted) for stage in campaign.stages}
    for stage, missing in gaps.items():
        done = [file for file in earlier.files[stage.folder] if not file.stored] if earlier else []
        missing.fill(span for file in done for span in file.spans)
        plan.files[stage.folder] = done + list(_stored_files(plan, stage, missing, done))
    if earlier:
        plan.located = earlier.located
    else:
        _locate_models_and_tables(plan)
        plan.needs_repair |= _folder_is_stale(plan, gaps)

    least_seconds, most_jobs = _PACKED_JOBS if packed else _QUICK_JOBS
    per_job = campaign.manifest.settings.execution.records_per_job
    if per_job is None and not packed and campaign.n_fits <= ONE_RECORD_JOBS:
        per_job = 1
    costs = {stage: campaign.record_seconds(stage) for stage in gaps}
    total = sum(
        span.size * costs[stage](span.cell) + _SECONDS_A_SPAN
        for stage, missing in gaps.items()
        for span in missing
    )
    seconds = max(least_seconds, total / most_jobs)
    for stage, missing in gaps.items():
        by_default = campaign.manifest.settings.execution.records_per_job is None
        if per_job and stage is not campaign.records and not (by_default and stage.prefers_batches):
            jobs = pack(missing, lambda cell: 1, per_job)
        else:
            jobs = pack(missing, costs[stage], seconds, _SECONDS_A_SPAN)
        folders = [root / stage.folder for root in campaign.readable_stores]
        taken = {path.name for folder in folders for path in folder.glob("*")}
        home = campaign.store / stage.folder
        plan.files[stage.folder] += [
            PlannedFile(stage, home / parts.part_name(job, taken), job, stored=False)
            for job in jobs
        ]
    return plan


def _stored_files(
    plan: Plan, stage: RecordStage, missing: MissingSpans, done: list[PlannedFile]
) -> Iterator[PlannedFile]:
    campaign = plan.campaign
    passed_over = {file.path for file in done}
    suspect = False
    for root in campaign.readable_stores:
        for path, footer in parts.scan(root / stage.folder, campaign.cells):
            if path in passed_over or path in plan.outdated:
                continue
            suspect |= footer is None or footer.unsettled > 0
            if footer is None or not footer.spans:
                plan.unusable.append(path)
            elif used := missing.fill(footer.spans):
                plan.writers |= set() if stage is campaign.records else {footer.writer}
                yield PlannedFile(stage, path, used, stored=True)
    plan.needs_repair |= suspect and stage is not campaign.records and any(missing)


def _folder_is_stale(plan: Plan, gaps: dict[RecordStage, MissingSpans]) -> bool:
    """Whether what the run folder holds may differ from what a run would give today."""
    campaign = plan.campaign
    if plan.outdated:
        return True
    if campaign.is_finished:
        if not campaign.manifest.settings.execution.cache_read:
            return True
        # The results of users' code can be replayed only while they are in the store.
        for stage in campaign.fits:
            if any(stage.keyed.plugin_hash or campaign.cells[gap.cell].code for gap in gaps[stage]):
                return True
    try:
        known = json.loads(campaign.saved_plan(campaign.store).read_bytes())["writers"]
    except (FileNotFoundError, ValueError, KeyError):
        return False
    return not plan.writers <= set(known)  # another campaign has redone fits that the two share


def _locate_models_and_tables(plan: Plan) -> None:
    campaign = plan.campaign
    models = [(train.model_files(keyed), train.is_whole) for keyed in campaign.estimators]
    tables = [([name], calibrate.is_whole) for name in campaign.calibrations]
    for names, is_whole in (*models, *tables):
        home = campaign.store
        for root in reversed(campaign.readable_stores):
            paths = [root / name for name in names]
            if not paths or not all(p.exists() and p not in plan.outdated for p in paths):
                continue
            if is_whole(paths[0]):
                home = root
            else:
                plan.unusable += paths
        plan.located |= {name: home / name for name in names}
