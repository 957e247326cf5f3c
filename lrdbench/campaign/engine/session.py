"""One invocation of the workflow: all that the Snakefile and its rules call."""

import atexit
import gc
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from lrdbench.campaign import jobs
from lrdbench.campaign.engine import console
from lrdbench.campaign.engine.dry_run import print_dry_run
from lrdbench.campaign.engine.final_warnings import print_closing_lines
from lrdbench.campaign.engine.profiles import check_profiles
from lrdbench.campaign.engine.snakemake_link import Engine
from lrdbench.campaign.loading import load_manifest
from lrdbench.campaign.planning import preparation
from lrdbench.campaign.planning.campaign import Campaign
from lrdbench.campaign.planning.plan import Plan
from lrdbench.campaign.planning.resources import folder_cost, request
from lrdbench.campaign.planning.rounds import read_rounds
from lrdbench.campaign.planning.saved import load_plan
from lrdbench.campaign.replay.outdated import find_outdated
from lrdbench.campaign.workers.pool import Workers
from lrdbench.core.errors import InputError, LrdbenchError
from lrdbench.runs import layout
from lrdbench.runs.contract import required_files
from lrdbench.runs.repair import repair, writing
from lrdbench.store import parts

# How `lrdbench run` names its manifest. With --configfile, Snakemake would parse it as well.
MANIFEST_KEY, BASE_DIR_KEY = "lrdbench_manifest", "lrdbench_base_dir"

# Past this, each job that writes the run folder gets a new worker, which frees its memory after.
_MOST_FITS_OF_A_SMALL_RUN = 300_000
_DRAWING_PROCESSES = 4

InputFunction = Callable[[Any], list[Any]]


