"""The public function `diagnose`, and its result."""

from dataclasses import dataclass, field, fields, replace
from typing import Any

import numpy as np

from lrdbench.core.arguments import one_of, shown, whole_number
from lrdbench.core.arrays import Vector, as_series
from lrdbench.core.durations import has_unit, in_samples
from lrdbench.core.errors import InputError
from lrdbench.core.estimands import Kind
from lrdbench.diagnosis import details, explanation
from lrdbench.diagnosis.assessment import MIN_LENGTH, Assessment, NoNoise, assess
from lrdbench.diagnosis.clock import Clock, clock_of
from lrdbench.diagnosis.features import features
from lrdbench.diagnosis.scales import LEAST_ORDINATES

_CLEARLY_STEADIER = 10.0
_INCREMENTS = {"diff": "increments", "log_return": "log returns"}
_NO_NOISE = "The series is only steps, a trend or cycles; it needs a random part."


@dataclass(frozen=True)
class Diagnosis:
    """What `diagnose` returns: whether a series has long memory, and how much.

    A value that does not apply is None. Fields can also be read by key, as ``result["d"]``.

    Attributes
    ----------
    series, n
        The name of the series, and its length.
    verdict
        ``long_memory``, ``short_memory`` (no evidence of long memory), ``antipersistent``,
        ``nonstationary`` or ``inconclusive``. It follows from the interval for ``d``.
    d, d_low, d_high
        The memory of the series as given, with its 95% interval: 0 for none, above 1/2 if
        nonstationary, 1 for a random walk.
    H, ci_low, ci_high
        d + 1/2, up to 1, with its interval. For a nonstationary series these describe its
        increments, or the result of ``suggested_transform``.
    suggested_transform
        ``diff`` or ``log_return``, given only if the series is close to a random walk or beyond.
    reasons, warnings
        Sentences on why this is the verdict, and on what to bear in mind.
    details
        The spectrum and its fits, the scales used, the shifts, cycles and outliers that were
        found, and the fitted model.

    Examples
    --------
    >>> import lrdbench
    >>> result = lrdbench.diagnose(lrdbench.simulate("fGn", n=2048, H=0.8, seed=1))
    >>> result.verdict, result["n"]
    ('long_memory', 2048)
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
    # The spectrum and its fits, the scales used, the features found, the fitted model and more.
    details: dict[str, Any] = field(default_factory=dict, repr=False, hash=False)
    d: float | None = None
    d_low: float | None = None
    d_high: float | None = None

    def keys(self) -> list[str]:
        return [entry.name for entry in fields(self)]

    def __getitem__(self, key: str) -> Any:
        if key not in self.keys():
            raise KeyError(key)
        return getattr(self, key)

    def __contains__(self, key: object) -> bool:
        return key in self.keys()


def diagnose(
    x: Any,
    *,
    kind: str = "noise",
    series: str = "series",
    min_scale: int | str | None = None,
    clean: bool = True,
    sampling_rate: float | None = None,
) -> Diagnosis:
    """Say whether x has long memory, how much, and how sure that is.

    Parameters
    ----------
    x
        The series. NaN marks a gap, as does a time that the index of a pandas Series skips.
    kind
        With ``"path"``, the verdict and H are of the increments of x.
    series
        A label. A pandas Series brings its own name.
    min_scale
        The shortest period to use: a number of samples, or a time such as ``"2s"`` or ``"30d"``.
    clean
        Whether to allow for outliers, skew, shifts, curved trends and cycles.
    sampling_rate
        Samples per second, for a series whose index has no times.

    Returns
    -------
    Diagnosis
        A series that is too short or constant is ``inconclusive``, with the reason.

    Examples
    --------
    >>> import lrdbench
    >>> lrdbench.diagnose(lrdbench.simulate("fGn", n=2048, H=0.8, seed=1)).verdict
    'long_memory'
    """
    is_path = one_of("kind", kind, Kind) == Kind.PATH
    if not isinstance(clean, bool | np.bool_):
        raise InputError(f"clean must be True or False, not {shown(clean)}")
    values = as_series(x)
    unnamed = isinstance(series, str) and series == "series"
    if unnamed and getattr(x, "ndim", 0) == 1 and getattr(x, "name", None) is not None:
        series = str(x.name)
    blank = Diagnosis(series, values.size, "inconclusive")
    if problem := _problem(values, MIN_LENGTH + is_path):
        return _refusal(blank, problem)
    clock = clock_of(x, values, sampling_rate)
    judge = _Judge(blank, clock, _in_samples(min_scale, clock), bool(clean))
    values = clock.spread(values)
    result = judge(_transformed(values, "diff") if is_path else values, is_path)
    return replace(
        result,
        warnings=(*explanation.about_gaps(clock), *result.warnings),
        details=result.details and result.details | {"clock": clock.outline()},
    )


def _in_samples(min_scale: Any, clock: Clock) -> int:
    if has_unit(min_scale):
        min_scale = in_samples(min_scale, clock.rate)
    return 2 if min_scale is None else max(2, whole_number("min_scale", min_scale, least=1))


def _problem(x: Vector, needed: int) -> str | None:
    if bad := int(np.count_nonzero(np.isinf(x))):
        return f"The series has infinite values ({bad:,} of {x.size:,}); mark a gap with NaN."
    present = x[~np.isnan(x)]
    if present.size < needed:
        points = f"{present.size} point{'s' * (present.size != 1)}"
        return (
            f"The series has {points}; a diagnosis needs at least {needed}, and about 2,000 to "
            "find long memory reliably."
        )
    return "The series is constant; it needs to vary." if present.min() == present.max() else None


def _refusal(blank: Diagnosis, reason: str) -> Diagnosis:
    return replace(blank, reasons=(reason,), warnings=(reason,))


@dataclass(frozen=True)
class _Judge:
    """The settings of one call, which hold for the series and for its increments."""

    blank: Diagnosis
    clock: Clock
    min_scale: int
    clean: bool

    def __call__(self, x: Vector, is_path: bool) -> Diagnosis:
        found = self._assessed(x)
        if isinstance(found, str):
            return _refusal(self.blank, found)
        result = self._described(found, is_path)
        if found.verdict == "nonstationary" and found.near_unit_root:
            return self._with_increments(result, x, is_path)
        return result

    def _assessed(self, x: Vector) -> Assessment | str:
        """The assessment of x, or a sentence that says why there is none."""
        if x.size < LEAST_ORDINATES * self.min_scale:
            return (
                f"The series is too short for that smallest scale; it needs {LEAST_ORDINATES} "
                f"times that length, so the most is {x.size // LEAST_ORDINATES:,} points."
            )
        if np.count_nonzero(~np.isnan(x)) < MIN_LENGTH - 1:
            return "The series has too few neighbouring values to take its increments."
        if np.nanmax(x) / 2 - np.nanmin(x) / 2 <= 4 * np.finfo(float).eps * np.nanmax(abs(x)):
            return _NO_NOISE
        try:
            return assess(x, min_scale=self.min_scale, clean=self.clean)
        except NoNoise:
            return _NO_NOISE

    def _described(self, found: Assessment, is_path: bool) -> Diagnosis:
        listed, why = features(found, self.clock), explanation.reasons(found, self.clock)
        d, low, high = (value + is_path for value in (found.reading.d, *found.interval))
        H, ci_low, ci_high = found.hurst or (None, None, None)
        cautions = explanation.cautions(found, listed, self.clock)
        return replace(
            self.blank,
            verdict=found.verdict,
            d=d,
            d_low=low,
            d_high=high,
            H=H,
            ci_low=ci_low,
            ci_high=ci_high,
            reasons=(*["The verdict is of the path's increments."] * is_path, *why),
            warnings=(*why * (found.verdict == "inconclusive"), *cautions),
            details=details.describe(found, listed, self.clock, is_path),
        )

    def _with_increments(self, outer: Diagnosis, x: Vector, is_path: bool) -> Diagnosis:
        """Diagnose the increments too, and take H, the features and the model from them."""
        transform = "log_return" if not is_path and _moves_in_proportion(x) else "diff"
        name = "second differences" if is_path else _INCREMENTS[transform]
        found = self._assessed(_transformed(x, transform))
        inner = self.blank if isinstance(found, str) else self._described(found, False)
        kept = {key: value for key, value in outer.details.items() if key != "model"}
        if "model" in inner.details:
            kept["model"] = inner.details["model"]
        kept["features"] = [
            feature | {"description": explanation.within(name, feature["description"])}
            for feature in inner.details.get("features", ())
        ]
        told = (explanation.within(name, text) for text in inner.warnings)
        stationary = inner.verdict != "nonstationary"
        return replace(
            outer,
            H=inner.H if stationary else None,
            ci_low=inner.ci_low if stationary else None,
            ci_high=inner.ci_high if stationary else None,
            reasons=(*outer.reasons, explanation.advice(transform, name, inner.verdict)),
            warnings=(*outer.warnings, *told),
            suggested_transform=transform,
            details=kept | {"features_of": name},
        )


def _transformed(x: Vector, transform: str) -> Vector:
    """The log returns, or the differences after scaling x so that they cannot overflow."""
    steps = np.diff(np.log(x) if transform == "log_return" else x / np.nanmax(abs(x)))
    # The steps of a straight line differ by rounding alone.
    rounding = np.fmax.reduce(steps) - np.fmin.reduce(steps) <= 8 * np.finfo(float).eps
    return 0 * steps if rounding else steps


def _moves_in_proportion(x: Vector) -> bool:
    """Whether to suggest log returns: yes for a positive series, unless differences are steadier.

    The test is the Box-Cox likelihood ratio for Laplace increments, so one crash cannot decide it.
    """
    x = x[~np.isnan(x)]
    if x.min() <= 0:
        return False
    plain, logged = (_transformed(x, name) for name in _INCREMENTS)
    plain_size, logged_size = (np.mean(abs(y - np.median(y))) for y in (plain, logged))
    if not plain_size or not logged_size:
        return bool(plain_size)
    level = np.mean(np.log(x[1:])) - np.log(x.max())
    return bool(2 * plain.size * (np.log(logged_size / plain_size) + level) < _CLEARLY_STEADIER)
