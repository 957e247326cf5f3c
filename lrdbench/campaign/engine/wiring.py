"""The inputs and resources of rules, which only the plan knows."""

import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from snakemake.io import ancient, local

from lrdbench.campaign.engine import console
from lrdbench.campaign.engine.session import Session
from lrdbench.campaign.planning.resources import folder_cost, request
from lrdbench.campaign.planning.rounds import read_rounds
from lrdbench.core.errors import InputError
from lrdbench.core.identity import digest
from lrdbench.runs import layout

InputFunction = Callable[[Any], list[Any]]

_DRAWING_PROCESSES = 4


@dataclass
class Wiring:
    session: Session

    def finished_run(self, checkpoints: Any) -> InputFunction:
        def files(wildcards: Any) -> list[Any]:
            session, engine = self.session, self.session.engine
            if not engine.is_main:
                return []
            if session.study.waits_for_data:
                checkpoints.data.get()  # raises; Snakemake asks again when the files are there
            plan, campaign = session.plan, session.plan.campaign
            wanted = [campaign.folder / layout.SUMMARY]
            wanted += [campaign.published] * (len(campaign.writable_stores) > 1)
            files = [local(str(path)) for path in wanted]
            # A dry run does not remove the stale folder, so ask for the results directly.
            if plan.needs_repair and engine.is_dry_run:
                files += self._stored(plan.results)
            return files

        return files

    def after_precision(self, checkpoints: Any, inputs: InputFunction) -> InputFunction:
        """Delay an input function until ``precision`` has chosen the numbers of replicates."""

        def when_settled(wildcards: Any) -> list[Any]:
            session = self.session
            if self._is_another_run(wildcards):  # no rule makes this, so its files are left alone
                return [local(f"{session.study.export_root / wildcards.run}/.an-earlier-run")]
            if session.engine.is_main and session.study.settings.precision:
                campaign = session.plan.campaign
                rounds = read_rounds(campaign.folder)
                if rounds and rounds[-1].next_replicates != campaign.replicates:
                    session.extend(rounds[-1].next_replicates)
                if not (rounds and rounds[-1].is_last):
                    checkpoints.precision.get(run=campaign.folder.name, round=len(rounds) + 1)
            return inputs(wildcards)

        return when_settled

    def _is_another_run(self, wildcards: Any) -> bool:
        """The pattern of run folders also matches those of the study's earlier versions."""
        run = wildcards.get("run")
        return bool(run) and run != self.session.plan.campaign.folder.name

    def records(self, wildcards: Any) -> list[Any]:
        plan = self.session.plan
        return self._stored(plan.paths([plan.campaign.records]))

    def results(self, wildcards: Any) -> list[Any]:
        return self._stored(self.session.plan.results)

    def inputs(self, pattern: str) -> InputFunction:
        """The input function of a rule whose output, in the store, has this pattern."""

        def inputs(wildcards: Any) -> list[Any]:
            plan, output = self.session.plan, Path(pattern.format(**wildcards))
            paths = set(plan.jobs[output].inputs(plan.context))
            # A stored result is not redone because what it was made from has been deleted.
            is_kept = output.exists() and not self.session.engine.forces_jobs
            return (
                [] if is_kept and not all(map(Path.exists, paths)) else self._stored(sorted(paths))
            )

        return inputs

    def _stored(self, paths: Iterable[Path]) -> list[Any]:
        """Store paths are content hashes, so tell Snakemake to ignore modification times."""
        engine = self.session.engine
        names = [local(name) for name in dict.fromkeys(map(str, paths)) if engine.is_main]
        return names if engine.forces_jobs else [ancient(name) for name in names]

    def resources(self, pattern: str = "") -> dict[str, Callable[..., int]]:
        """For a rule with this output in the store. Local jobs ask for nothing."""

        def amount(name: str) -> Callable[..., Any]:
            def evaluate(wildcards: Any, attempt: int) -> int:
                if self._is_another_run(wildcards):  # a forced job would delete its files
                    error = InputError(
                        f"{wildcards.run} is an earlier run, which is not made again"
                    )
                    sys.exit(console.print_error(error))
                if not self.session.engine.submits_to_cluster:
                    return 0
                plan = self.session.plan
                job = plan.jobs.get(Path(pattern.format(**wildcards)))
                cost = job.cost(plan.context) if job else folder_cost(plan.campaign)
                return request(plan.campaign, cost, attempt)[name]

            return evaluate

        return {name: amount(name) for name in ("mem_mb", "runtime")}

    @property
    def fit_slot(self) -> dict[str, int]:
        """One of the study's ``max_workers``."""
        study = self.session.study
        if not (workers := study.settings.execution.max_workers):
            return {}
        name = f"fit_slots_{digest(str(study.link))[:6]}"
        self.session.engine.cap(name, workers)
        return {name: 1}

    def report_threads(self, wildcards: Any) -> int:
        """How many processes draw figures; Snakemake lowers this to its cores.

        A large run uses one, because the other cores are writing tables.
        """
        engine = self.session.engine
        is_local = engine.is_main and not engine.submits_to_cluster
        return _DRAWING_PROCESSES if is_local and not self.session.is_large else 1