class Session:
    def __init__(self, campaign: Campaign, *, progress: bool = False) -> None:
        self.campaign = campaign
        self.engine: Engine
        self._wants_bar = progress
        self._bar: console.ProgressBar | None = None
        self._held = ExitStack()
        self._starting = threading.Lock()
        # What a job holds while it works.
        self._core: AbstractContextManager[Any] = nullcontext()
        self._workers: Workers | None = None
        self._warned: set[str] = set()

    @classmethod
    def of(cls, workflow: Any) -> "Session":
        engine = Engine(workflow)
        try:
            # `lrdbench run` has made the session already, and then started Snakemake in-process.
            session = engine.caller or cls(_campaign_from(engine))
        except LrdbenchError as error:
            sys.exit(console.print_error(error))
        session.engine = engine
        if workers := session.campaign.manifest.settings.execution.max_workers:
            engine.cap("fit_slots", workers)
        atexit.register(gc.freeze)  # skip a last garbage collection, which would only delay exit
        atexit.register(session.close)
        return session

    @cached_property
    def plan(self) -> Plan:
        """The plan, made on first use: only then is it known whether jobs will really run."""
        engine = self.engine
        with self._stopping_on_errors():
            if not engine.is_main:
                return load_plan(self.campaign)
            if engine.executes:
                return self._plan_under_lock()
            cluster, refit = engine.submits_to_cluster, engine.forces("fit")
            plan = preparation.preview(self.campaign, cluster=cluster, refit=refit)
            if engine.is_dry_run:
                print_dry_run(plan)
            return plan

    def _plan_under_lock(self) -> Plan:
        campaign = self.campaign
        self._held.enter_context(parts.opened(campaign.writable_stores, console.note_waiting))
        preparation.empty_private_store(campaign)
        console.note("note", repair(campaign.folder))
        outdated = set()
        if self.engine.forces("fit"):  # an old calibration table would bias the new intervals
            outdated = campaign.stored_results(campaign.estimators)
        if campaign.has_user_code:
            outdated = find_outdated(campaign, self.workers, self._warn, outdated)
        plan = preparation.prepare(campaign, outdated, cluster=self.engine.submits_to_cluster)
        self._held.callback(self._finish)
        return plan

    def _warn(self, message: str) -> None:
        if message not in self._warned:
            self._warned.add(message)
            console.note("warning", [message])

    def _finish(self) -> None:
        """Print the closing lines. Snakemake's ``onsuccess`` is skipped if nothing ran."""
        campaign = self.campaign
        if campaign.is_finished and (campaign.folder / layout.ESTIMATES).exists():
            print_closing_lines(campaign.folder)
            preparation.empty_private_store(campaign)

    # Files, for the rules.

    def in_run(self, *names: str) -> list[str]:
        return [str(self.campaign.folder / name) for name in names]

    def required(self, prefix: str = "") -> list[str]:
        """The files that the output contract asks of this run."""
        names = required_files(self.campaign.manifest.mode)
        return self.in_run(*(name for name in names if name.startswith(prefix)))

    def targets(self, wildcards: Any) -> list[str]:
        if not self.engine.is_main:
            return []
        plan, campaign = self.plan, self.campaign
        targets = self.required() + self.in_run(layout.ESTIMATES)
        targets += [str(campaign.published)] * (len(campaign.writable_stores) > 1)
        # A dry run does not remove the stale folder, so ask for the results directly.
        if plan.needs_repair and self.engine.is_dry_run:
            targets += self._stored(plan.results)
        return targets

    def after(self, checkpoint: Any, inputs: InputFunction) -> InputFunction:
        """Delay an input function until ``precision`` has chosen the numbers of replicates."""

        def when_settled(wildcards: Any) -> list[Any]:
            if self.engine.is_main and self.campaign.manifest.settings.precision:
                plan = self.plan
                rounds = read_rounds(self.campaign.folder)
                if rounds and rounds[-1].next_replicates != plan.campaign.replicates:
                    self._extend(rounds[-1].next_replicates)
                if not (rounds and rounds[-1].is_last):
                    checkpoint.get(round=len(rounds) + 1)  # raises; Snakemake asks again later
            return inputs(wildcards)

        return when_settled

    def _extend(self, replicates: list[int]) -> None:
        done = self.plan.campaign.n_fits - self.plan.counts()["n_fits_stored"]
        with self._stopping_on_errors():
            cluster = self.engine.submits_to_cluster
            self.plan = preparation.extend(self.plan, replicates, cluster=cluster)
        if self._bar:
            self._bar.resize(self.plan.campaign.n_fits, done + self.plan.counts()["n_fits_stored"])

    def records(self, wildcards: Any) -> list[Any]:
        return self._stored(self.plan.paths([self.campaign.records]))

    def results(self, wildcards: Any) -> list[Any]:
        return self._stored(self.plan.results)

    def inputs(self, pattern: str) -> InputFunction:
        """The input function of a rule whose output, in the store, has this pattern."""

        def inputs(wildcards: Any) -> list[Any]:
            output = Path(pattern.format(**wildcards))
            # A stored result declares no inputs, so that it is not redone if they are deleted.
            if output.exists() and not self.engine.forces_jobs:
                return []
            return self._stored(self.plan.jobs[output].inputs(self.plan.context))

        return inputs

    def _stored(self, paths: Iterable[Path]) -> list[Any]:
        """Store paths are content hashes, so tell Snakemake to ignore modification times."""
        from snakemake.io import ancient

        if not self.engine.is_main:
            return []
        names = list(dict.fromkeys(map(str, paths)))
        return names if self.engine.forces_jobs else [ancient(name) for name in names]

    def resources(self, pattern: str = "") -> dict[str, Callable[..., int]]:
        """For a rule with this output in the store. Local jobs ask for nothing."""

        def amount(name: str) -> Callable[..., Any]:
            def evaluate(wildcards: Any, attempt: int) -> int:
                if not self.engine.submits_to_cluster:
                    return 0
                plan = self.plan
                job = plan.jobs.get(Path(pattern.format(**wildcards)))
                cost = job.cost(plan.context) if job else folder_cost(plan.campaign)
                return request(plan.campaign, cost, attempt)[name]

            return evaluate

        return {name: amount(name) for name in ("mem_mb", "runtime")}

    # Running.

    @property
    def workers(self) -> Workers:
        with self._starting:
            if self._workers is None:
                self._workers = Workers()
                self._held.callback(self._workers.close)
            return self._workers

    @property
    def finished(self) -> bool:
        return self.campaign.is_finished

    def start(self) -> None:
        self._held.enter_context(writing(self.campaign.folder))
        if self.engine.submits_to_cluster:
            return  # Snakemake's own handlers cancel the submitted jobs
        self.engine.lift_rate_limit()
        self.engine.skip_incomplete_markers()
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, self._interrupt)
        if self._is_large:  # its jobs are few and long, and it has no memory to spare
            self.engine.weigh_all_jobs()
        else:
            self._core = threading.Semaphore(self.engine.cores)
            self.engine.start_jobs_ahead()
            report = self.campaign.manifest.settings.report
            wanted = report.figure_set != [], "latex" in report.formats
            self.workers.for_report.start(jobs.import_report, *wanted)
        if self._wants_bar:
            self._bar = console.ProgressBar(self.plan.campaign.n_fits)
            self._bar.update("starting", self.plan.counts()["n_fits_stored"])

    def run(self, rule: str, output: str) -> None:
        """Do a job that writes to the store."""
        with self._running(rule):
            self.plan.jobs[Path(output)].run(self.plan.context, self.workers, Path(output))
        if self._bar and rule == "fit":
            self._bar.update(rule, sum(span.size for span in self.plan.by_path[Path(output)].spans))

    def write(self, rule: str, *args: Any) -> None:
        """Do the job that `jobs` has under this rule's name."""
        with self._running(rule):
            if self._is_large:
                if rule == "collect":
                    self.workers.stop_idle()
                self.workers.call_once(jobs.run, rule, self.plan, *args)
            elif rule == "report":
                self.workers.for_report.call(jobs.run, rule, self.plan, *args)
            else:
                self.workers.call(jobs.run, rule, self.plan, *args)

    @property
    def _is_large(self) -> bool:
        return self.plan.campaign.n_fits > _MOST_FITS_OF_A_SMALL_RUN

    def report_threads(self, wildcards: Any) -> int:
        """How many processes draw figures; Snakemake lowers this to its cores.

        A large run uses one, because the other cores are writing tables.
        """
        is_local = self.engine.is_main and not self.engine.submits_to_cluster
        return _DRAWING_PROCESSES if is_local and not self._is_large else 1

    @contextmanager
    def _running(self, rule: str) -> Iterator[None]:
        with self._core, self._stopping_on_errors():
            if self._bar:
                self._bar.update(rule.replace("_", " "))
            yield

    @contextmanager
    def _stopping_on_errors(self) -> Iterator[None]:
        try:
            yield
        except (LrdbenchError, OSError) as error:
            self._close_bar("stopped")
            console.stop_now(console.print_error(error))

    def announce(self) -> None:
        folder = self.campaign.folder
        console.print_pairs(
            {
                "run_id": self.campaign.run_id,
                "result_store": folder.absolute(),
                "html_report": folder / layout.REPORT,
            }
        )

    def close(self) -> None:
        self._close_bar("done" if self.finished else "stopped")
        self._held.close()

    def _close_bar(self, state: str) -> None:
        bar, self._bar = self._bar, None
        if bar:
            bar.update(state)
            bar.close()

    def _interrupt(self, number: int, frame: Any) -> None:
        self._close_bar("stopped")
        console.note("note", ["stopped; finished fits are kept, and the same command resumes"])
        console.stop_now(128 + number)


def _campaign_from(engine: Engine) -> Campaign:
    config, files = engine.command_line_config, engine.config_files
    if MANIFEST_KEY in config:
        paths = (unquote(str(config[key])) for key in (MANIFEST_KEY, BASE_DIR_KEY))
        return Campaign(load_manifest(next(paths), base_dir=next(paths)))
    if len(files) != 1:
        raise InputError("name one manifest: snakemake --configfile MANIFEST")
    if config:
        raise InputError(
            f"--config cannot change a manifest; set {', '.join(config)} in {files[0]}"
        )
    manifest = load_manifest(files[0])
    if engine.is_main:
        check_profiles()
        console.note("warning", manifest.warnings)
    return Campaign(manifest)
