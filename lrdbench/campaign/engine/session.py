"""One invocation of the workflow: it makes a study's plan, and does its jobs."""

import atexit
import gc
import shutil
import signal
import sys
import threading
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, chdir, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from lrdbench.campaign import jobs
from lrdbench.campaign.engine import console
from lrdbench.campaign.engine.dry_run import print_dry_run
from lrdbench.campaign.engine.environments import build_environments
from lrdbench.campaign.engine.final_warnings import never_worked, print_final_warnings
from lrdbench.campaign.engine.profiles import check_profiles, options
from lrdbench.campaign.engine.snakemake_link import Engine
from lrdbench.campaign.engine.study_config import StudyConfig
from lrdbench.campaign.planning import preparation
from lrdbench.campaign.planning.campaign import Campaign
from lrdbench.campaign.planning.places import module_store
from lrdbench.campaign.planning.plan import Plan
from lrdbench.campaign.planning.saved import load_plan
from lrdbench.campaign.replay.outdated import find_outdated
from lrdbench.campaign.stages.fit import FitStage
from lrdbench.campaign.stages.stage import PlannedFile
from lrdbench.campaign.workers.pool import Workers
from lrdbench.core.errors import InputError, LrdbenchError
from lrdbench.manifest.model import Manifest
from lrdbench.runs import layout
from lrdbench.runs.repair import repair, writing
from lrdbench.store import parts
from lrdbench.store.files import write_bytes

# Past this, each job that writes the run folder gets a new worker, which frees its memory after.
_MOST_FITS_OF_A_SMALL_RUN = 300_000
# Snakemake dates a folder by this file, or else by the folder's own time, which every run changes.
_TIMESTAMP = ".snakemake_timestamp"

# Snakemake reads a module's Snakefile again for each `use rule`, and all must share one session.
_SESSIONS: list["Session"] = []


@dataclass
class Launch:
    """What `launch` hands to the Snakefile, which it runs in its own process."""

    # None if Snakemake's arguments may change it.
    manifest: Manifest | None
    # On this machine, with our profile and no arguments for Snakemake.
    is_plain: bool
    session: "Session | None" = None


