"""What ``snakemake --report`` shows of a run folder."""

from typing import Any

from lrdbench.report.figures.registry import FIGURES

_TABLES = {
    "leaderboard": "The estimators' ranks and scores.",
    "per_stratum_metrics": "Each metric by estimator and stratum, with its Monte Carlo error.",
    "failures": "The invalid fits of each estimator, by stratum.",
    "diagnosis": "The verdict on each series.",
    "contrasts": "The differences between conditions.",
}
_OTHERS = {
    "html": "The study's own page, with every table and figure.",
    "latex": "The numbers of a table that the manifest lays out.",
    "figures": "A figure that the manifest lays out.",
}
PATTERNS = [
    "{kind,html}/{name}.html",
    "{kind,tables}/{name," + "|".join(_TABLES) + "}.csv",
    "{kind,latex}/{name}.csv",
    "{kind,figures}/{name}.png",
]


class Captions:
    """By a pattern's wildcards. Snakemake would print a plain mapping with every job."""

    def __getitem__(self, file: Any) -> str:
        if file.kind == "figures" and file.name in FIGURES:
            return f"{FIGURES[file.name].title}. {FIGURES[file.name].doc}"
        return _TABLES[file.name] if file.kind == "tables" else _OTHERS[file.kind]

    def __repr__(self) -> str:
        return "..."
