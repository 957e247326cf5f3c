"""Read the manifest before Snakemake does; the profiles call this.

Snakemake parses ``--configfile`` ahead of the Snakefile. It would lose the line of a syntax
error, expand an alias bomb, and run a file that has ``__use_yte__`` as code.
"""

import argparse
import sys
from pathlib import Path

from lrdbench.campaign.engine.console import print_error
from lrdbench.core.errors import ManifestError
from lrdbench.manifest.document import read_document


def check_command_line() -> None:
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--configfile", "--configfiles", nargs="*", default=[], type=Path)
    for path in parser.parse_known_args()[0].configfile:
        try:
            document = read_document(path)
            if "__use_yte__" in document.data:
                document.error(("__use_yte__",), "a manifest cannot be a template")
                document.raise_problems()
        except ManifestError as error:
            sys.exit(print_error(error))
