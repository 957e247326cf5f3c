"""The reasons for a verdict and the cautions that go with it, in plain sentences."""

from lrdbench.diagnosis.assessment import MEMORY_PRICE, Assessment
from lrdbench.diagnosis.comparison import PRICE
from lrdbench.diagnosis.features import Feature

_SHORT_SERIES = 1000
_NEAR_UNIT_ROOT = 0.02
_STRONG_MEMORY = 0.75
_TREATMENTS = {
    "shift": "Level shifts were removed first; left in, they make most estimators read H too high.",
    "trend": "A trend was removed first; left in, it makes most estimators read H too high.",
    "cycle": "Cycles were removed first; left in, they bias most estimators of H.",
    "outliers": "Outliers were replaced by the running median; left in, they pull H towards 0.5.",
}


def reasons(found: Assessment) -> list[str]:
    comparison = found.comparison
    short, fractional = comparison.short.model.name, comparison.fractional.model.name
    lead = f"{found.evidence + MEMORY_PRICE:.1f} in penalised deviance"
    if not comparison.adequate:
        return [
            "None of the models fits the spectrum, even at its lowest frequencies, so no "
            "estimate of H would be reliable."
        ]
    if found.verdict == "nonstationary":
        best = comparison.nonstationary
        order = f", d = {best.d:.2f}" if best is comparison.integrated else ""
        return [
            "The series does not return to a fixed level: no stationary model fits clearly better "
            f"than a nonstationary one ({best.model.name}{order})."
        ]
    if found.verdict == "inconclusive":
        return [
            "It is unclear whether the series is stationary: "
            f"{found.stationary.model.name} fits about as well as a nonstationary model with "
            f"d = {comparison.integrated.d:.2f}, past the boundary at 0.5. A longer series could "
            "settle it."
        ]
    if found.verdict == "short_memory":
        said = [f"The spectrum is explained without long memory, as {short}."]
        if found.evidence > -MEMORY_PRICE:
            said.append(f"{fractional} gains only {lead}, where {MEMORY_PRICE} is needed.")
        return said
    direction = "rising" if found.verdict == "long_memory" else "falling"
    return [
        f"Power keeps {direction} towards the lowest frequencies, as a power law.",
        f"The fractional model, {fractional}, beats the best short-memory one, {short}, by {lead}, "
        f"where {MEMORY_PRICE} is needed.",
    ]


def cautions(found: Assessment, features: list[Feature]) -> list[str]:
    said = [_TREATMENTS[kind] for kind in dict.fromkeys(feature["kind"] for feature in features)]
    band = found.comparison.band
    if season := found.season:
        said.append(
            f"Each value leans on the one {season.lag * found.block:,} points before, with a "
            f"coefficient of {season.coefficient:.2f}; that was filtered out first."
        )
    if found.block > 1:
        said.append(f"The series is long, so means of {found.block} points were analysed.")
    if found.comparison.adequate and band.m < band.n // 2:
        said.append(
            "No model fits the whole spectrum, so only periods longer than "
            f"{found.block * band.n / band.m:,.0f} points were used."
        )
    if found.verdict in ("long_memory", "short_memory", "antipersistent"):
        said += _stationary_cautions(found)
    return said


def _stationary_cautions(found: Assessment) -> list[str]:
    said, chosen = [], found.stationary
    if chosen.wander:
        said.append("The mean wanders, as it does under small shifts or a slow trend.")
    if found.hurst is None:
        said.append("H cannot be told apart from the short-range structure, so none is given.")
    elif found.verdict == "long_memory" and found.hurst[2] >= 1:
        said.append("The interval reaches H = 1, so the series may be nonstationary.")
    elif found.verdict == "short_memory" and found.hurst[2] > _STRONG_MEMORY:
        said.append(f"Long memory is not ruled out: H could be as high as {found.hurst[2]:.2f}.")
    if PRICE - MEMORY_PRICE < found.evidence <= 0:
        said.append("The call is close: a longer series might show that H is not 0.5.")
    if 1 + sum(chosen.ma) < _NEAR_UNIT_ROOT * min(1, 1 - sum(chosen.ar)):
        said.append("Power vanishes at the lowest frequencies, as after one difference too many.")
    return said


def short_path_caution(found: Assessment) -> list[str]:
    if found.structure.n >= _SHORT_SERIES:
        return []
    return [
        f"In fewer than {_SHORT_SERIES:,} points, a stationary series with strong short-range "
        "correlation is often taken for a nonstationary one."
    ]
