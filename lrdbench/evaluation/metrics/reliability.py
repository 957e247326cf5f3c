"""Whether fits succeed, what they cost, and how steady they are. None needs a truth."""

import numpy as np

from lrdbench.core.estimands import Mode
from lrdbench.evaluation.fits import Fits
from lrdbench.evaluation.registry import ALL_ROLES, metric
from lrdbench.evaluation.terms import Terms, where_defined


@metric("validity_rate", symbol="VR", unit="1", maximise=True, roles=ALL_ROLES)
def validity_rate(fits: Fits) -> Terms:
    """The share of fits that gave a finite estimate."""
    return Terms(fits.valid)


@metric("runtime", symbol="RT", words="runtime (s)", unit="s", roles=ALL_ROLES)
def runtime(fits: Fits) -> Terms:
    """CPU seconds of the point estimate for one series, without its interval or start-up.

    So that it does not depend on how the work was split, up to three series of each batch are
    fitted again, one a call, and the whole batch gets their median time; `mcse` says little here.
    Your own estimators are timed like this only if a leaderboard ranks on `runtime`. Otherwise
    they keep the time of the fit itself, which includes some tenths of a millisecond for each job.

    A stored fit repeats its stored time, and an unknown time counts as 0. As a leaderboard
    component it makes ranks vary from run to run.
    """
    seconds = fits.column("runtime_seconds")
    return Terms(np.nan_to_num(seconds), answered=fits.valid & np.isfinite(seconds))


@metric("instability", symbol="Instab", scaled=True, modes=(Mode.OBSERVATIONAL,))
def instability(fits: Fits) -> Terms:
    """The standard deviation of the estimate over block resamples; no row without them."""
    return where_defined(np.where(fits.valid, fits.column("bootstrap_point_std"), np.nan))


@metric(
    "preprocessing_sensitivity",
    symbol="PSens",
    modes=(Mode.OBSERVATIONAL,),
    needs_rescaled_fit=True,
)
def preprocessing_sensitivity(fits: Fits) -> Terms:
    """The absolute change of the estimate when the series is multiplied by 1 + eps, over eps.

    eps is `preprocessing.sensitivity_eps`. This detects only a dependence on the units of the
    data. No built-in estimator has one, so for them it is rounding noise.
    """
    change = np.abs(fits.column("point_rescaled") - fits.point)
    step = fits.manifest.settings.preprocessing.sensitivity_eps
    return Terms(change / step, fits.valid, {"missing_alt": True})
