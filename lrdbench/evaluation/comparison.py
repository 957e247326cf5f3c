"""Two runs, paired by record: how each metric changed from the first to the second."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from lrdbench.core.errors import InputError
from lrdbench.core.estimands import Estimand, convert, convert_spread
from lrdbench.core.results import GLOBAL, Evidence, Run
from lrdbench.evaluation.fits import Fits
from lrdbench.evaluation.measurement import Measurement, measure, requests
from lrdbench.evaluation.monte_carlo import FEWEST_REPLICATES, monte_carlo_errors
from lrdbench.evaluation.registry import METRICS
from lrdbench.evaluation.strata import with_strata
from lrdbench.evaluation.summaries import Means, Sample, sum_by
from lrdbench.evaluation.terms import Grid, Positions, Rule
from lrdbench.manifest.model import MetricRequest
from lrdbench.manifest.outline import Outline

# The ``metric_name`` of the rows that hold the mean estimate itself.
ESTIMATE = "estimate"
_KEYS = ["estimator_name", "metric_name", "nominal", "stratum"]
_NUMBERS = ["value_a", "value_b", "difference", "mcse", "ci_low", "ci_high", "n"]
# Differences below this are rounding error.
_NOISE = 1e-12


@dataclass(frozen=True, repr=False)
class RunComparison:
    # As `lrdbench.compare` returns it.
    table: pd.DataFrame
    records: int
    # Estimator -> how many of its paired fits differ.
    changed: dict[str, int]
    # What was left out, and why.
    notes: list[str]


@np.errstate(all="ignore")
def compare_runs(a: Run, outline_a: Outline, b: Run, outline_b: Outline) -> RunComparison:
    """Every metric of either run is computed afresh from the estimates, on the shared records."""
    rows_a, rows_b = _shared_records(a, outline_a, b, outline_b)
    scales = _shared_estimators(outline_a, outline_b)
    first, second = _subset(a, outline_a, rows_a, scales), _subset(b, outline_b, rows_b, scales)
    strata = a.records["stratum"].iloc[rows_a].unique()

    estimates = [Sample(np.nan_to_num(f.point)[None], f.valid, Rule()) for f in (first, second)]
    tables = [_rows(_second_less_first(*estimates), first, first.names, ESTIMATE, np.nan, Rule())]
    for request in _requests(outline_a, outline_b):
        for pair in zip(measure(first, request), measure(second, request), strict=True):
            tables.append(_metric_rows(*pair, first))
    table = pd.concat(tables, ignore_index=True)
    table["stratum"] = np.append(strata, GLOBAL)[table["stratum"]]
    if len(rows_a) == len(a.records) == len(b.records):
        own = _unpaired_rows(a, outline_a, b, outline_b, scales)
        table = pd.concat([table, own], ignore_index=True) if len(own) else table
    reach = _reach(table["mcse"], table["n"])
    table = table.assign(ci_low=table["difference"] - reach, ci_high=table["difference"] + reach)
    table = table.loc[table["difference"].notna(), [*_KEYS, *_NUMBERS, "better", "paired"]]

    same = np.isclose(first.point, second.point, rtol=0, atol=_NOISE, equal_nan=True)
    return RunComparison(
        with_strata(table.reset_index(drop=True), a.strata),
        len(rows_a),
        dict(zip(first.names, (~same).sum(axis=0).tolist(), strict=True)),
        list(_notes(a, outline_a, b, outline_b, first, set(table["metric_name"]))),
    )


def _shared_records(
    a: Run, outline_a: Outline, b: Run, outline_b: Outline
) -> tuple[Positions, Positions]:
    in_b = Fits(b, outline_b).locate(a.records["record_id"])
    if (in_b < 0).all():
        seeds = outline_a.global_seed, outline_b.global_seed
        cause = f" Their seeds differ: {seeds[0]} and {seeds[1]}." if seeds[0] != seeds[1] else ""
        raise InputError(
            f"the two runs share no record, so nothing can be paired.{cause} Simulated series "
            "pair where the generator, its parameters and seeds.global_seed are the same; "
            "observed ones pair by record_id."
        )
    return np.flatnonzero(in_b >= 0), in_b[in_b >= 0]


def _shared_estimators(outline_a: Outline, outline_b: Outline) -> dict[str, Estimand]:
    """The estimators with the same name and quantity in both runs, and their scale in the first."""
    first, second = ({e.name: e.estimand for e in o.estimators} for o in (outline_a, outline_b))
    shared = {
        name: scale
        for name, scale in first.items()
        if name in second and second[name].common_scale is scale.common_scale
    }
    if not shared:
        raise InputError(
            "the two runs share no estimator, so nothing can be paired: estimators pair by name "
            f"and quantity, and the first has {', '.join(first)}; the second {', '.join(second)}"
        )
    return shared


def _subset(run: Run, outline: Outline, rows: Positions, scales: dict[str, Estimand]) -> Fits:
    """These records and estimators, in this order and on these scales. Strata are renumbered."""
    records = run.records.iloc[rows]
    stratum, strata = pd.factorize(records["stratum"])
    records = records.assign(stratum=stratum, unit=pd.factorize(records["unit"])[0])
    place = {estimator.name: at for at, estimator in enumerate(outline.estimators)}
    columns = np.array([place[name] for name in scales])
    estimates = run.estimates.iloc[(rows[:, None] * len(place) + columns).ravel()]
    estimates = estimates.reset_index(drop=True)
    estimators = []
    for at, (name, scale) in enumerate(scales.items()):
        estimator = outline.estimators[place[name]]
        estimators.append(replace(estimator, target_estimand=scale.value))
        if estimator.estimand is not scale:
            own = estimates.index[at :: len(scales)]
            for key, values in estimates.loc[own].items():
                if re.fullmatch(r"point(_corrected|_rescaled)?|ci_(low|high).*", str(key)):
                    estimates.loc[own, key] = convert(values, estimator.estimand, scale)
                elif key in ("stderr", "bootstrap_point_std"):
                    estimates.loc[own, key] = convert_spread(values, estimator.estimand, scale)
    evidence = Evidence(
        strata=run.strata.iloc[strata].reset_index(drop=True),
        records=records.reset_index(drop=True),
        truths=run.truths[run.truths["record_id"].isin(records["record_id"])],
        estimates=estimates,
    )
    cells = tuple(outline.cells[at] for at in strata)
    return Fits(evidence, replace(outline, cells=cells, estimators=tuple(estimators)))


def _requests(*outlines: Outline) -> list[MetricRequest]:
    """Built-in metrics of single estimators. Where both runs have a label, the first defines it."""
    found: dict[str, MetricRequest] = {}
    for outline in outlines:
        for label, request in requests(outline).items():
            if not (request.function or METRICS[request.name].across_estimators):
                known = found.setdefault(label, request)
                levels = tuple(dict.fromkeys((*known.levels, *request.levels)))
                found[label] = replace(known, levels=levels)
    return list(found.values())


def _second_less_first(first: Sample, second: Sample) -> Sample:
    references = [side.reference for side in (first, second) if side.reference is not None]
    both = replace(
        first,
        reference=np.concatenate(references, axis=2) if references else None,
        parts=np.concatenate([first.parts, second.parts], axis=2),
        counted=np.hstack([first.counted, second.counted]),
        statistics=[[*x, *y] for x, y in zip(first.statistics, second.statistics, strict=True)],
    )
    columns = np.arange(first.counted.shape[1])
    return both.differences(columns + columns.size, columns)


def _metric_rows(first: Measurement, second: Measurement, fits: Fits) -> pd.DataFrame:
    """``better`` follows the loss, so a bias that moves towards zero counts as better."""
    metric, loss, what = first.metric, first.terms.loss, (first.names, first.label, first.level)
    paired = _second_less_first(first.sample, second.sample)
    rows = _rows(paired, fits, *what, first.terms.rule)
    if metric.unit == "s":  # times differ with the machine and its load, not with the replicates
        return rows.assign(mcse=np.nan)
    if not metric.can_rank:
        return rows
    lost = _rows(replace(paired, rule=loss.of_difference()), fits, *what, loss) if loss else rows
    worse = lost["difference"] * (-1 if metric.maximise and not loss else 1)
    return rows.assign(better=_better(worse, lost["mcse"], rows["n"]))


def _rows(
    paired: Sample,
    fits: Fits,
    names: Sequence[str],
    label: str,
    level: float,
    own_rule: Rule,
) -> pd.DataFrame:
    """A global row for each column, and then a row for each stratum. ``own_rule`` is one run's."""
    rule, means = paired.rule, Means.of(paired, fits)
    within, across = monte_carlo_errors(paired, means, fits)
    shown = slice(None if rule.has_stratum_rows else 1)

    def column(overall: Grid, by_stratum: Grid) -> Grid:
        return np.vstack([overall, by_stratum])[shown].ravel()

    def values(parts: Grid, by: Rule) -> Grid:
        own = Means(parts, means.counts)
        return column(own.overall(by), own.by_stratum(by))

    second, first = np.split(means.parts, 2)
    strata = np.arange(GLOBAL, len(means.counts))[shown]
    units = np.count_nonzero(sum_by(fits.unit, paired.counted), axis=0)
    columns = {
        "estimator_name": np.tile(np.array(names, object), strata.size),
        "stratum": np.repeat(strata, len(names)),
        "value_a": values(first, own_rule),
        "value_b": values(second, own_rule),
        "difference": values(means.parts, rule),
        "mcse": column(across, within),
        "n": column(units, means.counts).astype(np.int64),
    }
    return pd.DataFrame(columns).assign(metric_name=label, nominal=level, better="", paired=True)


