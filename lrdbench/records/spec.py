"""What is known of a record without drawing it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

from lrdbench.core.estimands import Estimand, Kind, convert
from lrdbench.numerics.gaussian import MemoryModel

Truths = Mapping[Estimand, float | None]


@dataclass(frozen=True, kw_only=True)
class RecordSpec:
    """A generator or a file declares it, and each step says how it changes."""

    n: int
    kind: Kind = Kind.NOISE
    # Samples a second.
    sampling_rate: float | None = None
    # The primary truth comes first. None declares an estimand that has no value here.
    truths: Truths = field(default_factory=dict)
    # Set if the noise, or a path's increments, is exactly this Gaussian model.
    exact_model: MemoryModel | None = None
    # Whether level shifts, a trend or a cycle move its mean; None where a user's code may.
    shifts_mean: bool | None = False

    @property
    def least_variance(self) -> float:
        """The Cramér-Rao bound on the variance of an estimate of H; NaN where it is unknown."""
        from lrdbench.numerics.information import cramer_rao_variance

        hurst, steps = self.truths.get(Estimand.H), self.n - (self.kind is Kind.PATH)
        if self.exact_model is None or hurst is None or steps < 2:
            return math.nan
        return cramer_rao_variance(self.exact_model, hurst, steps)


def memory_truths(primary: Estimand, value: float) -> dict[Estimand, float | None]:
    """One memory truth on all three scales."""
    scales = dict.fromkeys([primary, Estimand.H, Estimand.D, Estimand.BETA])
    return {
        # Rounded, so that H = 0.6 is d = 0.1 when it meets a threshold.
        scale: value if scale is primary else round(convert(value, primary, scale), 14)
        for scale in scales
    }


def completed(stated: Truths) -> Truths:
    """A user's truths, with H, d, beta and the class worked out from any of the first three."""
    implied: dict[Estimand, float | None] = {}
    for estimand, value in stated.items():
        if estimand.is_memory and value is not None:
            found = memory_truths(estimand, value)
            if implied and not math.isclose(found[Estimand.H] or 0, implied[Estimand.H] or 0):
                raise ValueError("H, d and beta are one quantity, and these values disagree")
            implied = found | {Estimand.CLASS: float((found[Estimand.D] or 0) > 0)}
    return {**stated, **implied, **stated}
