"""Start the workflow in this process, for a manifest that has been checked."""

import os
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote

from lrdbench.campaign.engine import profiles
from lrdbench.campaign.engine.session import Launch, Session
from lrdbench.campaign.engine.snakemake_link import run_snakemake
from lrdbench.campaign.engine.study_config import BASE_DIR_KEY, MANIFEST_KEY
from lrdbench.campaign.workers.forkserver import start_forkserver
from lrdbench.core import bundle
from lrdbench.core.errors import LrdbenchError
from lrdbench.manifest.model import Manifest
from lrdbench.store.files import require_file_locks


def launch(
    manifest: Manifest,
    *,
    cores: int | None = None,
    profile: str = "default",
    extra: Sequence[str] = (),
) -> Session:
    """Run to a finished folder. ``extra`` arguments go to Snakemake as they are."""
    assert manifest.path
    require_file_locks()
    workflow_profile = profiles.find_profile(profile)
    if profile == "default" and profiles.options(extra).profile is None:
        profiles.leave_site_profile()
    profiles.check_profiles(extra)
    if not os.access(".", os.W_OK):
        raise LrdbenchError(f"{Path.cwd()} is not writable, and Snakemake keeps its logs there")
    plain = profile == "default" and not extra
    overrides, extra = profiles.take_config(extra)
    given = Launch(None if overrides or profiles.options(extra).configfile else manifest, plain)
    arguments = [
        f"--snakefile={bundle.SNAKEFILE}",
        f"--workflow-profile={workflow_profile}",
        *([f"--cores={cores}"] if cores else []),
        # Its jobs have no resources to work out, so more can be weighed, and priorities hold.
        *(["--scheduler-subsample=64"] if plain else []),
        "--config",
        f"{MANIFEST_KEY}={quote(str(manifest.path))}",
        f"{BASE_DIR_KEY}={quote(str(manifest.base_dir))}",
        *overrides,
        *extra,
    ]
    if plain:  # so that the workers load their libraries while Snakemake loads its own
        start_forkserver()
    try:
        status = run_snakemake(arguments, errors_only=plain, caller=given)
    finally:
        if given.session:
            given.session.close()
    session = given.session
    if status or not session or (plain and not session.has_run):
        raise LrdbenchError("the workflow did not finish; the same command resumes it")
    return session