def _unpaired_rows(
    a: Run, outline_a: Outline, b: Run, outline_b: Outline, scales: dict[str, Estimand]
) -> pd.DataFrame:
    """Users' metrics as each run stored them. Pairing would need their code."""
    own = {request.label: request for request in outline_a.metrics if request.function}
    names = [e.name for e in outline_b.estimators if scales.get(e.name) is e.estimand]
    first, second = (run.metrics.aggregate[[*_KEYS, "value", "mcse", "n"]] for run in (a, b))
    first = first[first["metric_name"].isin(own) & first["estimator_name"].isin(names)]
    in_a = a.records["stratum"].to_numpy()[Fits(a, outline_a).locate(b.records["record_id"])]
    renumbered = dict(zip(b.records["stratum"], in_a, strict=True)) | {GLOBAL: GLOBAL}
    second = second.assign(stratum=second["stratum"].map(renumbered))
    text = dict.fromkeys(_KEYS[:2], object)
    rows = first.astype(text).merge(second.astype(text), on=_KEYS, suffixes=("_a", "_b"))
    rows = rows.assign(
        difference=rows["value_b"] - rows["value_a"],
        mcse=np.hypot(rows["mcse_a"], rows["mcse_b"]),
        n=np.minimum(rows["n_a"], rows["n_b"]),
        paired=False,
    )
    sign = [-1 if own[label].maximise else 1 for label in rows["metric_name"]]
    return rows.assign(better=_better(rows["difference"] * sign, rows["mcse"], rows["n"]))


