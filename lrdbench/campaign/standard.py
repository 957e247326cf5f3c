"""The manifests that ``lrdbench score`` runs: the standard benchmark plus one estimator."""

import copy
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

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

SUITE = "standard_v1"


def standard_manifest(
    out: Path, lengths: Sequence[int] = (), replicates: int | None = None
) -> dict[str, Any]:
    """The suite, or the part of it with these lengths and the first ``replicates`` of each cell.

    A part holds the very same series, so it shares stored fits with the whole.
    """
    manifest = copy.deepcopy(parse_document(suites()[SUITE].read_text("utf-8"), SUITE).data)
    entries = manifest["source"]["generators"]
    offered, most = entries[0]["params"]["n"], entries[0]["replicates"]
    if foreign := [n for n in lengths if n not in offered]:
        raise InputError(
            f"{SUITE} has the lengths {', '.join(map(str, offered))}, not {foreign[0]}"
        )
    if replicates is not None and not 2 <= replicates <= most:
        raise InputError(f"{SUITE} can run with 2 to {most} replicates, not {replicates}")
    kept = [n for n in offered if n in (lengths or offered)]
    manifest["source"]["generators"] = [
        entry | {"params": entry["params"] | {"n": kept}, "replicates": replicates or most}
        for entry in entries
    ]
    if kept != offered or (replicates or most) != most:
        part = f"n = {', '.join(map(str, kept))} with {replicates or most} replicates"
        manifest["description"] = f"Part of {SUITE}: {part}."
    # The series are 300 MB, and the same in every run.
    manifest["report"] |= {"export_root": str(out), "include_simulated_series": False}
    return manifest


def challenger(
    reference: str, params: Params, estimand: Estimand, takes: Kind, *, batched: bool
) -> dict[str, Any]:
    """The manifest's entry for a function or a named estimator, with the interval that it offers.

    It is tried on two series first, so that one that cannot run stops here.
    """
    if estimand not in (Estimand.H, Estimand.D):  # errors in beta are twice as large
        raise InputError(f"{SUITE} scores estimates of H or d, not of {estimand.symbol}")
    if isinstance(model := params.get("model_path"), str):
        params = {**params, "model_path": str(Path(model).expanduser().absolute())}
    entry: dict[str, Any]
    if ":" in reference:
        code, name = UserFunction.find(reference, Path.cwd()), reference.rpartition(":")[2]
        name = f"my_{name}" if name in ESTIMATORS else name
        method = wrap(code.load(), name, estimand, takes, batched=batched)
        entry = {"name": name, "function": code.reference, "takes": takes.value}
        entry |= {"batched": batched, "target_estimand": estimand.value}
    elif batched or takes is not Kind.NOISE or estimand is not Estimand.H:
        raise InputError("--takes, --estimand and --batched are for your own functions only")
    else:
        method, entry = find_method(reference), {"name": reference}
        if not method.estimand.is_memory:
            raise InputError(f"{SUITE} scores estimates of H or d; {reference} gives none")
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
    labels = {"manifest_id": f"score-{slug(name)}", "name": f"{name} on {SUITE}"}
    return {**manifest, **labels, "estimators": [dict(entry), *panel]}