class Session:
    def __init__(self, study: StudyConfig, engine: Engine) -> None:
        self.study, self.engine = study, engine
        self._launch: Launch | None = engine.caller
        # Whether it has ended with a finished folder, as --dag and --until do not.
        self.has_run = False
        # Whether the study's link led to its finished folder when the plan was made.
        self.was_linked = True
        self._fit_rule = ""
        # The user's parts that gave no result at all.
        self._failures: list[str] = []
        # With --directory, Snakemake has left it again by the time that the session closes.
        self._workdir = Path.cwd()
        self._bar: console.ProgressBar | None = None
        self._held = ExitStack()
        self._starting = threading.Lock()
        self._workers: Workers | None = None
        self._warned: set[str] = set()

    @classmethod
    def of(cls, workflow: Any, config: Mapping[str, Any]) -> "Session":
        engine = Engine(workflow)
        others = [each for each in _SESSIONS if each.engine.workflow is workflow]
        with _exiting_on_errors():
            if not engine.shares_files:
                raise InputError(
                    "lrdbench's jobs pass their results through a store on a file system that "
                    "they share, and this run has none (--shared-fs-usage lacks input-output)"
                )
            launch: Launch | None = engine.caller
            given = launch and launch.manifest
            study = StudyConfig.of(given) if given else StudyConfig.from_config(engine, config)
            if known := next((each for each in others if each._is_for(study)), None):
                return known
            if engine.is_main and not launch:
                check_profiles()
            session = cls(study, engine)
        if not (_SESSIONS or launch):
            atexit.register(_exit_on_failures)  # first, so that it runs after every session's end
        _SESSIONS.append(session)
        if launch:
            launch.session = session
        atexit.register(gc.freeze)  # skip a last garbage collection, which would only delay exit
        atexit.register(session.close)
        return session

    def _is_for(self, study: StudyConfig) -> bool:
        own = self.study
        if own.settings == study.settings:
            return True
        same_name = (own.export_root, own.run_pattern) == (study.export_root, study.run_pattern)
        if same_name or own.link == study.link:
            raise InputError(
                f"two studies in this workflow would write to the same files in {own.export_root}; "
                "give each its own name and its own manifest_id"
            )
        return False

    def parsed(self, rules: Any) -> None:
        """Take note of what a module's user has made of the rules."""
        self._fit_rule = self._fit_rule or self.engine.name_of("fit")
        if Path(rules.result.output[0]) != self.study.link:
            message = "lrdbench cannot take a module's prefix; set report.export_root instead"
            sys.exit(console.print_error(InputError(message)))

    @cached_property
    def campaign(self) -> Campaign:
        with _exiting_on_errors():
            manifest = self.study.manifest
            if self.engine.is_main and not self._launch:
                console.note("warning", manifest.warnings)
            if self.engine.is_main and not self.engine.is_dry_run:
                build_environments(manifest, options().conda_prefix)
            return Campaign(manifest, is_imported=self.study.is_imported)

    @property
    def store(self) -> Path:
        return module_store(self.study.settings) if self.study.is_imported else self.campaign.store

    @cached_property
    def plan(self) -> Plan:
        """The plan, made on first use: only then is it known whether jobs will really run."""
        engine = self.engine
        with self.stopping_on_errors():
            if not engine.is_main:
                return load_plan(self.campaign)
            if engine.executes:
                return self._plan_under_lock()
            packed, refit = engine.starts_jobs_slowly, engine.forces(self._fit_rule)
            plan = preparation.preview(self.campaign, packed=packed, refit=refit)
            if engine.is_dry_run and not self.study.is_imported:
                print_dry_run(plan)
            return plan

    def _plan_under_lock(self) -> Plan:
        campaign = self.campaign
        self._held.enter_context(parts.opened(campaign.writable_stores, console.note_waiting))
        preparation.empty_private_store(campaign)
        console.note("note", repair(campaign.folder))
        outdated = set()
        if self.engine.forces(self._fit_rule):  # an old calibration table would bias the intervals
            outdated = campaign.stored_results(campaign.estimators)
        if campaign.has_user_code:
            outdated = find_outdated(campaign, self.workers, self._warn, outdated)
        plan = preparation.prepare(campaign, outdated, packed=self.engine.starts_jobs_slowly)
        self._held.enter_context(writing(campaign.folder))
        folder = campaign.folder.resolve()
        is_dated = not self.study.is_imported or (folder / _TIMESTAMP).exists()
        self.was_linked = campaign.is_finished and is_dated and self.study.link.resolve() == folder
        if not self.was_linked:
            write_bytes(self.study.nudge, plan.writer.encode())
        self._held.callback(self._finish)
        return plan

    def _warn(self, message: str) -> None:
        if message not in self._warned:
            self._warned.add(message)
            console.note("warning", [message])

    def _finish(self) -> None:
        """Print the final warnings. Snakemake's ``onsuccess`` is skipped if nothing ran."""
        campaign = self.campaign
        if campaign.is_finished and (campaign.folder / layout.ESTIMATES).exists():
            self.has_run = True
            print_final_warnings(campaign.folder)
            self._failures = never_worked(campaign.manifest, campaign.folder)
            preparation.empty_private_store(campaign)
            if not self._launch:
                console.note("html_report", [self._workdir / campaign.folder / layout.REPORT])

    def link(self) -> None:
        link, folder = self.study.link, self.plan.campaign.folder
        if self.study.is_imported:
            (folder / _TIMESTAMP).touch()
        try:
            link.symlink_to(Path("..", folder.name), target_is_directory=True)
        except OSError:  # a file system without links
            shutil.copytree(folder, link)

    def extend(self, replicates: list[int]) -> None:
        done = self.plan.campaign.n_fits - self.plan.counts()["n_fits_stored"]
        with self.stopping_on_errors():
            packed = self.engine.starts_jobs_slowly
            self.plan = preparation.extend(self.plan, replicates, packed=packed)
        if self._bar:
            self._bar.resize(self.plan.campaign.n_fits, done + self.plan.counts()["n_fits_stored"])

    @property
    def workers(self) -> Workers:
        with self._starting:
            if self._workers is None:
                self._workers = Workers()
                self._held.callback(self._workers.close)
            return self._workers

    def start(self) -> None:
        """Comfort and speed for a workflow of its own. Nothing that a module needs is here."""
        if self.engine.starts_jobs_slowly:
            return  # Snakemake's own handlers end the jobs that it has started
        self.engine.lift_rate_limit()
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, self._interrupt)
        if not self.is_large:  # a large run has no memory to spare yet
            self._import_report(with_curves=False)
        if self.is_plain and sys.stderr.isatty():
            self._bar = console.ProgressBar(self.plan.campaign.n_fits)
            self._bar.update("starting", self.plan.counts()["n_fits_stored"])

    def _import_report(self, *, with_curves: bool) -> None:
        report, cells = self.campaign.manifest.settings.report, self.campaign.manifest.cells
        curves = with_curves and len(cells) > 1 and bool(cells[0].spec.truths)
        wanted = report.figure_set != [], "latex" in report.formats, curves
        self.workers.for_report.start(jobs.import_report, *wanted)

    def run(self, output: str) -> None:
        """Do the job that writes this file of the store."""
        job = self.plan.jobs[Path(output)]
        is_fit = isinstance(job, PlannedFile) and type(job.stage) is FitStage
        with self._running("fit" if is_fit else "prepare"):
            job.run(self.plan.context, self.workers, Path(output))
        if self._bar and is_fit:
            self._bar.update(
                "fit", sum(span.size for span in self.plan.by_path[Path(output)].spans)
            )

    def write(self, rule: str, *args: Any) -> None:
        """Do the job that `jobs` has under this rule's name."""
        with self._running(rule):
            if not self.engine.is_main:  # the job has a process of its own already
                jobs.run(rule, self.plan, *args)
                return
            call = self.workers.call_once if self.is_large else self.workers.call
            if rule == "collect":  # it runs alone, so a core is free
                if self.is_large:
                    self.workers.stop_idle()
                self._import_report(with_curves=True)
            elif rule == "report":
                call = self.workers.for_report.call
            call(jobs.run, rule, self.plan, *args)

    @property
    def is_plain(self) -> bool:
        return bool(self._launch and self._launch.is_plain)

    @property
    def is_large(self) -> bool:
        return self.plan.campaign.n_fits > _MOST_FITS_OF_A_SMALL_RUN

    @contextmanager
    def _running(self, rule: str) -> Iterator[None]:
        with self.stopping_on_errors():
            if self._bar:
                self._bar.update(rule.replace("_", " "))
            yield

    @contextmanager
    def stopping_on_errors(self) -> Iterator[None]:
        try:
            yield
        except (LrdbenchError, OSError) as error:
            self._close_bar("stopped")
            status = console.print_error(error)
            if self.study.is_imported and self.engine.is_main:  # the user's other jobs go on
                raise _unwinding(status) from None
            console.stop_now(status)

    def announce(self) -> None:
        folder = self.campaign.folder
        if self._workdir != Path.cwd():
            folder = self._workdir / folder
        console.print_pairs(
            {
                "run_id": self.campaign.run_id,
                "result_store": folder.absolute(),
                "html_report": folder / layout.REPORT,
            }
        )

    def require_results(self) -> None:
        """Fail, now that the report is written, if a part of the user's own never worked."""
        if self._failures:
            raise LrdbenchError("\n".join(self._failures))

    def close(self) -> None:
        with chdir(self._workdir):
            self._close_bar("done" if self._bar and self.campaign.is_finished else "stopped")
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


def _exit_on_failures() -> None:
    """Under ``snakemake`` this is the only hook that runs when there was nothing to be done."""
    try:
        for session in _SESSIONS:
            session.require_results()
    except LrdbenchError as error:
        console.stop_now(console.print_error(error))


@contextmanager
def _exiting_on_errors() -> Iterator[None]:
    """Snakemake would add a traceback."""
    try:
        yield
    except LrdbenchError as error:
        sys.exit(console.print_error(error))


def _unwinding(status: int) -> BaseException:
    """What ends a job, or the planning, so that Snakemake still releases its lock."""
    from snakemake.exceptions import WorkflowError

    in_a_job = threading.current_thread() is not threading.main_thread()
    return WorkflowError("see the error above") if in_a_job else SystemExit(status)
