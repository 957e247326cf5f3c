"""`BenchmarkRunner`: the workflow, from Python."""

import os
import site
import subprocess
import sys
import sysconfig
import tempfile
import warnings
from pathlib import Path
from typing import Any

from lrdbench.campaign.loading import ManifestSource, load_manifest
from lrdbench.campaign.planning.campaign import Campaign
from lrdbench.campaign.planning.disk_and_time import check_room
from lrdbench.campaign.planning.preparation import preview
from lrdbench.core.arguments import whole_number
from lrdbench.core.cores import using_cores
from lrdbench.core.errors import LrdbenchError
from lrdbench.core.results import Run


class BenchmarkRunner:
    """Runs the study that a manifest describes, with the same workflow as ``lrdbench run``.

    Parameters
    ----------
    cores
        How many cores to use. By default, all of them.

    Attributes
    ----------
    preview, run
        Methods that count a study's work, and that do it.

    Examples
    --------
    >>> from lrdbench import BenchmarkRunner
    >>> run = BenchmarkRunner(cores=2).run("smoke_ground_truth")  # doctest: +SKIP
    >>> len(run.estimates)  # doctest: +SKIP
    96
    """

    def __init__(self, *, cores: int | None = None) -> None:
        self._cores = None if cores is None else whole_number("cores", cores, least=1)

    def preview(
        self, manifest: ManifestSource, *, base_dir: str | Path | None = None
    ) -> dict[str, Any]:
        """Count a study's work, as a dry run does. Nothing is fitted, trained or written.

        Parameters
        ----------
        manifest, base_dir
            As ``source`` and ``base_dir`` of `load_manifest`.

        Returns
        -------
        dict
            ``mode``, ``global_seed``, ``n_estimators`` and ``n_records``; how many of those records
            are clean, contaminated and corrected (``n_clean``, ``n_contaminated``,
            ``n_preprocessed``); the number of fits, ``n_fit_jobs``; and ``n_fits_stored``, those
            that an earlier run has done. A study too large for the disk raises `InputError`.

        Examples
        --------
        >>> from lrdbench import BenchmarkRunner
        >>> BenchmarkRunner().preview("smoke_ground_truth")["n_fit_jobs"]
        96
        """
        with using_cores(self._cores):
            plan = preview(Campaign(load_manifest(manifest, base_dir=base_dir)))
        check_room(plan)
        return plan.counts()

    def run(self, manifest: ManifestSource, *, base_dir: str | Path | None = None) -> Run:
        """Run a study through to its report, reusing the results of earlier runs.

        Parameters
        ----------
        manifest, base_dir
            As ``source`` and ``base_dir`` of `load_manifest`.

        Returns
        -------
        Run
            The results; its ``path`` is the run folder. Fits that fail are invalid rows, and are
            counted in a warning. If the run itself fails, `LrdbenchError` is raised.

        Examples
        --------
        >>> from lrdbench import BenchmarkRunner
        >>> run = BenchmarkRunner().run("smoke_ground_truth")  # doctest: +SKIP
        >>> ranking = run.leaderboards[["estimator_name", "rank"]]  # doctest: +SKIP
        """
        from lrdbench.runs.folder import load_run

        with using_cores(self._cores):
            loaded = load_manifest(manifest, base_dir=base_dir)
        for warning in loaded.warnings:
            warnings.warn(warning, stacklevel=2)
        # In a process of its own, since Snakemake takes over signals, logging and the event loop.
        with tempfile.TemporaryDirectory() as scratch:
            copy = Path(scratch, loaded.path.name if loaded.path else "manifest.yaml")
            copy.write_bytes(loaded.text.encode())
            command = [sys.executable, "-m", "lrdbench", "run", str(copy)]
            command += [f"--base-dir={loaded.base_dir}"]
            command += [f"--cores={self._cores}"] if self._cores is not None else []
            # Pass on this process's import path, so that the child finds the same plug-ins.
            # Not this Python's own folders, which would break a command that runs in another.
            own = {*site.getsitepackages(), *map(sysconfig.get_path, ("stdlib", "platstdlib"))}
            added = (entry for entry in sys.path if not own & {entry, os.path.dirname(entry)})  # noqa: PTH120
            env = os.environ | {"PYTHONPATH": os.pathsep.join(added)}
            done = subprocess.run(command, capture_output=True, text=True, check=False, env=env)
        printed = dict(line.partition("=")[::2] for line in done.stdout.splitlines())
        # A run that finished with nothing but failed fits has results too, and a warning.
        if "result_store" not in printed:
            raise LrdbenchError(done.stderr.strip() or f"the run ended with {done.returncode}")
        # The child has checked a copy of the manifest, and repeats its warnings first.
        said = [line for line in done.stderr.splitlines() if line.startswith("warning=")]
        for line in said[len(loaded.warnings) :]:
            warnings.warn(line.removeprefix("warning="), stacklevel=2)
        return load_run(printed["result_store"])
