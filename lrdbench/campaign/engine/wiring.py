"""The inputs and resources of rules, which only the plan knows."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from snakemake.io import ancient, local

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
            if len(campaign.writable_stores) > 1:
                wanted.append(campaign.published)
            files = [local(str(path)) for path in wanted]
            if session.was_linked and not engine.forces_jobs:
                files = [ancient(file) if Path(file).exists() else file for file in files]
            # Snakemake makes a missing input only for a job that has some other reason to run.
            nudge = session.study.nudge
            if (not session.was_linked or engine.reruns_if_inputs_change) and nudge.exists():
                files.append(local(str(nudge)))
            # A dry run does not remove the stale folder, so ask for the results directly.
            if plan.needs_repair and engine.is_dry_run:
                files += self._stored(plan.results)
            return files

        return files

    def after_precision(self, checkpoints: Any, inputs: InputFunction) -> InputFunction:
        """Delay an input function until ``precision`` has chosen the numbers of replicates."""

        def when_settled(wildcards: Any) -> list[Any]:
            session = self.session
            if self._is_another_run(wildcards):
                return _no_such_job(session.study.export_root / wildcards.run)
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
            plan, engine = self.session.plan, self.session.engine
            output = Path(pattern.format(**wildcards))
            if engine.forces_jobs or not output.exists():
                return self._stored(plan.jobs[output].inputs(plan.context))
            # A stored result is not redone, whatever has become of the files that it was made from.
            return _no_such_job(output) if engine.reruns_if_inputs_change else []

        return inputs

    def _stored(self, paths: Iterable[Path]) -> list[Any]:
        """Store paths are content hashes, so the modification times of stored files do not count.

        A file that is yet to be made must not be `ancient`: if it appears just as a checkpoint
        ends, Snakemake drops every job that waits for it.
        """
        engine = self.session.engine
        if not engine.is_main:
            return []
        is_forced = engine.forces_jobs
        return [
            ancient(local(str(path))) if path in self._found and not is_forced else local(str(path))
            for path in dict.fromkeys(paths)
        ]

    @cached_property
    def _found(self) -> set[Path]:
        return {path for path in self.session.plan.used.values() if path.exists()}

    def resources(self, pattern: str = "") -> dict[str, Callable[..., int]]:
        """For a rule with this output in the store. Local jobs ask for nothing."""
        if self.session.is_plain:  # Snakemake would call these several times for each job
            return {}

        def amount(name: str) -> Callable[..., Any]:
            def evaluate(wildcards: Any, attempt: int) -> int:
                if self._is_another_run(wildcards):  # a forced job would delete its files
                    with self.session.stopping_on_errors():
                        raise InputError(f"{wildcards.run} is an earlier run; it is left as it is")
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


def _no_such_job(output: Path) -> list[Any]:
    """An input that nothing makes, so that Snakemake takes the output as given."""
    return [local(f"{output}.is-not-made-again")]
