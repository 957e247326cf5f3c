"""In which strata the null hypothesis of a test is true, and which null matches an alternative."""

import numpy as np

from lrdbench.core.estimands import Estimand, Null
from lrdbench.evaluation.fits import Fits
from lrdbench.evaluation.strata import scenarios
from lrdbench.evaluation.terms import Grid, Positions


def null_holds(fits: Fits) -> Grid:
    """(stratum, estimator): 1 under its null, 0 under an alternative, NaN where that is unknown."""
    nulls = [estimator.null_hypothesis for estimator in fits.manifest.estimators]
    holds = np.full((len(fits.members), len(nulls)), np.nan)
    for null in map(Null, set(filter(None, nulls))):
        estimand = Estimand.C2 if null == Null.MONOFRACTAL else Estimand.D
        truth = fits.truth_of(estimand)[[records[0] for records in fits.members]]
        if null == Null.LONG_MEMORY:
            is_true = ~_shifts_mean(truth, fits)
        else:
            is_true = np.isclose(truth, null.d or 0, rtol=0, atol=1e-9)
        found = np.where(np.isnan(truth), np.nan, is_true)
        holds[:, [own == null for own in nulls]] = found[:, None]
    return holds


def _shifts_mean(d: Grid, fits: Fits) -> Grid:
    """Whether each stratum has level shifts or a trend.

    For a user's process or step, the manifest may say. Otherwise its true H decides: with long
    memory it is taken to have none, and without it is taken to imitate long memory by shifts.
    """
    declared = [cell.spec.shifts_mean for cell in fits.manifest.cells]
    unknown, shifts = np.array([each is None for each in declared]), np.array(declared, bool)
    stated = {
        name: answer
        for request in fits.manifest.metrics
        if request.name == "rejection_rate"
        for name, answer in request.params["shifts_mean"].items()
    }

    def named(answer: bool) -> Grid:
        names = [name for name in stated if stated[name] is answer]
        keys = ("process_family", "scenario", "contamination_operator", "preprocessing_operator")
        return np.any([fits.has_key(key, *names) for key in keys], axis=0)

    return named(True) | np.where(unknown, (d <= 0) & ~named(False), shifts)


def matching_nulls(fits: Fits, holds: Grid) -> Positions:
    """For each stratum, a null stratum that differs from it only in what the test is about.

    That is the one with another truth, or else the one without its contamination; -1 for none.
    ``holds`` is one estimator's column of `null_holds`.
    """
    scenario = scenarios(fits.evidence.strata)
    nulls = np.flatnonzero(holds == 1)[::-1]
    by_truth = np.full(scenario.max() + 1, -1)
    by_truth[scenario[nulls]] = nulls
    parent = fits.clean[[records[0] for records in fits.members]]
    clean = np.where((parent >= 0) & (holds[fits.stratum[parent]] == 1), fits.stratum[parent], -1)
    return np.where(holds == 0, np.where(clean >= 0, clean, by_truth[scenario]), -1)
