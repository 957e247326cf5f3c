"""Every use of Snakemake beyond its documented command line and Snakefile syntax.

``tests/workflow/test_snakemake_link.py`` fails if one of them changes.
"""

import io
import logging
from contextlib import nullcontext, redirect_stderr
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from typing import Any

# Snakemake passes only text to a Snakefile. This holds an object while `run_snakemake` lasts.
_caller: ContextVar[Any] = ContextVar("caller", default=None)


@dataclass(frozen=True)
class Engine:
    """A view of the Snakefile's ``workflow`` object."""

    workflow: Any

    @property
    def caller(self) -> Any:
        """What `run_snakemake` was given; None under the ``snakemake`` command."""
        return _caller.get()

    @property
    def config_files(self) -> list[Path]:
        return [Path(file) for file in self.workflow.configfiles]

    @property
    def command_line_config(self) -> dict[str, Any]:
        """What ``--config`` gave, without what the files did."""
        return dict(self.workflow.config_settings.config or {})

    @property
    def is_main(self) -> bool:
        """False inside a cluster job, which parses the Snakefile again."""
        return str(self.workflow.exec_mode) == "default"

    @property
    def is_dry_run(self) -> bool:
        return bool(self.workflow.output_settings.dryrun)

    # The next three are known only after the Snakefile is parsed, so read them from input
    # functions.

    @property
    def executes(self) -> bool:
        """False for ``-n``, and for ``--dag``, ``--summary`` and other inspections."""
        return self.workflow.executor_plugin is not None and not self.is_dry_run

    @property
    def submits_to_cluster(self) -> bool:
        return self.workflow.executor_plugin is not None and bool(self.workflow.non_local_exec)

    @property
    def forces_jobs(self) -> bool:
        settings = self.workflow.dag_settings
        return bool(settings and (settings.forcerun or settings.forceall))

    def forces(self, rule: str) -> bool:
        settings = self.workflow.dag_settings
        return bool(settings and (settings.forceall or rule in settings.forcerun))

    def cap(self, resource: str, amount: int) -> None:
        """As ``--resources resource=amount`` would."""
        self.workflow.register_resource(resource, amount)

    def lift_rate_limit(self) -> None:
        """Remove Snakemake's limit on jobs per second; call this from ``onstart``.

        No setting turns the limit off, and its timers cause many extra scheduling rounds.
        """
        self.workflow.scheduler.job_rate_limiter = None

    def weigh_all_jobs(self) -> None:
        """Undo ``--scheduler-subsample``, which hides most priorities; call from ``onstart``."""
        self.workflow.scheduler.subsample = None

    @property
    def cores(self) -> int:
        return self.workflow.cores

    def start_jobs_ahead(self) -> None:
        """Let Snakemake start more jobs than there are cores; call this from ``onstart``.

        Starting a job takes it as long as a small fit does, and a core would be idle meanwhile.
        The caller must make the extra jobs wait. Snakemake has threads for five of them.
        """
        self.workflow.scheduler.resources["_cores"] += min(self.cores, 5)

    def skip_incomplete_markers(self) -> None:
        """Stop Snakemake writing a file that marks each running job; call this from ``onstart``.

        Our outputs appear whole or not at all, so nothing reads these markers.
        """
        self.workflow.persistence.started = lambda job, external_jobid=None: None


def run_snakemake(arguments: list[str], *, errors_only: bool, caller: Any = None) -> int:
    """Run Snakemake's command line in this process. Its Python API would ignore profiles."""
    from snakemake.cli import args_to_api, parse_args
    from snakemake.logging import logger

    def is_error(record: logging.LogRecord) -> bool:
        return record.levelno >= logging.ERROR

    # We filter the output ourselves: `--quiet all` would hide errors too, yet still print the line
    # that names the profile.
    with redirect_stderr(io.StringIO()) if errors_only else nullcontext():
        parser, parsed = parse_args(arguments)
    if errors_only:
        logger.addFilter(is_error)
    token = _caller.set(caller)
    try:
        return 0 if args_to_api(parsed, parser) else 1
    finally:
        _caller.reset(token)
        logger.removeFilter(is_error)
