"""Simulated series like a diagnosed one, with known H, as the entries of a manifest."""

from typing import Any

import numpy as np

from lrdbench.core.errors import InputError
from lrdbench.diagnosis.features import Feature
from lrdbench.diagnosis.verdict import Diagnosis

_OFFSETS = np.array([-0.1, -0.05, 0.0, 0.05, 0.1])
_LARGEST_D = 0.48
# AR and MA roots are shrunk to this modulus, so that rounding cannot put one on the unit circle.
_LARGEST_ROOT = 0.995
# The ARFIMA generator takes at most 64 AR coefficients, and the AR(2) term needs two.
_LONGEST_SEASON = 62


def lookalike(diagnosis: Diagnosis) -> dict[str, list[dict[str, Any]]]:
    """``generators`` and contamination ``operators``: the fitted model, over nearby values of d.

    Only the largest contamination of each kind is used. For a nonstationary series the model is of
    the increments; for one that was averaged in blocks, it is of the block means.
    """
    if not (model := diagnosis.details.get("model")):
        raise InputError(
            f"no model was fitted to {diagnosis.series}, so there is nothing to simulate. "
            + " ".join(diagnosis.reasons)
        )
    by_size = sorted(diagnosis.details["features"], key=lambda feature: abs(feature["size"]))
    largest = {feature["kind"]: feature for feature in by_size}
    operators = [_operator(feature, model["n"], model["block"]) for feature in largest.values()]
    if model.get("noise"):
        operators.append({"name": "white_noise", "params": {"scale": _rounded(model["noise"])}})
    return {"generators": [_generator(model)], "operators": operators}


def _generator(model: dict[str, Any]) -> dict[str, Any]:
    reach = _LARGEST_D - _OFFSETS.max()
    grid = np.clip(model["d"], -reach, reach).round(2) + _OFFSETS
    if model["self_similar"] and not model["season"]:
        return {"family": "fGn", "params": {"n": model["n"], "H": (grid + 0.5).round(2).tolist()}}
    params = {"n": model["n"], "d": (grid.round(2) + 0.0).tolist()}
    for name, sign in (("phi", -1), ("theta", 1)):
        coefficients = _drawn_in(model[name], sign)
        if name == "phi" and model["season"] and model["season"]["lag"] <= _LONGEST_SEASON:
            coefficients = _with_season(coefficients, **model["season"])
        if coefficients:
            # A list is an axis of the grid, so one model of order 2 is a list inside it.
            params[name] = coefficients[0] if len(coefficients) == 1 else [coefficients]
    return {"family": "ARFIMA", "params": params}


def _drawn_in(coefficients: list[float], sign: int) -> list[float]:
    radius = abs(np.roots([1, *np.multiply(sign, coefficients)])).max(initial=_LARGEST_ROOT)
    shrink = (_LARGEST_ROOT / radius) ** np.arange(1, len(coefficients) + 1)
    return (coefficients * shrink).round(6 if len(coefficients) > 1 else 3).tolist()


def _with_season(phi: list[float], lag: int, coefficient: float) -> list[float]:
    seasonal = [1, *[0] * (lag - 1), -round(min(coefficient, _LARGEST_ROOT), 3)]
    return (0.0 - np.convolve([1, *np.negative(phi)], seasonal)[1:]).round(9).tolist()


def _operator(feature: Feature, n: int, block: int) -> dict[str, Any]:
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
