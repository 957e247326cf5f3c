"""Find and check Snakemake profiles.

Left alone, Snakemake silently ignores a workflow profile that it cannot find, and silently applies
one that the environment names.
"""

import argparse
import os
from collections.abc import Sequence
from pathlib import Path

from lrdbench.campaign.engine import console
from lrdbench.core import bundle
from lrdbench.core.errors import InputError, unknown

SITE_PROFILE = "SNAKEMAKE_PROFILE"


def find_profile(name: str) -> Path:
    """A bundled profile by its name, or else a file or folder, also under ``./profiles``."""
    for path in (bundle.PROFILES / name, Path(name), Path("profiles", name)):
        if name and os.path.exists(path):  # noqa: PTH110 - Path.exists raises for a long name
            if path.is_dir() and not any(path.glob("*.yaml")):
                raise InputError(f"the profile {path} holds no config.yaml")
            return path
    bundled = sorted(path.name for path in bundle.PROFILES.iterdir())
    raise InputError(f"{unknown('profile', name, bundled)}, or the path of a profile's folder")


def options(arguments: Sequence[str] | None = None) -> argparse.Namespace:
    """The few of Snakemake's arguments that concern us; by default, those of this process."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--configfile", "--configfiles", nargs="*", default=[], type=Path)
    parser.add_argument("--directory", "-d", nargs="?")
    parser.add_argument("--conda-prefix", nargs="?")
    parser.add_argument("--profile", nargs="?")
    parser.add_argument("--workflow-profile", nargs="?")
    return parser.parse_known_args(arguments)[0]


def take_config(arguments: Sequence[str]) -> tuple[list[str], list[str]]:
    """The entries of ``--config``, and the other arguments: Snakemake would keep only the last."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--config", "-C", nargs="*", action="extend", default=[])
    found, others = parser.parse_known_args(arguments)
    return found.config, others


def check_profiles(arguments: Sequence[str] | None = None) -> None:
    given = options(arguments)
    name = given.workflow_profile
    if name not in (None, "none") and not (bundle.PROFILES / name).exists():
        # With --directory, Snakemake has already left the folder in which it looked.
        started_in = Path(os.environ.get("PWD", "") if given.directory else "")
        if not any((started_in / folder / name).exists() for folder in ("", "profiles")):
            find_profile(name)
    if (site := os.environ.get(SITE_PROFILE, "none")) != "none" and given.profile is None:
        advice = "pass --profile none to Snakemake to run without it"
        console.note("note", [f"${SITE_PROFILE} ({site}) also applies to this run; {advice}"])


def leave_site_profile() -> None:
    """Unset $SNAKEMAKE_PROFILE, which could send a run that is meant to be local to a cluster."""
    if site := os.environ.pop(SITE_PROFILE, None):
        advice = "--profile slurm, or -- --profile NAME, sends it to a cluster"
        console.note(
            "note", [f"running on this machine, without ${SITE_PROFILE} ({site}); {advice}"]
        )
