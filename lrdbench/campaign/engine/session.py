"""One invocation of the workflow: all that the Snakefile and its rules call."""

import atexit
import gc
import signal
import sys
import threading
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import Any, NoReturn
from urllib.parse import unquote

from lrdbench.campaign.engine import console
from lrdbench.campaign.engine.snakemake_link import Engine
from lrdbench.campaign.engine.workers import Workers
from lrdbench.campaign.loading import load_manifest
from lrdbench.campaign.planning.design import Design
from lrdbench.campaign.planning.plan import Plan, load_plan, make_plan, save_plan
from lrdbench.campaign.planning.resources import request
from lrdbench.core.errors import InputError, LrdbenchError
from lrdbench.runs import layout
from lrdbench.runs.contract import required_files
from lrdbench.store import parts as store

# How `lrdbench run` names its manifest. With --configfile, Snakemake would parse it as well.
MANIFEST_KEY, BASE_DIR_KEY = "lrdbench_manifest", "lrdbench_base_dir"


class Session:
    # Set by `lrdbench run`, which has checked its manifest and then starts Snakemake in-process.
    handed_over: "Session | None" = None

    def __init__(self, design: Design, *, progress: bool = False) -> None:
        self.design = design
        self.engine: Engine
        self._wants_bar = progress
        self._bar: console.ProgressBar | None = None
        self._resources = ExitStack()
        self._starting = threading.Lock()
        self._workers: Workers | None = None

    @classmethod
    def of(cls, workflow: Any) -> "Session":
        engine = Engine(workflow)
        try:
            session = cls.handed_over or cls(_design_from(engine))
        except LrdbenchError as error:
            sys.exit(console.print_error(error))
        session.engine = engine
        if workers := session.design.manifest.settings.execution.max_workers:
            engine.cap("fit_slots", workers)
        atexit.register(gc.freeze)  # a last collection of Snakemake's objects would only delay exit
        atexit.register(session.close)
        return session

    @cached_property
    def plan(self) -> Plan:
        """Made on first use, when Snakemake has settled whether jobs will really run."""
        try:
            if not self.engine.is_main:
                return load_plan(self.design)
            if self.engine.executes:
                return self._plan_under_lock()
            plan = make_plan(self.design, cluster=self.engine.submits_to_cluster)
        except (LrdbenchError, OSError) as error:
            self._abort(error)
        if self.engine.is_dry_run:
            console.print_counts(plan.counts())
        return plan

    def _plan_under_lock(self) -> Plan:
        design = self.design
        self._resources.enter_context(store.opened(design.writable_stores, console.note_waiting))
        design.folder.mkdir(parents=True, exist_ok=True)
        plan = make_plan(design, cluster=self.engine.submits_to_cluster, discard=True)
        save_plan(plan)
        return plan

    # Files, for the rules.

    def in_run(self, *names: str) -> list[str]:
        return [str(self.design.folder / name) for name in names]

    def required(self, prefix: str = "") -> list[str]:
        """The files that the output contract asks of this run."""
        names = required_files(self.design.manifest.mode)
        return self.in_run(*(name for name in names if name.startswith(prefix)))

    @property
    def published(self) -> str:
        return str(self.design.store / "published")

    def targets(self, wildcards: Any) -> list[str]:
        if not self.engine.is_main:
            return []
        _ = self.plan
        published = [self.published] if len(self.design.writable_stores) > 1 else []
        return self.required() + self.in_run(layout.ESTIMATES) + published

    def records(self, wildcards: Any) -> list[Any]:
        return self._stored(part.path for part in self.plan.parts[store.RECORDS])

    def results(self, wildcards: Any) -> list[Any]:
        plan = self.plan
        return self._stored(plan.files(self.design.sweeps) + plan.model_files(self.design.entrants))

    def shard_inputs(self, kind: str) -> Callable[[Any], list[Any]]:
        def inputs(wildcards: Any) -> list[Any]:
            shard = self.design.store / kind / wildcards.key / f"{wildcards.part}.parquet"
            return self._unless_stored(shard, self.plan.inputs)

        return inputs

    def table_inputs(self, wildcards: Any) -> list[Any]:
        name = f"{store.CALIBRATION}/{wildcards.key}.parquet"
        models = self.plan.model_files([self.plan.tables[name][0]])
        return self._unless_stored(self.design.store / name, lambda output: models)

    def _unless_stored(self, output: Path, inputs: Callable[[Path], list[Path]]) -> list[Any]:
        """A stored result needs nothing, so that losing its inputs does not redo it."""
        if output.exists() and not self.engine.forces_jobs:
            return []
        return self._stored(inputs(output))

    def _stored(self, paths: Iterable[Path]) -> list[Any]:
        """A stored file's name says what it holds, so its date means nothing."""
        from snakemake.io import ancient

        if not self.engine.is_main:
            return []
        names = list(dict.fromkeys(map(str, paths)))
        return names if self.engine.forces_jobs else [ancient(name) for name in names]

    def needs(self, pattern: str) -> dict[str, Callable[..., int]]:
        """Resource functions for a rule with this output; local jobs ask for nothing."""

        def amount(name: str) -> Callable[..., Any]:
            def evaluate(wildcards: Any, attempt: int) -> int:
                if not self.engine.submits_to_cluster:
                    return 0
                return request(self.plan, Path(pattern.format(**wildcards)), attempt)[name]

            return evaluate

        return {name: amount(name) for name in ("mem_mb", "runtime")}

    # Running.

    @property
    def workers(self) -> Workers:
        with self._starting:
            if self._workers is None:
                self._workers = Workers()
                self._resources.callback(self._workers.close)
            return self._workers

    @property
    def finished(self) -> bool:
        return (self.design.folder / layout.SUMMARY).exists()

    def start(self) -> None:
        if self.engine.submits_to_cluster:
            return  # Snakemake's own handlers cancel the submitted jobs
        self.engine.lift_rate_limit()
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, self._interrupt)
        # While the fits run, so that the report need not wait for its libraries.
        modules = ["lrdbench.campaign.jobs.results", "lrdbench.report.render"]
        modules += ["matplotlib.figure"] * (self.design.manifest.settings.report.figure_set != [])
        threading.Thread(target=self.workers.clerk.import_soon, args=modules, daemon=True).start()
        if self._wants_bar:
            self._bar = console.ProgressBar(self.design.n_fits)
            self._bar.update("starting", self.plan.counts()["n_fits_stored"])

    def run(self, stage: str, output: str) -> None:
        from lrdbench.campaign.jobs import stages

        if self._bar:
            self._bar.update(stage.replace("_", " "))
        try:
            getattr(stages, stage)(self.plan, self.workers, Path(output))
        except (LrdbenchError, OSError) as error:
            self._abort(error)
        folder, part = self.plan.by_path.get(Path(output), ("", None))
        if self._bar and part and folder.startswith(store.FITS):
            self._bar.update(stage, sum(span.size for span in part.spans))

    def announce(self) -> None:
        folder = self.design.folder
        console.print_pairs(
            {
                "run_id": self.design.run_id,
                "result_store": folder.absolute(),
                "html_report": folder / layout.REPORT,
            }
        )

    def close(self) -> None:
        self._close_bar("done" if self.finished else "stopped")
        self._resources.close()

    def _close_bar(self, state: str) -> None:
        bar, self._bar = self._bar, None
        if bar:
            bar.update(state)
            bar.close()

    def _interrupt(self, number: int, frame: Any) -> None:
        self._close_bar("stopped")
        console.note("note", ["stopped; finished fits are kept, and the same command resumes"])
        console.stop_now(128 + number)

    def _abort(self, error: Exception) -> NoReturn:
        self._close_bar("stopped")
        console.stop_now(console.print_error(error))


def _design_from(engine: Engine) -> Design:
    config, files = engine.command_line_config, engine.config_files
    if MANIFEST_KEY in config:
        paths = (unquote(str(config[key])) for key in (MANIFEST_KEY, BASE_DIR_KEY))
        return Design(load_manifest(next(paths), base_dir=next(paths)))
    if len(files) != 1:
        raise InputError("name one manifest: snakemake --configfile MANIFEST")
    if config:
        raise InputError(
            f"--config cannot change a manifest; set {', '.join(config)} in {files[0]}"
        )
    manifest = load_manifest(files[0])
    if engine.is_main:
        console.note("warning", manifest.warnings)
    return Design(manifest)
