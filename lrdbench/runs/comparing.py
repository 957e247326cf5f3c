"""`compare`."""

import os

import pandas as pd

from lrdbench.core.results import Run
from lrdbench.evaluation.comparison import compare_runs
from lrdbench.manifest.outline import Outline
from lrdbench.runs.folder import load_run
from lrdbench.runs.outline import read_outline

RunOrPath = Run | str | os.PathLike[str]


def compare(a: RunOrPath, b: RunOrPath) -> pd.DataFrame:
    """How each metric changed from run ``a`` to run ``b``, on the records that both have.

    Records pair by id and estimators by name. Both runs saw the same series, so a difference is
    known far better than the two Monte Carlo errors suggest. Only the run folders are read.

    Parameters
    ----------
    a, b
        Finished runs, or the paths of their folders.

    Returns
    -------
    pandas.DataFrame
        A row for each ``estimator_name``, ``metric_name``, ``nominal`` level and ``stratum`` (as
        numbered in ``a``; -1 on the balanced-global row), with the columns of the strata. The
        metric ``estimate`` is the mean estimate itself. ``value_a`` and ``value_b`` are computed
        on the ``n`` series where both runs have a value. ``difference`` is b minus a, with its
        ``mcse`` and a 95% interval from ``ci_low`` to ``ci_high``. ``better`` is ``"a"`` or
        ``"b"`` where that run is better by more than Monte Carlo error, and otherwise empty.
        ``paired`` is false for your own metrics, whose errors treat the runs as independent.

    Raises
    ------
    InputError
        If the runs share no record or no estimator.

    Examples
    --------
    >>> from lrdbench import compare
    >>> changes = compare("reports/before-3f9c0a71d2", "reports/after-b04e6c18aa")
    >>> rmse = changes.query("stratum == -1 and metric_name == 'rmse'")[["difference", "mcse"]]
    """
    return compare_runs(*opened(a), *opened(b)).table


def opened(run: RunOrPath) -> tuple[Run, Outline]:
    loaded = run if isinstance(run, Run) else load_run(run)
    return loaded, read_outline(loaded.path)
