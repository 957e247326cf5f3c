"""The logscale diagram of Veitch and Abry."""

from typing import Annotated

import numpy as np
import scipy
from pydantic import Field

from lrdbench.core.arrays import Batch
from lrdbench.core.parameters import Params
from lrdbench.estimators.kernels.regression import slope
from lrdbench.estimators.kernels.wavelets import WaveletName, detail_coefficients, filter_length
from lrdbench.estimators.registry import Fit, Scaling, estimator, require_length
from lrdbench.numerics.rounding import root_mean_square, zero_if_rounding

Level = Annotated[int, Field(ge=1, le=26)]

_LEAST_LEVELS = 2
_LEAST_COEFFICIENTS = 2


def _check(params: Params) -> None:
    if params["j_max"] is not None and params["j_max"] <= params["j_min"]:
        raise ValueError("j_max must be greater than j_min")


@estimator(
    "WaveletVeitchAbry",
    cites="veitch1999",
    family="wavelet",
    tag="wavelet_veitch_abry",
    min_length=32,
    has_stderr=True,
    check=_check,
    cost=lambda n: 6e-9 * n,
)
def veitch_abry(
    x: Batch, *, wavelet: WaveletName = "db3", j_min: Level = 3, j_max: Level | None = None
) -> Fit:
    """Weighted, bias-corrected regression of wavelet energy on scale, with a standard error.

    At level j (1 is the finest), μ is the mean square of the k detail coefficients that touch
    neither end of the series. For independent Gaussian coefficients, ln μ has the bias
    ψ(k/2) - ln(k/2) and the variance ζ(2, k/2). The bias is subtracted, the variance gives the
    weights and the standard error, and the slope against ln 2^j is 2H - 1.

    - `wavelet`: a PyWavelets name. `dbN` is blind to polynomial trends of degree below N.
    - `j_min`, `j_max`: the levels that are fitted; by default from 3 to the last that has two
      such coefficients.

    Source: Veitch and Abry (1999). The samples are taken as the level 0 approximation, with no
    prefilter.

    The finest levels of fGn do not follow the power law, so a lower `j_min` trades variance for a
    bias away from 1/2. It is largest at small H.
    """
    n, length = x.shape[1], filter_length(wavelet)
    require_length(n, lambda size: len(_interiors(size, length)) >= j_min + _LEAST_LEVELS - 1)
    interiors = _interiors(n, length)
    details = detail_coefficients(x, wavelet, len(interiors))
    amplitude = np.stack(
        [
            root_mean_square(detail[:, inner])
            for detail, inner in zip(details, interiors, strict=True)
        ],
        axis=1,
    )
    halves = np.array([inner.stop - inner.start for inner in interiors]) / 2
    energy = zero_if_rounding(amplitude, root_mean_square(x)) ** 2
    energy *= halves / np.exp(scipy.special.digamma(halves))
    levels = np.arange(1, halves.size + 1)
    used = (levels >= j_min) & (levels <= (j_max or halves.size))
    weights, log_scale = 1 / scipy.special.zeta(2, halves[used]), levels[used] * np.log(2)
    spread = weights @ (log_scale - np.average(log_scale, weights=weights)) ** 2
    # A level without energy would leave the standard error wrong, so it leaves no estimate.
    exponent = slope(log_scale, np.log(energy[:, used]), weights=weights, least=weights.size)
    return Fit(
        (exponent + 1) / 2,
        stderr=0.5 / np.sqrt(spread),
        diagnostics={"j_min": j_min, "j_max": int(levels[used][-1])},
        scaling=lambda: Scaling(2.0**levels, energy, "scale, 2^j", "wavelet energy", used, weights),
    )


def _interiors(n: int, length: int) -> list[slice]:
    """At each level, the coefficients that a filter of this length makes from real samples."""
    found: list[slice] = []
    start, stop = 0, n
    while True:
        # Output k reads the inputs from 2k + 2 - length to 2k + 1.
        start, stop = (start + length - 1) // 2, stop // 2
        if stop - start < _LEAST_COEFFICIENTS:
            return found
        found.append(slice(start, stop))
