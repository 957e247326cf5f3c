"""The entry point of the ``lrdbench`` command. It imports little, so that workers start first."""

import sys

from lrdbench.campaign.workers.forkserver import collect_garbage_rarely, start_ahead
from lrdbench.core.errors import LrdbenchError

_CAMPAIGNS = {"run", "analyse", "analyze", "score"}


def main() -> None:
    # A name that the terminal's encoding lacks is escaped, as on standard error.
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    collect_garbage_rarely()
    try:
        if _CAMPAIGNS.intersection(sys.argv[1:2]):
            start_ahead(sys.argv[2:])

        from lrdbench.cli.app import app

        app(prog_name="lrdbench")
    except (LrdbenchError, OSError) as error:
        from lrdbench.campaign.engine.console import print_error

        sys.exit(print_error(error))
