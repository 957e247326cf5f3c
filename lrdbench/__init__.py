"""Benchmarks for estimators of long-range dependence.

The names in ``__all__`` are the whole public interface; every submodule is private.
"""

from importlib import import_module
from typing import Any

from lrdbench.core.bundle import SNAKEFILE
from lrdbench.core.version import __version__

# Loaded on first use, so that a worker or a dry run pays only for the layers it needs.
_HOMES = {
    "BenchmarkRunner": "campaign.runner",
    "Diagnosis": "diagnosis.verdict",
    "Estimate": "estimators.user_estimates",
    "EstimateResult": "estimators.result",
    "HypothesisResult": "estimators.hypotheses.api",
    "InputError": "core.errors",
    "LrdbenchError": "core.errors",
    "ManifestError": "core.errors",
    "MetricBundle": "core.results",
    "Run": "core.results",
    "compare": "runs.comparing",
    "diagnose": "diagnosis.verdict",
    "estimate": "estimators.api",
    "estimate_batch": "estimators.api",
    "load_manifest": "campaign.loading",
    "load_run": "runs.folder",
    "mean_interval": "diagnosis.trend",
    "multifractal": "estimators.hypotheses.multifractal_api",
    "qu_test": "estimators.hypotheses.api",
    "read": "readers.api",
    "run_test": "estimators.hypotheses.api",
    "simulate": "records.api",
    "transform": "records.api",
    "trend_test": "diagnosis.trend",
}
__all__ = ["SNAKEFILE", "__version__", *_HOMES]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'lrdbench' has no attribute {name!r}")
    return getattr(import_module(f"lrdbench.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
