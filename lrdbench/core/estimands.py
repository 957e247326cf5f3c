"""What is estimated, from what kind of series, in which mode of study."""

from enum import StrEnum
from typing import Any

from lrdbench.core.errors import InputError, unknown


class Mode(StrEnum):
    GROUND_TRUTH = "ground_truth"
    STRESS_TEST = "stress_test"
    OBSERVATIONAL = "observational"


class Kind(StrEnum):
    """Stationary increments (fGn), or their running sum (fBm)."""

    NOISE = "noise"
    PATH = "path"


class Estimand(StrEnum):
    H = "hurst_scaling_proxy"
    D = "long_memory_parameter"
    BETA = "spectral_exponent_beta"
    TAU = "timescale_tau"
    CLASS = "lrd_class"

    @classmethod
    def parse(cls, name: str) -> "Estimand":
        """Take the full name or the symbol."""
        names = {member.value: member for member in cls} | {member.symbol: member for member in cls}
        if not isinstance(name, str) or name not in names:
            raise InputError(unknown("estimand", name, names))
        return names[name]

    @property
    def symbol(self) -> str:
        return "H" if self is Estimand.H else self.name.lower()

    @property
    def is_memory(self) -> bool:
        """H, d and beta are one quantity on three scales."""
        return self in _FROM_H

    @property
    def common_scale(self) -> "Estimand":
        """The scale on which estimates of this quantity are compared."""
        return Estimand.H if self.is_memory else self


# value = slope * H + intercept
_FROM_H = {Estimand.H: (1.0, 0.0), Estimand.D: (1.0, -0.5), Estimand.BETA: (2.0, -1.0)}


def convert(value: Any, source: Estimand, target: Estimand) -> Any:
    """Move a number or an array between the H, d and beta scales."""
    if source is target:
        return value
    (slope_in, intercept_in), (slope_out, intercept_out) = _FROM_H[source], _FROM_H[target]
    return (value - intercept_in) / slope_in * slope_out + intercept_out


def convert_spread(value: Any, source: Estimand, target: Estimand) -> Any:
    """Move a difference or a standard error between the scales."""
    return value if source is target else value * _FROM_H[target][0] / _FROM_H[source][0]