def _reach(error: pd.Series, n: pd.Series) -> pd.Series:
    """Half the width of a 95% interval."""
    return error * stdtrit(n.to_numpy(float) - 1, 0.975)


def _better(worse: pd.Series, error: pd.Series, n: pd.Series) -> Grid:
    clear = (abs(worse) > _reach(error, n) + _NOISE) & (n >= FEWEST_REPLICATES)
    return np.where(clear, np.where(worse > 0, "a", "b"), "")


def _notes(
    a: Run, outline_a: Outline, b: Run, outline_b: Outline, shared: Fits, compared: set[str]
) -> Iterator[str]:
    for side, run, outline in (("A", a, outline_a), ("B", b, outline_b)):
        if alone := len(run.records) - len(shared.stratum):
            yield f"Left out, as only in {side}: {alone:,} of its {len(run.records):,} records."
        if names := [e.name for e in outline.estimators if e.name not in shared.names]:
            yield f"Left out, as only in {side}: {', '.join(names)}."
    own = {r.label for outline in (outline_a, outline_b) for r in outline.metrics if r.function}
    if names := sorted(own & compared):
        yield (
            f"Not paired, since that would need your code: {', '.join(names)}. The errors treat "
            "the runs as independent, so they are usually too large."
        )
    if names := sorted(own - compared):
        yield (
            f"Left out: {', '.join(names)}. Your own metrics are compared only where both runs "
            "have them, on the same records."
        )
