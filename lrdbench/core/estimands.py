"""What is estimated, from what kind of series, in which mode of study."""

import re
from enum import StrEnum
from typing import Any, ClassVar

from lrdbench.core.errors import InputError, unknown


class Mode(StrEnum):
    GROUND_TRUTH = "ground_truth"
    STRESS_TEST = "stress_test"
    OBSERVATIONAL = "observational"


class Kind(StrEnum):
    """Stationary increments (fGn), or their running sum (fBm)."""

    NOISE = "noise"
    PATH = "path"


class Role(StrEnum):
    """What kind of number a result is, which decides the metrics that apply to it."""

    VALUE = "value"
    SCORE = "score"
    P_VALUE = "p_value"


class Null(str):
    """The null hypothesis of a test: one of three names, or a value of d, such as ``d=0.3``."""

    SHORT_MEMORY: ClassVar["Null"]
    LONG_MEMORY: ClassVar["Null"]
    MONOFRACTAL: ClassVar["Null"]
    _OF_PATH = "_of_the_path"

    @classmethod
    def of_d(cls, d: float, takes: Kind = Kind.NOISE) -> "Null":
        """``d`` is of the series that the test takes. No path has a d below 1/2: its steps do."""
        if d == 0:
            return cls.SHORT_MEMORY
        return cls(f"d={d:.12g}{cls._OF_PATH if takes is Kind.PATH and d >= 0.5 else ''}")

    @property
    def d(self) -> float | None:
        """The true d under it, on the scale of truths, which for a path is that of its steps."""
        if not self.startswith("d="):
            return 0.0 if self == Null.SHORT_MEMORY else None
        return float(self[2:].removesuffix(self._OF_PATH)) - self.endswith(self._OF_PATH)


Null.SHORT_MEMORY = Null("short_memory")
Null.LONG_MEMORY = Null("long_memory")
Null.MONOFRACTAL = Null("monofractal")


class Estimand(str):
    """A quantity that an estimator returns. It equals its name, and a name has one instance."""

    H: ClassVar["Estimand"]
    D: ClassVar["Estimand"]
    BETA: ClassVar["Estimand"]
    TAU: ClassVar["Estimand"]
    CLASS: ClassVar["Estimand"]
    P_VALUE: ClassVar["Estimand"]
    C2: ClassVar["Estimand"]
    CROSSOVER: ClassVar["Estimand"]

    symbol: str
    role: Role
    # For a scale of memory: value = slope * H + intercept.
    from_h: tuple[float, float] | None
    # The q of a generalised Hurst exponent h(q).
    order: float | None

    def __new__(
        cls,
        name: str,
        symbol: str = "",
        role: Role = Role.VALUE,
        from_h: tuple[float, float] | None = None,
        order: float | None = None,
    ) -> "Estimand":
        made = super().__new__(cls, name)
        made.symbol, made.role, made.from_h, made.order = symbol or name, role, from_h, order
        return _REGISTERED.setdefault(name, made)

    def __reduce__(self) -> tuple[Any, ...]:
        return Estimand, (self.value, self.symbol, self.role, self.from_h, self.order)

    @classmethod
    def of_order(cls, q: float) -> "Estimand":
        """h(q), which is a quantity of its own for each q."""
        return cls(f"h({q + 0.0:.12g})", order=float(q))

    @classmethod
    def named(cls) -> list["Estimand"]:
        """All but the family h(q)."""
        return [each for each in _REGISTERED.values() if each.order is None]

    @classmethod
    def parse(cls, name: str) -> "Estimand":
        """Take the full name or the symbol."""
        names = {e.value: e for e in cls.named()} | {e.symbol: e for e in cls.named()}
        if isinstance(name, str) and name in names:
            return names[name]
        if order := re.fullmatch(r"h\((-?\d{1,6}(\.\d+)?(e-\d+)?)\)", str(name)):
            return cls.of_order(float(order[1]))
        raise InputError(unknown("estimand", name, [*names, "h(2)"]))

    @property
    def value(self) -> str:
        return str(self)

    @property
    def is_memory(self) -> bool:
        """H, d and beta are one quantity on three scales."""
        return self.from_h is not None

    @property
    def common_scale(self) -> "Estimand":
        """The scale on which estimates of this quantity are compared."""
        return Estimand.H if self.is_memory else self


_REGISTERED: dict[str, Estimand] = {}

Estimand.H = Estimand("hurst_scaling_proxy", "H", from_h=(1.0, 0.0))
Estimand.D = Estimand("long_memory_parameter", "d", from_h=(1.0, -0.5))
Estimand.BETA = Estimand("spectral_exponent_beta", "beta", from_h=(2.0, -1.0))
Estimand.TAU = Estimand("timescale_tau", "tau")
Estimand.CLASS = Estimand("lrd_class", "class", Role.SCORE)
Estimand.P_VALUE = Estimand("p_value", "p", Role.P_VALUE)
Estimand.C2 = Estimand("c2")
Estimand.CROSSOVER = Estimand("crossover_scale", "crossover")


def convert(value: Any, source: Estimand, target: Estimand) -> Any:
    """Move a number or an array between the H, d and beta scales."""
    if source is target:
        return value
    assert source.from_h and target.from_h
    (slope_in, intercept_in), (slope_out, intercept_out) = source.from_h, target.from_h
    return (value - intercept_in) / slope_in * slope_out + intercept_out


def convert_spread(value: Any, source: Estimand, target: Estimand) -> Any:
    """Move a difference or a standard error between the scales."""
    if source is target:
        return value
    assert source.from_h and target.from_h
    return value * target.from_h[0] / source.from_h[0]
