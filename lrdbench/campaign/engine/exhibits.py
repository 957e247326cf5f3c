"""What ``snakemake --report`` shows of a finished run."""

import tempfile
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from snakemake.io import local, report

from lrdbench.campaign.planning.campaign import Campaign
from lrdbench.core.identity import digest
from lrdbench.report.figures.registry import FIGURES

# By a pattern in the run folder: the subcategory and the caption.
_SHOWN = {
    "html/report.html": ("Report", "The study's own page, with every table and figure."),
    "tables/leaderboard.csv": ("Leaderboard", "The estimators' ranks and scores."),
    "tables/per_stratum_metrics.csv": (
        "Tables",
        "Each metric by estimator and stratum, with its Monte Carlo error.",
    ),
    "tables/failures.csv": ("Tables", "The invalid fits of each estimator, by stratum."),
    "tables/diagnosis.csv": ("Tables", "The verdict on each series."),
    "tables/contrasts.csv": ("Tables", "The differences between conditions."),
    "latex/*.csv": ("Tables", "The numbers of a table that the manifest lays out."),
    "figures/*.png": ("Figures", "A figure that the manifest lays out."),
}


def exhibits(campaign: Campaign) -> Iterator[Any]:
    for pattern, (kind, caption) in _SHOWN.items():
        for path in sorted(campaign.folder.glob(pattern)):
            built_in = FIGURES[path.stem] if kind == "Figures" and path.stem in FIGURES else None
            yield report(
                local(str(path)),
                caption=_as_file(f"{built_in.title}. {built_in.doc}" if built_in else caption),
                category=campaign.manifest.manifest_id,
                subcategory=kind,
            )


def _as_file(caption: str) -> str:
    """Snakemake takes a caption only as a file."""
    path = Path(_scratch().name, f"{digest(caption)}.rst")
    path.write_text(caption, encoding="utf-8")
    return str(path)


@cache
def _scratch() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory()
