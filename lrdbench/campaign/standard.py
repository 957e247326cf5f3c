"""The manifests that ``lrdbench score`` runs: a frozen suite plus one estimator."""

import copy
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from lrdbench.core.arguments import one_of
from lrdbench.core.bundle import suites
from lrdbench.core.errors import InputError
from lrdbench.core.estimands import Estimand, Kind
from lrdbench.core.identity import slug
from lrdbench.core.parameters import Params
from lrdbench.core.plugins.loading import UserFunction
from lrdbench.estimators.configured import configure
from lrdbench.estimators.fitting import fit_batch
from lrdbench.estimators.plugins import find_method, wrap
from lrdbench.estimators.registry import ESTIMATORS
from lrdbench.manifest.document import parse_document
from lrdbench.numerics.gaussian import fgn_autocovariance, stationary_gaussian

# Each frozen suite, and the quantities that it can score. Errors in beta would be twice as large.
_MEMORY = (Estimand.H, Estimand.D)
SCORED = {
    "standard_v1": _MEMORY,
    "observed_v1": _MEMORY,
    "andi_fbm": _MEMORY,
    "verdicts_v1": (Estimand.CLASS,),
}


def standard_manifest(
    out: Path,
    lengths: Sequence[int] = (),
    replicates: int | None = None,
    suite: str = "standard_v1",
) -> dict[str, Any]:
    """The suite, or the part of it with these lengths and the first ``replicates`` of each cell.

    A part holds the very same series, so it shares stored fits with the whole.
    """
    text = suites()[one_of("suite", suite, SCORED)].read_text("utf-8")
    manifest = copy.deepcopy(parse_document(text, suite).data)
    entries = manifest["source"]["generators"]
    own = [np.ravel(entry["params"]["n"]).tolist() for entry in entries]
    offered, most = sorted(set().union(*own)), entries[0]["replicates"]
    if foreign := [n for n in lengths if n not in offered]:
        raise InputError(
            f"{suite} has the lengths {', '.join(map(str, offered))}, not {foreign[0]}"
        )
    if replicates is not None and not 2 <= replicates <= most:
        raise InputError(f"{suite} can run with 2 to {most} replicates, not {replicates}")
    kept = [n for n in offered if n in (lengths or offered)]
    manifest["source"]["generators"] = [
        entry | {"params": entry["params"] | {"n": left}, "replicates": replicates or most}
        for entry, listed in zip(entries, own, strict=True)
        if (left := [n for n in listed if n in kept])
    ]
    if kept != offered or (replicates or most) != most:
        part = f"n = {', '.join(map(str, kept))} with {replicates or most} replicates"
        manifest["description"] = f"Part of {suite}: {part}."
    if "leaderboards" not in manifest:
        board = {"component_metrics": ["balanced_accuracy"], "weights": {"balanced_accuracy": 1}}
        manifest["leaderboards"] = [{"name": suite, **board}]
    # The series are large, and the same in every run.
    unsaved = {"export_root": str(out), "include_simulated_series": False}
    return manifest | {"report": manifest.get("report", {}) | unsaved}


def challenger(
    reference: str,
    params: Params,
    estimand: Estimand | None,
    takes: Kind,
    *,
    batched: bool,
    suite: str = "standard_v1",
) -> dict[str, Any]:
    """The manifest's entry for a function or a named estimator, with the interval that it offers.

    It is tried on two series first, so that one that cannot run stops here.
    """
    scored = SCORED[suite]
    estimand = estimand or scored[0]
    scores = f"{suite} scores estimates of {' or '.join(each.symbol for each in scored)}"
    if estimand not in scored:
        raise InputError(f"{scores}, not of {estimand.symbol}")
    if isinstance(model := params.get("model_path"), str):
        params = {**params, "model_path": str(Path(model).expanduser().absolute())}
    entry: dict[str, Any]
    if ":" in reference:
        code, name = UserFunction.find(reference, Path.cwd()), reference.rpartition(":")[2]
        name = f"my_{name}" if name in ESTIMATORS else name
        method = wrap(code.load(), name, estimand, takes, batched=batched)
        entry = {"name": name, "function": code.reference, "takes": takes.value}
        entry |= {"batched": batched, "target_estimand": estimand.value}
    elif batched or takes is not Kind.NOISE or estimand is not scored[0]:
        raise InputError("--takes, --estimand and --batched are for your own functions only")
    else:
        method, entry = find_method(reference), {"name": reference}
        if method.estimand.common_scale not in scored:
            raise InputError(f"{scores}; {reference} gives none")
    plain = {"ci_method": "own" if method.has_interval else "block_bootstrap", "n_bootstrap": 0}
    configure(method, params)
    x = stationary_gaussian(
        np.random.default_rng(0).spawn(2), partial(fgn_autocovariance, 0.7), 4096
    )
    trial = fit_batch(configure(method, {**params, **plain}), x, kind=Kind.NOISE, seeds=[0, 1])
    if len(trial.failures) == len(x):
        raise InputError(f"{reference} gives no estimate for fGn: {trial.failures[0]}")
    if "ci_method" in params or "n_bootstrap" in params:
        interval: dict[str, Any] = {}
    elif np.isfinite(trial.low).any():
        interval = {"ci_method": "own"}
    elif np.isfinite(trial.stderr).any():
        interval = {"ci_method": "asymptotic"}
    else:
        interval = {"n_bootstrap": 0}
    return entry | {"params": {**params, **interval}}


def with_challenger(manifest: Mapping[str, Any], entry: Mapping[str, Any]) -> dict[str, Any]:
    """The panel and one more estimator, which takes the place of any of its name."""
    name = entry["name"]
    panel = [e for e in manifest["estimators"] if (e if isinstance(e, str) else e["name"]) != name]
    labels = {"manifest_id": f"score-{slug(name)}", "name": f"{name} on {manifest['manifest_id']}"}
    return {**manifest, **labels, "estimators": [dict(entry), *panel]}
