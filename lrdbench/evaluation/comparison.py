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
from lrdbench.evaluation.like_for_like import TOLERATED_FAILURES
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
    same = np.isclose(first.point, second.point, rtol=0, atol=_NOISE, equal_nan=True)
    for bound in ("ci_low", "ci_high", "stderr"):
        same &= np.isclose(first.column(bound), second.column(bound), 0, _NOISE, equal_nan=True)
    changed = dict(zip(first.names, (~same).sum(axis=0).tolist(), strict=True))
    if len(rows_a) == len(a.records) == len(b.records):
        own = _unpaired_rows(a, outline_a, b, outline_b, scales)
        extra = _extra_failures(first.valid, second.valid, first)
        at = np.where(own["stratum"] == GLOBAL, 0, pd.Index(strata).get_indexer(own["stratum"]) + 1)
        own = _unless_by_failing(
            own, extra[at, pd.Index(first.names).get_indexer(own["estimator_name"])]
        )
        # Older folders do not say whether a metric's code changed, but equal fits cannot be better.
        own.loc[own["estimator_name"].map(changed) == 0, "better"] = ""
        table = pd.concat([table, own], ignore_index=True) if len(own) else table
    reach = _reach(table["mcse"], table["n"])
    table = table.assign(ci_low=table["difference"] - reach, ci_high=table["difference"] + reach)
    table = table.loc[table["difference"].notna(), [*_KEYS, *_NUMBERS, "better", "paired"]]

    return RunComparison(
        with_strata(table.reset_index(drop=True), a.strata),
        len(rows_a),
        changed,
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
    metric, what = first.metric, (first.names, first.label, first.level)
    paired = _second_less_first(first.sample, second.sample)
    rows = _rows(paired, fits, *what, first.terms.rule)
    if metric.unit == "s":  # times differ with the machine and its load, not with the replicates
        return rows.assign(mcse=np.nan)
    if not metric.can_rank:
        return rows
    lost, sign = rows, -1 if metric.maximise else 1
    if loss := first.terms.loss:
        lost, sign = _rows(replace(paired, rule=loss.of_difference()), fits, *what, loss), 1
    rows = rows.assign(better=_better(sign * lost["difference"], lost["mcse"], rows["n"]))
    extra = _extra_failures(first.answered, second.answered, fits)
    return _unless_by_failing(rows, extra.ravel()[: len(rows)])


def _extra_failures(first: Grid, second: Grid, fits: Fits) -> Grid:
    """The second's share of failed series less the first's: overall, and then in each stratum."""
    possible = sum_by(fits.stratum, first | second)
    extra = sum_by(fits.stratum, first.astype(int) - second) / possible
    return np.vstack([np.nansum(extra, axis=0) / (possible > 0).sum(axis=0), extra])


def _unless_by_failing(rows: pd.DataFrame, extra_failures: Grid) -> pd.DataFrame:
    """A run that fails more often is never the better one: it may have left out the hard series."""
    fails_more = np.where(extra_failures > 0, "b", "a")
    by_failing = (rows["better"] == fails_more) & (abs(extra_failures) > TOLERATED_FAILURES)
    return rows.assign(better=rows["better"].mask(by_failing, ""))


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
    redefined = _redefined(outline_a, outline_b)
    own = {r.label: r for r in outline_a.metrics if r.function and r.label not in redefined}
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
    worse = pd.Series(np.nan, rows.index)
    for label, alike in rows.groupby("metric_name"):
        worse.update(_worsening(own[str(label)], alike))
    return rows.assign(better=_better(worse, rows["mcse"], rows["n"]))


def _worsening(request: MetricRequest, rows: pd.DataFrame) -> pd.Series:
    if request.lacks_direction([*rows["value_a"], *rows["value_b"]]):
        return rows["difference"] * np.nan
    if request.ideal is None:
        return rows["difference"] * (-1 if request.maximise else 1)
    further = abs(rows["value_b"] - request.ideal) - abs(rows["value_a"] - request.ideal)
    # Deviations of opposite sign must not cancel in the global row.
    by_stratum = further.where(rows["stratum"] != GLOBAL)
    means = by_stratum.groupby([rows["estimator_name"], rows["nominal"]], dropna=False)
    return by_stratum.fillna(means.transform("mean"))


def _redefined(outline_a: Outline, outline_b: Outline) -> set[str]:
    """The labels that both runs have, but with other parameters or other code."""
    others = {request.label: request for request in outline_b.metrics}
    pairs = ((a, others[a.label]) for a in outline_a.metrics if a.label in others)
    return {
        a.label
        for a, b in pairs
        if a.params != b.params
        or (a.code_key != b.code_key if a.code_key and b.code_key else a.function != b.function)
    }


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
    redefined = _redefined(outline_a, outline_b)
    if names := sorted(redefined - own):
        yield f"Defined differently in B, and computed for both as in A: {', '.join(names)}."
    if names := sorted(redefined & own):
        yield f"Left out, since the runs define them differently: {', '.join(names)}."
    if names := sorted(own - compared - redefined):
        yield (
            f"Left out: {', '.join(names)}. Your own metrics are compared only where both runs "
            "have them, on the same records."
        )
