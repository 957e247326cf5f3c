"""What the profiles call, before Snakemake reads the manifest or the Snakefile."""

import functools
import re
import subprocess
import sys
from importlib.util import find_spec

from lrdbench.campaign.engine.console import print_error
from lrdbench.campaign.engine.profiles import options
from lrdbench.campaign.workers.forkserver import collect_garbage_rarely, start_ahead
from lrdbench.core.errors import InputError, LrdbenchError, ManifestError
from lrdbench.manifest.document import read_document

# The SLURM plug-in lets up to 180 seconds pass between two looks at the queue.
_LEAST_JOB_AGE = 240


def check_command_line() -> None:
    """Read the manifest first, since Snakemake parses ``--configfile`` ahead of the Snakefile.

    It would lose the line of a syntax error, expand an alias bomb, and run a file that has
    ``__use_yte__`` as code.
    """
    for path in options().configfile:
        try:
            document = read_document(path)
            if "__use_yte__" in document.data:
                document.error(("__use_yte__",), "a manifest cannot be a template")
                document.raise_problems()
        except ManifestError as error:
            sys.exit(print_error(error))


def prepare_local_run() -> None:
    collect_garbage_rarely()
    if options().configfile:
        start_ahead(sys.argv[1:])
    check_command_line()


def executor(name: str, extra: str) -> str:
    """The name of an executor, once it is known to be installed."""
    if find_spec(f"snakemake_executor_plugin_{name.replace('-', '_')}") is None:
        advice = f'install it from the lrdbench source folder with: pip install ".[{extra}]"'
        sys.exit(print_error(InputError(f"this profile needs the {name} executor; {advice}")))
    return name


@functools.cache
def slurm_status_command() -> str:
    """The plug-in waits for ever for a job that its status command does not list.

    ``sacct`` lists every job, but only where accounting is on. ``squeue`` forgets a job
    ``MinJobAge`` seconds after it ends.
    """
    try:
        command = ["scontrol", "show", "config"]
        shown = subprocess.run(command, capture_output=True, text=True, check=True, timeout=60)
    except (OSError, subprocess.SubprocessError):
        return "sacct"  # the plug-in's own default
    settings = dict(re.findall(r"^(\w+)\s*= *(\S*)", shown.stdout, re.MULTILINE))
    if settings.get("AccountingStorageType", "") not in ("", "(null)", "accounting_storage/none"):
        return "sacct"
    age = settings.get("MinJobAge", "")
    if age.isdigit() and int(age) < _LEAST_JOB_AGE:
        message = (
            f"this SLURM has no accounting and a MinJobAge of {age} seconds, so the slurm profile "
            "could wait for ever for a finished job; use the cluster-generic profile"
        )
        sys.exit(print_error(LrdbenchError(message)))
    return "squeue"
