"""What ``lrdbench analyse --multifractal`` prints."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

from lrdbench.runs import layout

if TYPE_CHECKING:
    from lrdbench.report.views.multifractal import MultifractalRow

# With more series than this, the terminal gets a count.
_LISTED = 40
_KEYS = ("q", "h", "alpha", "f", "c2", "width")


def multifractal_findings(folder: Path) -> list[MultifractalRow]:
    from lrdbench.report.views.multifractal import findings
    from lrdbench.runs.folder import read_table
    from lrdbench.runs.outline import read_outline

    return findings(read_table(folder / layout.ESTIMATES), read_outline(folder))


def multifractal_lines(found: list[MultifractalRow]) -> list[str]:
    from lrdbench.report.views.multifractal import tally

    if len(found) > _LISTED:
        return [f"multifractality: {tally(found)}"]
    return [f"{each.record_id}: {' '.join([each.sentence, *each.warnings])}" for each in found]


def multifractal_json(found: list[MultifractalRow]) -> dict[str, dict[str, Any]]:
    """Series -> its key ``multifractal``, which is null where there is no spectrum."""

    def result(each: MultifractalRow) -> dict[str, Any]:
        curves = {key: each.found[key] for key in _KEYS}
        return curves | {"pvalue": each.pvalue, "warnings": each.warnings}

    return {
        each.record_id: {"multifractal": result(each) if each.found else None} for each in found
    }
