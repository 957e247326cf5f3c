"""The numbers and technical sentences behind a diagnosis, as plain data for the report."""

from typing import Any

import numpy as np

from lrdbench.core.arrays import Vector
from lrdbench.core.version import __version__
from lrdbench.diagnosis.assessment import Assessment, View
from lrdbench.diagnosis.clock import Clock
from lrdbench.diagnosis.comparison import compare
from lrdbench.diagnosis.features import Feature
from lrdbench.numerics.local_whittle import local_whittle, local_whittle_stderr
from lrdbench.numerics.spectra import difference_gain, fourier_frequencies

_SPECTRUM_POINTS = 78
_BANDWIDTHS, _LEAST_BANDWIDTH = 16, 10
_SAME_D = 0.15
_NORMAL_95 = 1.959964
_REMOVED = {"shift": "level shifts", "cycle": "cycles", "outliers": "outliers"}


def describe(
    found: Assessment, features: list[Feature], clock: Clock, is_path: bool
) -> dict[str, Any]:
    shortest, longest = found.shortest_period, found.span
    scales = f"{clock.length(shortest)} to {clock.length(longest)}"
    described = {
        "spectrum": spectrum(found),
        "bandwidth": bandwidth(found),
        "features": features,
        "scales": {"shortest": shortest, "longest": longest, "text": scales},
        "log_scale": found.prepared.logged,
        "is_path": is_path,
        "methods": _methods(found, features, scales, is_path),
        "technical": _technical(found),
    }
    return described | ({"model": model(found)} if found.reading.comparison.adequate else {})


def _methods(found: Assessment, features: list[Feature], scales: str, is_path: bool) -> str:
    kinds = {feature["kind"] for feature in features}
    removed = [f"a {'polynomial' if found.judged.structure.trend_degree > 1 else 'linear'} trend"]
    removed += [words for kind, words in _REMOVED.items() if kind in kinds]
    removed += ["seasonal autocorrelation"] * bool(found.season)
    listed = " and ".join(filter(None, [", ".join(removed[:-1]), removed[-1]]))
    subject = "the increments" if is_path else "the series"
    subject += " on a logarithmic scale" * found.prepared.logged
    return (
        f"The memory parameter d (H = d + 1/2) was estimated with lrdbench {__version__} by "
        f"Whittle likelihood from {subject}, over periods from {scales}, after removing {listed}; "
        "its 95% profile-likelihood interval allows for the choice of short-range model."
    )


def _technical(found: Assessment) -> str:
    reading = found.reading
    comparison = reading.comparison
    lead = comparison.score(comparison.short) - comparison.score(reading.fit)
    return (
        f"Models were compared on the lowest {comparison.band.m:,} Fourier frequencies. The best "
        f"with a free d is {reading.fit.model.name}, and the best with d = 0 is "
        f"{comparison.short.model.name}. The former is {abs(lead):.1f} "
        f"{'better' if lead > 0 else 'worse'} in penalised deviance; it has to be "
        f"{reading.lead_needed:.1f} better to reject d = 0."
    )


def spectrum(found: Assessment) -> dict[str, Any]:
    """The cleaned series' spectrum and fits, by cycles per sample, scaled so white noise is 1."""
    reading, band = found.reading, found.reading.comparison.band
    unit = found.whole.block * found.whole.noise_sd**2
    edges = np.geomspace(1, found.whole.structure.power.size + 1, _SPECTRUM_POINTS)
    edges = np.unique(np.append(edges.round().astype(int) - 1, band.m))

    def means(view: View, cuts: np.ndarray, weighted: Vector, scale: float) -> list[float]:
        sums, counts = (
            np.add.reduceat(v[: cuts[-1]], cuts[:-1]) for v in (weighted, view.structure.kept)
        )
        # Skip ordinates that a removed trend or cycle used up: they say nothing about the noise.
        return (scale * sums[counts > 0.25] / counts[counts > 0.25]).tolist()

    def power(view: View, cuts: np.ndarray, weighted: Vector) -> list[float]:
        return means(view, cuts, weighted, view.block * view.unit**2 / unit)

    def points(view: View, cuts: np.ndarray) -> dict[str, Any]:
        kept = view.structure.kept
        return {
            "frequency": means(view, cuts, kept * np.arange(1, kept.size + 1), 1 / found.span),
            "power": power(view, cuts, view.structure.power),
        }

    used, kept = edges[edges <= band.m], found.judged.structure.kept[: band.m]
    rivals = {"short memory": reading.comparison.short, "fractional": reading.fit}
    return points(found.judged, used) | {
        "fits": {
            f"{role}: {fit.model.name}": power(
                found.judged, used, kept * band.at_ordinates(fit.spectrum)
            )
            for role, fit in rivals.items()
        },
        "unused": points(found.whole, edges[edges >= band.m]),
    }


def bandwidth(found: Assessment) -> dict[str, list[float]]:
    """Local Whittle estimates of H against the bandwidth m. Under long memory they level off."""
    structure = found.judged.structure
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
    """The model that the verdict favours, with its short-range part in ARMA form.

    `lookalike` simulates it. For a nonstationary series it describes the increments.
    """
    chosen, view, whole = found.reading.chosen, found.whole, found.widest
    season = None if found.smoothed else found.season
    # A fit to the low frequencies alone may do anything at the high ones.
    if found.smoothed or whole.band.m < view.structure.power.size:
        whole = compare(view.structure, view.structure.power.size)
    rivals = [
        one
        for one in whole.ranked
        if one.model.frees_d == chosen.model.frees_d and not (one.model.self_similar or one.noise)
    ]
    arma = min(rivals, key=lambda one: max(abs(one.d - chosen.d), _SAME_D))
    signal = view.structure.variance - chosen.noise
    is_path = found.verdict == "nonstationary"
    noisy = chosen.noise and signal > 0 and not (is_path or found.smoothed or chosen.model.p)
    return {
        "name": chosen.model.name,
        "d": chosen.d - is_path,
        "self_similar": chosen.model.self_similar and not found.smoothed,
        "phi": [] if noisy else arma.ar,
        "theta": [] if noisy else arma.ma,
        # In standard deviations of the signal.
        "noise": float(np.sqrt(chosen.noise / signal)) if noisy else 0.0,
        "season": season and {"lag": season.lag, "coefficient": season.coefficient},
        "n": view.structure.n,
        "block": view.block,
        "frequencies_used": found.reading.comparison.band.m,
        "evidence": found.reading.evidence,
    }
