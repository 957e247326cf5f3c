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
    def is_imported(self) -> bool:
        """Whether another Snakefile has this one as a module, or includes it."""
        return len(self.workflow.included_stack) > 1

    def name_of(self, rule: str) -> str:
        """As ``use rule ... as`` has renamed it; ask while the Snakefile is being parsed."""
        return self.workflow.modifier.modify_rulename(rule)

    @property
    def shares_files(self) -> bool:
        """Whether every job sees the files that the others write."""
        settings = self.workflow.storage_settings
        return not settings or "input-output" in map(str, settings.shared_fs_usage)

    @property
    def is_main(self) -> bool:
        """False inside a cluster job, which parses the Snakefile again."""
        return str(self.workflow.exec_mode) == "default"

    @property
    def is_dry_run(self) -> bool:
        return bool(self.workflow.output_settings.dryrun)

    # The rest are known only after the Snakefile is parsed, so read them from input
    # functions.

    @property
    def executes(self) -> bool:
        """False for ``-n``, and for ``--dag``, ``--summary`` and other inspections."""
        return self.workflow.executor_plugin is not None and not self.is_dry_run

    @property
    def submits_to_cluster(self) -> bool:
        return self.workflow.executor_plugin is not None and bool(self.workflow.non_local_exec)

    @property
    def starts_jobs_slowly(self) -> bool:
        """Unless jobs run in threads, each starts Snakemake anew."""
        settings = self.workflow.execution_settings
        return self.submits_to_cluster or not (settings and settings.use_threads)

    @property
    def reruns_if_inputs_change(self) -> bool:
        settings = self.workflow.dag_settings
        return bool(settings) and "input" in map(str, settings.rerun_triggers)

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

        No setting turns it off, and its timer keeps the process alive for a second after the run.
        """
        self.workflow.scheduler.job_rate_limiter = None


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
