"""The numbers behind a diagnosis, in plain lists for the report to draw."""

from typing import Any

import numpy as np

from lrdbench.diagnosis.assessment import Assessment
from lrdbench.numerics.local_whittle import local_whittle, local_whittle_stderr
from lrdbench.numerics.spectra import difference_gain, fourier_frequencies

_SPECTRUM_POINTS = 60
_BANDWIDTHS, _LEAST_BANDWIDTH = 16, 10
_NORMAL_95 = 1.959964


def spectrum(found: Assessment) -> dict[str, Any]:
    """Of the cleaned series at unit variance, so that white noise is 1; over the fitted band."""
    comparison, structure = found.comparison, found.structure
    band = comparison.band
    edges = np.unique(np.geomspace(1, band.m + 1, int(1.3 * _SPECTRUM_POINTS)).round().astype(int))
    kept = structure.kept[: band.m]

    def sums(values: np.ndarray) -> np.ndarray:
        return np.add.reduceat(values, edges[:-1] - 1)

    # An ordinate that went into a removed term says nothing about the noise.
    shown = sums(kept) > 0.25

    def means(weighted: np.ndarray, unit: float = structure.variance) -> list[float]:
        return (sums(weighted)[shown] / sums(kept)[shown] / unit).tolist()

    rivals = {"short memory": comparison.short, "fractional": comparison.fractional}
    if found.verdict in ("nonstationary", "inconclusive"):
        rivals["nonstationary"] = comparison.nonstationary
    return {
        "frequency": means(kept * np.arange(1, band.m + 1), band.n * found.block),
        "power": means(structure.power[: band.m]),
        "fits": {
            f"{role}: {fitted.model.name}": means(kept * band.at_ordinates(fitted.spectrum))
            for role, fitted in rivals.items()
        },
    }


def bandwidth(found: Assessment) -> dict[str, list[float]]:
    """Local Whittle estimates of the cleaned series. Under long memory they level off."""
    structure = found.structure
    usable = np.flatnonzero(structure.kept > 0.25)
    power = structure.power[usable] / structure.kept[usable]
    regressor = np.log(difference_gain(fourier_frequencies(structure.n, structure.kept.size)))
    sizes = np.unique(np.geomspace(_LEAST_BANDWIDTH, usable.size, _BANDWIDTHS).round().astype(int))
    bands = [regressor[usable[:size]] for size in sizes]
    hurst = 0.5 + np.array([local_whittle(power[None, : z.size], z, -1, 2)[0] for z in bands])
    radius = _NORMAL_95 * np.array([local_whittle_stderr(z) for z in bands])
    curves = {"H": hurst, "ci_low": hurst - radius, "ci_high": hurst + radius}
    return {"m": (usable[sizes - 1] + 1).tolist()} | {k: v.tolist() for k, v in curves.items()}


def model(found: Assessment) -> dict[str, Any]:
    """The stationary model that the verdict favours, with its short-range part in ARMA form."""
    chosen, season = found.stationary, found.season
    # A fit to the low frequencies alone may do anything at the high ones.
    rivals = (found.comparison.whole or found.comparison).stationary(chosen.model.memory)
    arma = next(fitted for fitted in rivals if not fitted.model.self_similar)
    return {
        "name": chosen.model.name,
        "d": chosen.d,
        "self_similar": chosen.model.self_similar,
        "phi": arma.ar,
        "theta": arma.ma,
        "season": season and {"lag": season.lag, "coefficient": season.coefficient},
        "n": found.structure.n,
        "block": found.block,
        "frequencies_used": found.comparison.band.m,
        "evidence": found.evidence,
    }
