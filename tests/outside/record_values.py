"""Record in values.json what other people's packages give on the seeded series.

    OTHER_ENV/bin/python -I tests/outside/record_values.py

Run it in an environment that has some of the packages below, and not this lrdbench; it replaces
the rows of those that it finds. whittlehurst holds NumPy below 2, so it needs an environment of
its own. Here ``lrdbench`` is the package of that name on PyPI.

Each function yields: our estimator, our arguments for the same convention, their value, and the
tolerance. That is 1e-8 for a formula, and wider where either side searches for an optimum or
approximates a spectrum.
"""

import json
import runpy
from importlib import metadata
from pathlib import Path

import numpy as np

HERE = Path(__file__).parent
SCALES = [8, 12, 17, 25, 37, 55, 83, 125, 187]
EXACT = 1e-8
PEER_DEFAULTS = """RS DFA DMA AbsoluteMoment Variance VarianceResidual GPH Periodogram WhittleMLE
ModifiedLocalWhittle WaveletOLS WaveletAbryVeitch WaveletBardet WaveletWhittle WaveletJensen"""
PEER_VARIANTS = [
    ("RS", {"use_anis_lloyd_correction": True}),
    ("DFA", {"detrend_order": 2, "min_scale": 10, "max_scale": 200}),
    ("DMA", {"min_scale": 10, "max_scale": 100}),
    ("GPH", {"m": 60, "taper": "cosine"}),
    ("WaveletOLS", {"wavelet": "db2"}),
    ("Higuchi", {"input_representation": "path"}),
    ("GHE", {"input_representation": "path"}),
]


def lrdbench(x):
    from lrdbench.defaults import build_default_estimator_registry
    from lrdbench.testing import estimator_spec, synthetic_series_record

    for name, params in [*((name, {}) for name in PEER_DEFAULTS.split()), *PEER_VARIANTS]:
        is_path = "input_representation" in params
        own = {} if is_path else params
        spec = estimator_spec(name=name, params=own | {"n_bootstrap": 2})
        record = synthetic_series_record(path_of(x) if is_path else x)
        point = build_default_estimator_registry().get(name)(spec).fit(record).point
        tolerance = 1e-4 if "Whittle" in name else EXACT
        yield name, own | ({"kind": "path"} if is_path else {}), point, tolerance


def nolds(x):
    import nolds

    for order in (1, 2):
        value = nolds.dfa(x, SCALES, overlap=False, order=order, fit_exp="poly")
        yield "DFA", {"scales": SCALES, "detrend_order": order}, value, EXACT
    value = nolds.hurst_rs(x, SCALES, fit="poly", corrected=False, unbiased=False)
    yield "RS", {"scales": SCALES}, value, EXACT


def antropy(x):
    import antropy

    # It adds 1e-9 to a denominator.
    yield "Higuchi", {"kind": "path", "k_max": 12}, 2 - antropy.higuchi_fd(path_of(x), 12), 1e-6


def fathon(x):
    import fathon
    from fathon import fathonUtils

    for order, both_ends in ((1, False), (1, True), (3, False)):
        analysis = fathon.DFA(fathonUtils.toAggregated(x))
        analysis.computeFlucVec(np.array(SCALES), polOrd=order, revSeg=both_ends)
        arguments = {"scales": SCALES, "detrend_order": order, "both_ends": both_ends}
        yield "DFA", arguments, analysis.fitFlucVec()[0], EXACT


def mfdfa(x):
    from MFDFA import MFDFA

    scales, fluctuation = MFDFA(x, np.array(SCALES), order=1, q=2)
    value = np.polyfit(np.log(scales), np.log(fluctuation[:, 0]), 1)[0]
    yield "DFA", {"scales": SCALES, "both_ends": True}, value, EXACT


def pyelw(x):
    import pyelw

    for name, params, model, m, tolerance in (
        ("LocalWhittle", {}, pyelw.LW(), 100, 1e-4),
        ("LocalWhittle", {"taper": "hc"}, pyelw.LW(taper="hc"), 100, 1e-3),
        ("ExactLocalWhittle", {}, pyelw.ELW(mean_est="mean"), 100, 1e-4),
        ("TwoStepELW", {}, pyelw.TwoStepELW(), 100, 1e-3),
        ("HouPerron", {}, pyelw.LWLFC(), 250, 5e-3),
    ):
        yield name, params | {"m": m, "estimand": "d"}, model.fit(x, m=m).d_hat_, tolerance


def whittlehurst(x):
    from whittlehurst import whittle

    yield "WhittleFGN", {}, whittle(x), 3e-3
    yield "WhittleARFIMA", {}, whittle(x, spectrum="arfima"), 3e-3


def path_of(x):
    return np.cumsum(x - x.mean())


def main():
    series = runpy.run_path(str(HERE / "seeded_series.py"))["SERIES"]
    file = HERE / "values.json"
    rows = json.loads(file.read_text()) if file.exists() else []
    for function in (lrdbench, nolds, antropy, fathon, mfdfa, pyelw, whittlehurst):
        package = function.__name__
        for installed in metadata.distributions(name=package):
            rows = [row for row in rows if row["package"] != package]
            rows += [
                {
                    "package": package,
                    "version": installed.version,
                    "series": label,
                    "estimator": name,
                    "arguments": arguments,
                    "value": value and float(value),
                    "tolerance": tolerance,
                }
                for label, x in series.items()
                for name, arguments, value, tolerance in function(x)
            ]
    rows.sort(key=lambda row: row["package"])
    file.write_text("[\n" + ",\n".join(map(json.dumps, rows)) + "\n]\n")


if __name__ == "__main__":
    main()
