"""`diagnose`."""

from dataclasses import dataclass, field, fields, replace
from typing import Any

import numpy as np

from lrdbench.core.arrays import Vector, as_series
from lrdbench.core.errors import InputError, unknown
from lrdbench.core.estimands import Kind
from lrdbench.diagnosis.assessment import MIN_LENGTH, Assessment, NoNoise, assess
from lrdbench.diagnosis.details import bandwidth, model, spectrum
from lrdbench.diagnosis.explanation import cautions, reasons, short_path_caution
from lrdbench.diagnosis.features import features

_CLEARLY_STEADIER = 10.0
_INCREMENTS = {"diff": "increments", "log_return": "log returns"}
_OF_INCREMENTS = {
    "long_memory": "have long memory",
    "short_memory": "show no evidence of long memory",
    "antipersistent": "are antipersistent",
    "nonstationary": "are nonstationary too, so they need differencing in turn",
    "inconclusive": "give no clear verdict",
}


@dataclass(frozen=True)
class Diagnosis:
    """Whether a series has long memory. What is absent is None; fields can be read by key too.

    ``verdict`` is ``long_memory``, ``short_memory`` (no evidence of long memory),
    ``antipersistent``, ``nonstationary`` or ``inconclusive``. ``ci_low`` and ``ci_high`` are a 95%
    interval for ``H``. For a nonstationary series all three describe the result of
    ``suggested_transform``, which is ``diff`` or ``log_return``.
    """

    series: str
    n: int
    verdict: str
    H: float | None = None
    ci_low: float | None = None
    ci_high: float | None = None
    warnings: tuple[str, ...] = ()
    reasons: tuple[str, ...] = ()
    suggested_transform: str | None = None
    # The spectrum and its fits, H against bandwidth, the features found and the fitted model.
    details: dict[str, Any] = field(default_factory=dict, repr=False, hash=False)

    def keys(self) -> list[str]:
        return [entry.name for entry in fields(self)]

    def __getitem__(self, key: str) -> Any:
        if key not in self.keys():
            raise KeyError(key)
        return getattr(self, key)

    def __contains__(self, key: object) -> bool:
        return key in self.keys()


def diagnose(x: Any, *, kind: str = "noise", series: str = "series") -> Diagnosis:
    """Say whether x has long memory, how much, and how sure that is.

    Shifts, trends, cycles and outliers are found and allowed for. With ``kind="path"`` the
    increments of x are diagnosed. ``series`` is a label; a pandas Series brings its own name.
    A series that is too short, constant or has gaps is ``inconclusive``, with the reason.
    """
    if kind not in tuple(Kind):
        raise InputError(unknown("kind", kind, Kind))
    values = as_series(x)
    if series == "series" and getattr(x, "ndim", 0) == 1 and getattr(x, "name", None) is not None:
        series = str(x.name)
    blank = Diagnosis(series, values.size, "inconclusive")
    if problem := _problem(values, Kind(kind)):
        return _refusal(blank, problem)
    if kind == Kind.PATH:
        values = _transformed(values, "diff")
    try:
        found = assess(values)
    except NoNoise:
        return _refusal(
            blank, "The series is only steps, a trend or cycles; it needs a random part."
        )
    if found.verdict == "nonstationary":
        return _nonstationary(blank, values, found, Kind(kind))
    return _described(blank, found)


def _problem(x: Vector, kind: Kind) -> str | None:
    needed = MIN_LENGTH + (kind is Kind.PATH)
    if x.size < needed:
        points = f"{x.size} point{'s' * (x.size != 1)}"
        return (
            f"The series has {points}; a diagnosis needs at least {needed}, and about 2,000 to "
            "find long memory reliably."
        )
    if bad := int(np.count_nonzero(~np.isfinite(x))):
        return (
            f"The series has missing or infinite values ({bad:,} of {x.size:,}); all need to be "
            "finite, so fill or drop them first."
        )
    if x.min() == x.max():
        return "The series is constant; it needs to vary."
    if kind is Kind.PATH and np.ptp(_transformed(x, "diff")) <= 8 * np.finfo(float).eps:
        return "The path is a straight line; its increments need to vary."
    return None


def _refusal(blank: Diagnosis, reason: str) -> Diagnosis:
    return replace(blank, reasons=(reason,), warnings=(reason,))


def _described(blank: Diagnosis, found: Assessment) -> Diagnosis:
    listed = features(found)
    details = {"spectrum": spectrum(found), "bandwidth": bandwidth(found), "features": listed}
    why = reasons(found)
    result = replace(
        blank,
        verdict=found.verdict,
        reasons=tuple(why),
        warnings=(*why * (found.verdict == "inconclusive"), *cautions(found, listed)),
        details=details,
    )
    if found.verdict == "nonstationary" or not found.comparison.adequate:
        return result
    H, low, high = found.hurst or (None, None, None)
    return replace(result, H=H, ci_low=low, ci_high=high, details=details | {"model": model(found)})


def _nonstationary(blank: Diagnosis, x: Vector, found: Assessment, kind: Kind) -> Diagnosis:
    """The spectrum is that of the series, where the rival fits differ; the rest, of increments."""
    transform = "log_return" if kind is Kind.NOISE and _moves_in_proportion(x) else "diff"
    name = _INCREMENTS[transform] if kind is Kind.NOISE else "second differences"
    try:
        inner = _described(blank, assess(_transformed(x, transform)))
    except NoNoise:
        inner = _refusal(blank, "Nothing random is left of them.")
    advice = f"Try the transform {transform}: the {name} {_OF_INCREMENTS[inner.verdict]}."
    details = inner.details | {"spectrum": spectrum(found)}
    for feature in inner.details.get("features", ()):
        text = feature["description"]
        feature["description"] = f"In the {name}, {text[0].lower()}{text[1:]}"
    return replace(
        inner,
        verdict="nonstationary",
        reasons=(*reasons(found), advice),
        warnings=(*short_path_caution(found), *inner.warnings),
        suggested_transform=transform,
        details=details,
    )


def _transformed(x: Vector, transform: str) -> Vector:
    """Up to a factor, which keeps differences of the largest floats finite."""
    return np.diff(np.log(x) if transform == "log_return" else x / abs(x).max())


def _moves_in_proportion(x: Vector) -> bool:
    """Whether a positive series is logged: unless its plain steps are clearly the steadier.

    This is the Box-Cox likelihood ratio for Laplace steps, which one crash does not decide.
    """
    if x.min() <= 0:
        return False
    plain, logged = (_transformed(x, name) for name in _INCREMENTS)
    plain_size, logged_size = (np.mean(abs(y - np.median(y))) for y in (plain, logged))
    if not plain_size or not logged_size:
        return bool(plain_size)
    level = np.mean(np.log(x[1:])) - np.log(x.max())
    return bool(2 * plain.size * (np.log(logged_size / plain_size) + level) < _CLEARLY_STEADIER)
