"""What ``lrdbench analyse`` prints of a run that has estimates and no verdicts."""

import json
from collections import Counter
from pathlib import Path
from typing import Any

from lrdbench.campaign.engine import console
from lrdbench.core.results import INTERVAL_BASIS, interval_bases
from lrdbench.runs import layout

# With more series than this, the terminal gets a summary.
_LISTED = 40
_FIELDS = ["point", "ci_low", "ci_high", INTERVAL_BASIS, "failure_reason"]


def print_estimates(folder: Path, as_json: bool, extra: dict[str, dict[str, Any]]) -> None:
    """``extra`` maps a series' name to more keys for its JSON object."""
    import pandas as pd

    from lrdbench.runs.folder import read_table

    fits, records = read_table(folder / layout.ESTIMATES), read_table(folder / layout.RECORDS)
    cautions = _cautions(fits)
    fits[INTERVAL_BASIS] = interval_bases(fits)
    fits = fits[["record_id", "estimator_name", *_FIELDS]].astype(object)
    by_series: dict[str, dict[str, Any]] = {}
    for series, name, *values in fits.where(fits.notna(), None).to_numpy():
        by_series.setdefault(series, {})[name] = dict(zip(_FIELDS, values, strict=True))
    rows = [
        {
            "series": record.record_id,
            "n": int(record.n),
            "transform": json.loads(record.annotations_json).get("transform"),
            "estimates": by_series[record.record_id],
            "warnings": [text for text in record.warnings.split("|") if text],
        }
        for record in records.itertuples()
    ]
    if as_json:
        print(json.dumps([row | extra.get(row["series"], {}) for row in rows], indent=2))
    elif len(rows) <= _LISTED:
        for row in rows:
            print(_line(row))
        made = fits.dropna(subset=INTERVAL_BASIS).groupby(INTERVAL_BASIS, sort=False)
        for basis, names in made["estimator_name"].unique().items():
            print(f"95% intervals of {', '.join(names)}: {basis}")
    else:
        for name, points in pd.to_numeric(fits["point"]).groupby(
            fits["estimator_name"], sort=False, observed=True
        ):
            low, median, high = points.quantile([0.25, 0.5, 0.75])
            spread = f"the middle half from {low:.3g} to {high:.3g}"
            print(f"{name}: median {median:.3g} over {points.count():,} series, {spread}")
    notes = [f"{row['series']}: {text}" for row in rows for text in row["warnings"]]
    more = [f"and {len(notes) - _LISTED:,} more, in the report"] if len(notes) > _LISTED else []
    console.note("warning", notes[:_LISTED] + more + cautions)


def _cautions(fits: Any) -> list[str]:
    """One line for each estimator and warning. A file's warnings are printed with its series."""
    from lrdbench.estimators.checks.notes import NOTES

    pairs = zip(fits["estimator_name"], fits["warnings"], strict=True)
    counts = Counter((name, code) for name, codes in pairs for code in codes.split("|"))
    return [
        f"{name}, on {count:,} series: {NOTES[code]}"
        for (name, code), count in counts.items()
        if code in NOTES
    ]


def _line(row: dict[str, Any]) -> str:
    parts = [f"{name} {_value(fit)}" for name, fit in row["estimates"].items()]
    steps = f", after {row['transform']}" if row["transform"] else ""
    return f"{row['series']}: {'; '.join(parts)}; n = {row['n']}{steps}"


def _value(fit: dict[str, Any]) -> str:
    if fit["point"] is None:
        return f"has no value ({fit['failure_reason'].partition(': ')[2] or fit['failure_reason']})"
    interval = fit["ci_low"] is not None and f" ({fit['ci_low']:.3g} to {fit['ci_high']:.3g})"
    return f"= {fit['point']:.3g}{interval or ''}"


def white_noise_lines(folder: Path) -> list[str]:
    from lrdbench.runs.folder import read_table

    path = folder / layout.WHITE_NOISE
    return [
        f"white noise through the same steps: {row.estimator_name} = {row.noise_mean:.3g} "
        f"(95% of it from {row.noise_low:.3g} to {row.noise_high:.3g}, n = {row.n}); "
        f"{row.recordings_above:,} of {row.recordings:,} series lie above that range"
        for row in (
            read_table(path).query("noise_series > 0").itertuples() if path.exists() else ()
        )
    ]


def contrast_lines(folder: Path) -> list[str]:
    if not (folder / layout.CONTRASTS).exists():
        return []
    from lrdbench.evaluation.contrasts import contrasts
    from lrdbench.report.views.contrasts import sentences
    from lrdbench.report.wording import MINUS
    from lrdbench.runs.folder import read_evidence

    found = sentences(contrasts(read_evidence(folder)))
    return [f"contrast of {what} {finding}".replace(MINUS, "-") for what, finding in found]
