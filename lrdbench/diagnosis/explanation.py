"""The reasons for a verdict and the cautions that go with it, in plain sentences."""

from lrdbench.diagnosis.assessment import Assessment
from lrdbench.diagnosis.clock import Clock
from lrdbench.diagnosis.features import Feature
from lrdbench.diagnosis.memory import Reading

_SHORT_SERIES = 1000
_NEAR_UNIT_ROOT = 0.02
_STRONG_MEMORY, _ROUGH = 0.25, 0.9
_TREATMENTS = {
    "shift": "Level shifts were removed first; left in, they make most estimators read H too high.",
    "trend": "A trend was removed first; left in, it makes most estimators read H too high.",
    "cycle": "Cycles were removed first; left in, they bias most estimators of H.",
    "outliers": "Outliers were replaced by the running median; left in, they pull H towards 0.5.",
}
_FINDINGS = {
    "long_memory": "long memory",
    "short_memory": "no evidence of long memory",
    "antipersistent": "antipersistence",
    "nonstationary": "no fixed level",
    "inconclusive": "no clear verdict",
}


def reasons(found: Assessment, clock: Clock) -> list[str]:
    reading = found.reading
    if not reading.comparison.adequate:
        return ["No model describes the series, even at its longest scales, so d is only a guide."]
    if doubt := found.doubt:
        here, there = _result(reading), _result(doubt.reading)
        if doubt.cause == "scale":
            return [
                f"The answer changes with the scale: periods over "
                f"{clock.length(found.shortest_period)} show {here}, but those over "
                f"{clock.length(doubt.shortest_period)} show {there}."
            ]
        return [
            f"The answer changes with the cleaning: fully cleaned, the series shows {here}, but "
            f"with only its clearest artefacts removed it shows {there}."
        ]
    match found.verdict:
        case "inconclusive" if not reading.walk_stands:
            return [
                "The series has strong slow swings. Very long memory explains them best, but "
                "correlation that dies out slowly does almost as well."
            ]
        case "inconclusive":
            return [
                "The series may drift without limit, as a random walk does, or return slowly to a "
                "fixed level. A longer record could settle it."
            ]
        case "nonstationary":
            return _nonstationary(found)
        case "short_memory" if reading.close_call:
            return [
                "The series leans towards "
                f"{'long memory' if reading.d >= 0 else 'antipersistence'}, but correlation that "
                "soon dies out explains it almost as well. A longer record could settle it."
            ]
        case "short_memory":
            return [
                "Chance, with correlation that dies out after a limited time, is enough to "
                "explain the slow swings of the series."
            ]
        case "long_memory":
            return [
                "High and low values come in long runs, and slow swings keep growing with the "
                "time scale, more than correlation that soon dies out can explain."
            ]
    return [
        "The series is rough: high values tend to be offset by low ones, so its slow swings are "
        "smaller than chance would make them."
    ]


def _nonstationary(found: Assessment) -> list[str]:
    said = ["The series does not return to a fixed level."]
    if found.reading.high < 1 and found.reading.d < _ROUGH:
        said.append("It is rougher than a random walk: each move tends to be partly undone.")
    if not found.near_unit_root:
        said.append("Differencing would overcorrect it, so report d for the series as it is.")
    return said


def _result(reading: Reading) -> str:
    numbers = f"d = {reading.d:z.2f}, from {reading.low:z.2f} to {reading.high:z.2f}"
    return f"{_FINDINGS[reading.verdict]} ({numbers})"


def advice(transform: str, increments: str, verdict: str) -> str:
    return f"Try the transform {transform}: the {increments} show {_FINDINGS[verdict]}."


def within(increments: str, sentence: str) -> str:
    """Reword a sentence to say that it is about the increments."""
    start = sentence[0] if sentence.startswith("H ") else sentence[0].lower()
    return f"In the {increments}, {start}{sentence[1:]}"


def about_gaps(clock: Clock) -> list[str]:
    if clock.closed_up:
        return [
            "The series has more gaps than values, so the values were taken in order, as if "
            "evenly spaced."
        ]
    if missing := clock.size - clock.slots.size:
        return [
            f"{missing:,} of {clock.size:,} points ({missing / clock.size:.1%}) are missing. The "
            "verdict keeps those gaps at their true times, which estimators do not."
        ]
    return []


def cautions(found: Assessment, features: list[Feature], clock: Clock) -> list[str]:
    said = []
    if found.smoothed:
        said.append(
            "Fast fluctuations are weak, as after smoothing or oversampling, so only periods over "
            f"{clock.length(found.shortest_period)} were used. Estimators that use shorter ones "
            "read H too high."
        )
    elif found.reading.comparison is not found.widest:
        said.append(
            "Short periods behave differently from long ones, so only those over "
            f"{clock.length(found.shortest_period)} were used."
        )
    if found.verdict == "nonstationary" and found.near_unit_root:
        # The increments get a diagnosis of their own, so what was removed here is not listed.
        return said + _about_a_path(found)
    said += [_TREATMENTS[kind] for kind in dict.fromkeys(feature["kind"] for feature in features)]
    if season := found.season:
        said.append(
            f"A seasonal autocorrelation of {season.coefficient:.2f} at a lag of "
            f"{clock.length(season.lag * found.judged.block)} was filtered out first."
        )
    if found.whole.block > 1:
        said.append(
            f"The series is long, so means of {found.whole.block:.0f} points were analysed."
        )
    if found.verdict in ("long_memory", "short_memory", "antipersistent"):
        said += _stationary_cautions(found)
    return said


def _stationary_cautions(found: Assessment) -> list[str]:
    said, reading, chosen = [], found.reading, found.reading.chosen
    if chosen.wander:
        said.append(
            "The mean wanders, as it does under small shifts or a slow trend. That was allowed "
            "for, though very long memory under heavy noise looks the same."
        )
    if chosen.noise:
        said.append("Noise lies on top of the memory; most estimators then read H too low.")
    if found.verdict == "long_memory" and reading.high > 0.5:
        said.append(
            "The interval for d reaches past 0.5, so the series may have no fixed level; it "
            "would then be a rough path, whose moves tend to be undone."
        )
    elif found.verdict == "short_memory" and reading.high > _STRONG_MEMORY:
        said.append(f"Long memory is not ruled out: d could be as high as {reading.high:.2f}.")
    if found.hurst is None:
        said.append("H cannot be told apart from the short-range correlation, so none is given.")
    cancelled = 1 + sum(chosen.ma) < _NEAR_UNIT_ROOT * min(1, 1 - sum(chosen.ar))
    if cancelled or (found.verdict == "antipersistent" and reading.low <= -0.49):
        said.append(
            "Slow swings are almost absent, as after a high-pass filter or one difference too many."
        )
    return said


def _about_a_path(found: Assessment) -> list[str]:
    if found.judged.structure.n >= _SHORT_SERIES:
        return []
    return [
        f"In fewer than {_SHORT_SERIES:,} points, a stationary series with strong short-range "
        "correlation is often taken for a nonstationary one."
    ]
