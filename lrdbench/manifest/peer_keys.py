"""Keys that are accepted only so that the manifests of PyPI's lrdbench 2.0.0 run unchanged."""

from typing import Any

from pydantic import Field

from lrdbench.core.parameters import Settings
from lrdbench.manifest.document import Document

# For each component: the peer's name for a parameter -> ours, or None if it does nothing.
PEER_PARAMETERS: dict[str, dict[str, str | None]] = {
    "MRW": {"intermittency": "lambda2"},
    "heavy_tail_noise": {"alpha": "df"},
    "GHE": {"flat_slope_tol": None},
    "multi_timescale": {"burnin": None},
    "NonstationaryLRD": {"gain_step_scale": None},
}
NO_EFFECT = "this key has no effect"
_DESCRIPTIVE = "Kept in the manifest's copy; changes nothing."


class PeerEstimatorKeys(Settings):
    supports_ci: bool | None = Field(None, description=_DESCRIPTIVE)
    supports_diagnostics: bool = Field(False, description=_DESCRIPTIVE)
    assumptions: str | list[str] = Field([], description=_DESCRIPTIVE)
    version: str | None = Field(None, description=_DESCRIPTIVE)
    input_requirements: dict[str, Any] = Field({}, description=_DESCRIPTIVE)
    reference_citations: list[str] = Field([], description=_DESCRIPTIVE)


class PeerReportKeys(Settings):
    table_set: list[str] = Field([], description=_DESCRIPTIVE)
    include_raw_exports: bool = Field(True, description=_DESCRIPTIVE)
    include_provenance: bool = Field(True, description=_DESCRIPTIVE)
    include_environment: bool = Field(True, description=_DESCRIPTIVE)
    naming_policy: str = Field("deterministic", description=_DESCRIPTIVE)
    compression_policy: str | None = Field(None, description=_DESCRIPTIVE)
    leaderboards: list[Any] = Field([], description=_DESCRIPTIVE)


class PeerManifestKeys(Settings):
    segmentation: dict[str, Any] = Field({}, description=_DESCRIPTIVE)


def warn_of_inert_keys(document: Document) -> None:
    """Of those whose names suggest an effect, where they differ from their defaults."""
    blocks = (
        ((), document.data, PeerManifestKeys),
        (("report",), document.data.get("report"), PeerReportKeys),
    )
    for where, given, model in blocks:
        for key, field in model.model_fields.items():
            if isinstance(given, dict) and given.get(key, field.default) != field.default:
                document.warn((*where, key), NO_EFFECT)
