"""What `MultifractalTest` found in each recording, in words."""

import json
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from lrdbench.core.phrases import count
from lrdbench.estimators.checks.notes import NOTES
from lrdbench.manifest.outline import Outline
from lrdbench.report.wording import fixed, pieces, split_reason

TEST = "MultifractalTest"
ALPHA = 0.05


@dataclass(frozen=True)
class MultifractalRow:
    record_id: str
    estimator: str
    pvalue: float
    # The test's diagnostics; empty if it failed.
    found: dict[str, Any]
    failure: str
    # Those of the test, as sentences; the series' own are told elsewhere.
    warnings: list[str]

    @property
    def tested(self) -> bool:
        """Whether there were enough surrogates for a p-value to reach `ALPHA`."""
        return bool(self.found) and ALPHA * (1 + self.found["surrogates"]) >= 1

    def values(self, name: str) -> np.ndarray:
        return np.array(self.found[name], dtype=float)

    @property
    def sentence(self) -> str:
        if not self.found:
            reason = split_reason(self.failure)[1] or self.failure
            return f"There is no multifractal spectrum: {reason}."
        width = f"The multifractal spectrum's width, {fixed(self.found['width'], 2)},"
        if not self.tested:
            return f"{width} was not tested: that takes at least 19 surrogates."
        usual = fixed(float(self.values("surrogate_width")[1]), 2)
        more = "more" if self.pvalue <= ALPHA else "no more"
        return (
            f"{width} is {more} than the series' distribution and linear correlations explain "
            f"(surrogates: {usual}; p = {self.pvalue:.2g})."
        )


def findings(estimates: pd.DataFrame, outline: Outline) -> list[MultifractalRow]:
    names = [e.name for e in outline.estimators if e.base_name == TEST and not e.function]
    return [
        MultifractalRow(
            fit.record_id,
            fit.estimator_name,
            fit.point,
            json.loads(fit.diagnostics_json) if fit.valid else {},
            fit.failure_reason,
            [NOTES[code] for code in pieces(fit.warnings) if code in NOTES],
        )
        for fit in estimates[estimates["estimator_name"].isin(names)].itertuples()
    ]


def tally(found: list[MultifractalRow]) -> str:
    wider = [finding.pvalue <= ALPHA for finding in found if finding.tested]
    return (
        f"The spectrum is wider than the surrogates' (p at most {ALPHA}) in {sum(wider):,} of "
        f"{count(len(wider), 'test')}; chance alone would give 1 in 20."
    )
