"""The other side of ``kernels.py``: times other packages, inside their own environment.

Each line of input is a JSON request, and each line of output its answer. Here ``lrdbench`` is the
package of that name on PyPI.
"""

import contextlib
import importlib
import importlib.metadata
import json
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np

Call = Callable[[np.ndarray], float | None]


def peer(name: str, params: dict[str, Any]) -> Call:
    from lrdbench.defaults import build_default_estimator_registry
    from lrdbench.testing import estimator_spec, synthetic_series_record

    spec = estimator_spec(name=name, params=params)
    estimator = build_default_estimator_registry().get(name)(spec)
    return lambda x: estimator.fit(synthetic_series_record(x)).point


def antropy(name: str, params: dict[str, Any]) -> Call:
    import antropy

    if name == "DFA":
        return antropy.detrended_fluctuation
    return lambda x: 2 - antropy.higuchi_fd(x, kmax=params["k_max"])


def fathon(name: str, params: dict[str, Any]) -> Call:
    import fathon
    from fathon import fathonUtils

    def call(x: np.ndarray) -> float:
        analysis = fathon.DFA(fathonUtils.toAggregated(x))
        analysis.computeFlucVec(np.array(params["scales"]))
        return analysis.fitFlucVec()[0]

    return call


def mfdfa(name: str, params: dict[str, Any]) -> Call:
    from MFDFA import MFDFA

    def call(x: np.ndarray) -> float:
        scales, fluctuation = MFDFA(x, np.array(params["scales"]))
        return np.polyfit(np.log(scales), np.log(fluctuation[:, 0]), 1)[0]

    return call


def whittlehurst(name: str, params: dict[str, Any]) -> Call:
    from whittlehurst import whittle

    return whittle


def pyelw(name: str, params: dict[str, Any]) -> Call:
    import pyelw

    model = {
        "LocalWhittle": pyelw.LW(),
        "ExactLocalWhittle": pyelw.ELW(mean_est="mean"),
        "TwoStepELW": pyelw.TwoStepELW(),
        "HouPerron": pyelw.LWLFC(),
    }[name]
    return lambda x: model.fit(x, m=params["m"]).d_hat_ + 0.5


PACKAGES = {
    "lrdbench": peer,
    "antropy": antropy,
    "fathon": fathon,
    "MFDFA": mfdfa,
    "whittlehurst": whittlehurst,
    "pyelw": pyelw,
}


def answer(package: str, name: str, params: dict[str, Any], series: str) -> dict[str, Any]:
    try:
        importlib.import_module(package)
    except ImportError as error:
        return {"absent": str(error)}
    rows = np.load(series)
    # Imports and compilation are not timed; nor need they wait for resampling.
    PACKAGES[package](name, params | {"n_bootstrap": 2})(rows[0])
    call = PACKAGES[package](name, params)
    started = time.process_time()
    points = [call(row) for row in rows]
    seconds = (time.process_time() - started) / len(rows)
    return {"seconds": seconds, "points": points, "version": importlib.metadata.version(package)}


if __name__ == "__main__":
    for line in sys.stdin:
        with contextlib.redirect_stdout(sys.stderr):
            result = answer(**json.loads(line))
        print(json.dumps(result), flush=True)
