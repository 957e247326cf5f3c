"""Simulated series like a diagnosed one, with known H, as the entries of a manifest."""

from typing import Any

import numpy as np
import scipy

from lrdbench.core.arrays import Vector
from lrdbench.core.errors import InputError
from lrdbench.diagnosis.features import Feature
from lrdbench.diagnosis.prior import fgn_log_spectrum, power_law
from lrdbench.diagnosis.verdict import Diagnosis

_OFFSETS = np.array([-0.1, -0.05, 0.0, 0.05, 0.1])
_LARGEST_D = 0.48
# Partial autocorrelations stay below this, so that rounding cannot put a root on the unit circle.
_LARGEST_ROOT = 0.99
# The first model whose log spectrum is this close to the posterior's is taken.
_CLOSE = 0.05
# A generator, its AR and MA orders, and whether white noise is added.
_MODELS = (
    ("fGn", 0, 0, False),
    ("ARFIMA", 0, 0, False),
    ("ARFIMA", 1, 0, False),
    ("ARFIMA", 0, 1, False),
    ("fGn", 0, 0, True),
    ("ARFIMA", 1, 1, False),
    ("ARFIMA", 2, 2, False),
)


def similar_series(diagnosis: Diagnosis) -> dict[str, list[dict[str, Any]]]:
    """``generators`` and contamination ``operators``: the fitted model, over nearby values of d.

    Only the largest contamination of each kind is used. For a nonstationary series the model is of
    the increments; for one that was averaged in blocks, it is of the block means.
    """
    details = diagnosis.details
    if diagnosis.d_low is None:
        raise InputError(
            f"no model was fitted to {diagnosis.series}, so there is nothing to simulate. "
            + " ".join(diagnosis.reasons)
        )
    frequency = 2 * np.pi * np.array(details["spectrum"]["frequency"])
    spectrum, d = np.log(details["spectrum"]["fits"]["posterior"]), diagnosis.ranges["d"].iloc[-1]
    d -= details["is_path"]
    by_size = sorted(details["features"], key=lambda feature: abs(feature["size"]))
    if diagnosis.verdict == "nonstationary":
        spectrum, d, by_size = spectrum - power_law(frequency), d - 1, []
    n, d = details["points"], float(np.clip(d, -_LARGEST_D, _LARGEST_D))
    fits = [_fitted(frequency, spectrum, d, *model) for model in _MODELS]
    _, family, params, noise = min(fits, key=lambda fit: max(fit[0], _CLOSE))

    reach = _LARGEST_D - _OFFSETS.max()
    grid = np.clip(d, -reach, reach).round(2) + _OFFSETS
    name, grid = ("H", grid + 0.5) if family == "fGn" else ("d", grid)
    generator = {
        "family": family,
        "params": {"n": n, name: (grid.round(2) + 0.0).tolist()} | params,
    }
    largest = {feature["kind"]: feature for feature in by_size}
    operators = [_operator(feature, n, details["block"]) for feature in largest.values()]
    if noise:
        operators.append({"name": "white_noise", "params": {"scale": _rounded(noise)}})
    return {"generators": [generator], "operators": operators}


def _fitted(
    frequency: Vector, spectrum: Vector, d: float, family: str, p: int, q: int, noisy: bool
) -> tuple[float, str, dict[str, Any], float]:
    """By least squares on the log spectrum: the misfit, the family, its parameters, the noise."""
    base = d * power_law(frequency)
    if family == "fGn":
        # Scaled to unit variance, which the noise is measured in.
        scale = 2 * np.cos(np.pi * d) * scipy.special.gamma(2 * d + 2) / (2 * np.pi) ** (2 * d + 2)
        base = fgn_log_spectrum(frequency, np.array([d]))[0] + np.log(2 * np.pi * scale)

    def coefficients(free: Vector) -> Vector:
        partial = _LARGEST_ROOT * np.tanh(free)
        return partial * [1 - partial[1], 1] if partial.size == 2 else partial

    def gain(weights: Vector) -> Vector:
        return np.log(abs(np.polyval([*-weights[::-1], 1], np.exp(1j * frequency))) ** 2)

    def misses(free: Vector) -> Vector:
        model = base + gain(coefficients(free[p : p + q])) - gain(coefficients(free[:p]))
        difference = spectrum - (np.logaddexp(model, 2 * free[-1]) if noisy else model)
        return difference - difference.mean()

    found = scipy.optimize.least_squares(misses, [0.5] * p + [0.0] * (q + 1))
    terms = {"phi": coefficients(found.x[:p]), "theta": -coefficients(found.x[p : p + q])}
    # A list is an axis of the grid, so one model of order 2 is a list inside it.
    params = {name: c.round(6).tolist() for name, c in terms.items() if c.size}
    params = {name: [c] if len(c) > 1 else c[0] for name, c in params.items()}
    return float(found.fun.std()), family, params, float(np.exp(found.x[-1])) if noisy else 0.0


def _operator(feature: Feature, n: int, block: float) -> dict[str, Any]:
    size = _rounded(feature["size"])
    match feature["kind"]:
        case "shift":
            position = _rounded(min(feature["position"] / (n * block), 0.99))
            return {"name": "step_change", "params": {"shift": size, "position": position}}
        case "trend":
            params = {"order": feature["order"], "strength": size}
            return {"name": "polynomial_trend", "params": params}
        case "cycle":
            period = round(feature["period"] / block, 2)
            return {"name": "cycle", "params": {"period": period, "amplitude": size}}
    rate = _rounded(min(1.0, feature["count"] / n))
    return {"name": "outliers", "params": {"rate": rate, "amplitude": _rounded(size / block)}}


def _rounded(value: float) -> float:
    return float(f"{value:.3g}")
