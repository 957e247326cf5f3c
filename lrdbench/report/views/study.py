"""A run and its outline, with the views that figures, sections and LaTeX tables share."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

import numpy as np
import pandas as pd

from lrdbench.core.estimands import Estimand, Mode, convert
from lrdbench.core.results import GLOBAL, Run
from lrdbench.evaluation.contrasts import contrasts
from lrdbench.evaluation.like_for_like import TOLERATED_FAILURES
from lrdbench.evaluation.measurement import metric_of
from lrdbench.evaluation.registry import METRICS, Metric
from lrdbench.manifest.outline import Outline
from lrdbench.report.views.labels import Labels
from lrdbench.report.views.missing import NoData
from lrdbench.report.views.strata import Design
from lrdbench.report.views.training_range import INSIDE, regimes
from lrdbench.report.wording import ESTIMATE, base_metric, is_scaled

_SHORT = {"estimator_name": "estimator", "metric_name": "metric", "n_strata_included": "strata"}
_COLUMNS = [*_SHORT, "nominal", "value", "mcse", "n", "stratum"]
_MEASURE = ["metric", "nominal"]


def with_bars(rows: pd.DataFrame) -> pd.DataFrame:
    reach = 2 * rows["mcse"]
    return rows.assign(low=rows["value"] - reach, high=rows["value"] + reach, panel="")


def lags(answered: pd.Series, *alike: pd.Series) -> pd.Series:
    """Where the share of series answered is clearly below the best of its kind."""
    best = answered.groupby(list(alike), dropna=False, observed=True).transform("max")
    return answered < (1 - TOLERATED_FAILURES) * best


class Study:
    """Metric rows have ``estimator, metric, nominal, value, mcse, low, high, stratum``, and the
    counts behind the value: ``n`` of source series and ``strata``. ``incomplete`` marks a value
    that is no match for the others, since its estimator failed on more of the series.
    """

    def __init__(self, run: Run, outline: Outline) -> None:
        self.run, self.outline = run, outline
        self.estimand = {entry.name: entry.estimand for entry in outline.estimators}
        self.names = list(self.estimand)
        self.position = {name: at for at, name in enumerate(self.names)}
        self.simulated = outline.mode is not Mode.OBSERVATIONAL
        self.design = Design(outline.cells, run.strata, observed=not self.simulated)
        self.replicates = min(cell.size for cell in outline.cells)
        self._rows: dict[tuple[str, bool], pd.DataFrame] = {}
        self.labels = Labels(outline)
        self._truths: dict[Estimand, pd.Series] = {}

    @cached_property
    def scale(self) -> dict[str, str]:
        """Estimator -> the unit of its errors. H and d differ by a constant, so they share one."""
        shared = [kind for kind in (Estimand.H, Estimand.D) if kind in self.estimand.values()]
        joint = " or ".join(kind.symbol for kind in shared)
        return {
            name: joint if kind in shared else kind.symbol for name, kind in self.estimand.items()
        }

    @cached_property
    def comparable(self) -> dict[Estimand, list[str]]:
        """The estimators of each quantity."""
        found = defaultdict(list)
        for name, estimand in self.estimand.items():
            found[estimand.common_scale].append(name)
        return dict(found)

    @cached_property
    def memory_scale(self) -> Estimand:
        """The study's own scale: the one that its estimators share, if that is not the default, H.

        Otherwise it is d where every process is given by its d.
        """
        wanted = {kind for kind in self.estimand.values() if kind.is_memory}
        if len(wanted) == 1 and Estimand.H not in wanted:
            return wanted.pop()
        given = {key for cell in self.outline.cells for key in cell.source.params}
        return Estimand.D if "d" in given and "H" not in given else Estimand.H

    def axis_scale(self, estimand: Estimand) -> Estimand:
        return self.memory_scale if estimand.is_memory else estimand

    def truth_keys(self, estimand: Estimand) -> tuple[str, ...]:
        """The columns of the design that set the true value, whatever a user has named them."""
        named = ("H", "d") if estimand.is_memory else ("theta", "tau_max")
        scales = (Estimand.H, Estimand.D, Estimand.BETA) if estimand.is_memory else (estimand,)
        truths, found = [self.truth(scale) for scale in scales], []
        for key, column in self.design.table.select_dtypes("number").items():
            values = column.dropna()
            same = (np.allclose(values, truth.reindex(values.index)) for truth in truths)
            if key not in named and values.nunique() > 1 and any(same):
                found.append(key)
        return (*named, *found)

    def title_of(self, name: str) -> str:
        """An estimator's name as it is, or the name of a pair or a family of them in words."""
        if name in self.position:
            return name
        if name == "__all_estimators__":
            return "all estimators"
        return name.replace("__vs__", " vs ").replace("family:", "family ", 1)

    def by_scale(self, rows: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
        """Rows split so that no two in a part are in different units."""
        scales = rows["estimator"].map(self.scale)
        for scale in dict.fromkeys(self.scale.values()):
            if (mask := scales == scale).any():
                yield scale, rows[mask]

    @cached_property
    def metrics(self) -> list[str]:
        """The labels of the metrics that have any value."""
        return list(self._aggregate["metric"].unique())

    def among(self, *names: str) -> list[str]:
        return [label for name in names for label in self.metrics if base_metric(label) == name]

    def has(self, *names: str) -> bool:
        return bool(self.among(*names))

    def require(self, *names: str) -> str:
        """The first of these metrics that has values."""
        if found := self.among(*names):
            return found[0]
        if listed := [request.name for request in self.outline.metrics if request.name in names]:
            raise NoData(f"the metric {listed[0]} has no value in this run")
        raise NoData(f"it needs the metric {' or '.join(names[:2])}, which the manifest lacks")

    def traits(self, metric: str) -> Metric:
        own = (request for request in self.outline.metrics if request.label == metric)
        return next(map(metric_of, own), None) or METRICS["mae" if metric == ESTIMATE else metric]

    def ideal(self, metric: str, nominal: pd.Series) -> pd.Series:
        """The value that a perfect estimator has, for a metric that can miss it on either side."""
        ideal = self.traits(metric).ideal
        return nominal if ideal == "level" else pd.Series(ideal, nominal.index, float)

    def loss(self, metric: str, values: pd.Series, nominal: pd.Series) -> pd.Series:
        """Less is better. NaN if one value does not say which estimator is the better."""
        traits = self.traits(metric)
        undirected = (r.lacks_direction(values) for r in self.outline.metrics if r.label == metric)
        # A high rejection rate is a merit in one stratum and a fault in another.
        if not traits.can_rank or traits.name == "rejection_rate" or any(undirected):
            return values * np.nan
        if traits.ideal is None:
            return -values if traits.maximise else values
        return abs(values - self.ideal(metric, nominal))

    def overall(self, metric: str) -> pd.DataFrame:
        return self._select(metric, overall=True)

    def by_stratum(self, metric: str) -> pd.DataFrame:
        return self._select(metric, overall=False)

    def _select(self, metric: str, overall: bool) -> pd.DataFrame:
        """Only rows that have a value."""
        if (metric, overall) not in self._rows:
            table = self._aggregate
            if metric == ESTIMATE and not self.simulated and metric not in self.metrics:
                table = self._estimates
            chosen = (table["metric"] == metric) & ((table["stratum"] == GLOBAL) == overall)
            self._rows[metric, overall] = table[chosen].astype({"estimator": str, "metric": str})
        return self._rows[metric, overall]

    @cached_property
    def _estimates(self) -> pd.DataFrame:
        """Each observed series' estimates, as the rows of a metric."""
        sides = {"point": "value", "ci_low": "low", "ci_high": "high"}
        rows = self.fits(*sides).rename(columns=sides).dropna(subset="value")
        ones = dict.fromkeys(("n", "strata", "answered"), 1)
        return rows.assign(metric=ESTIMATE, nominal=np.nan, mcse=np.nan, incomplete=False, **ones)

    @cached_property
    def _aggregate(self) -> pd.DataFrame:
        stored = self.run.metrics.aggregate
        table = stored[_COLUMNS].rename(columns=_SHORT)
        if "n_positive" in stored:  # these two rates are each of one class
            name, positive = table["metric"].map(base_metric), stored["n_positive"]
            n = table["n"].mask(name == "true_positive_rate", positive)
            table["n"] = n.mask(name == "false_positive_rate", stored["n_scored"] - positive)
        table = table.assign(answered=stored["n_included"])[table["value"].notna()]
        alike = [table[key] for key in (*_MEASURE, "stratum")]
        most = table["answered"].groupby(alike, dropna=False, observed=True).transform("max")
        table["answered"] /= most
        # A global row adds up its strata's shares, where it has any.
        own = table["answered"].where(table["stratum"] != GLOBAL)
        keys = [table[key] for key in (*_MEASURE, "estimator")]
        sums = own.groupby(keys, dropna=False, observed=True).transform("sum")
        table["answered"] = own.fillna(sums.where(sums > 0, table["answered"]))
        return with_bars(table.assign(incomplete=lags(table["answered"], *alike)))

    def pooled(self, metric: str, groups: pd.DataFrame) -> pd.DataFrame:
        """Means over the strata that share a row of ``groups``, whose other columns are added.

        Errors add in quadrature between source series, and linearly between copies of one: exact
        when a group holds one copy of each, and otherwise an upper bound.
        """
        rows = self.by_stratum(metric)
        numbers = groups.groupby(list(groups), sort=False, dropna=False, observed=True).ngroup()
        rows = rows.assign(
            group=rows["stratum"].map(numbers), source=rows["stratum"].map(self.source)
        ).dropna(subset="group")
        keys = ["group", "estimator", "metric", "nominal"]
        sources = rows.groupby([*keys, "source"], sort=False, dropna=False, observed=True).agg(
            value=("value", "sum"),
            mcse=("mcse", "sum"),
            strata=("value", "size"),
            known=("mcse", "count"),
            n=("n", "max"),
            answered=("answered", "sum"),
        )
        sums = (
            sources.assign(mcse=sources["mcse"] ** 2)
            .groupby(keys, sort=False, dropna=False, observed=True)
            .sum()
        )
        means = sums.assign(
            value=sums["value"] / sums["strata"],
            mcse=(np.sqrt(sums["mcse"]) / sums["strata"]).where(sums["known"] == sums["strata"]),
        )
        described = groups.set_index(numbers).pipe(lambda table: table[~table.index.duplicated()])
        means = means.reset_index().sort_values("group", kind="stable")
        means["incomplete"] = lags(means["answered"], means["group"], means["nominal"])
        return with_bars(
            means.join(described.drop(columns=list(means), errors="ignore"), on="group")
        )

    @cached_property
    def source(self) -> pd.Series:
        """Stratum -> a number that it shares with the other copies of its source series."""
        return self.run.records.groupby("stratum", observed=True)["unit"].min()

    @cached_property
    def uncertainty(self) -> pd.DataFrame:
        """Intervals of means over strata, without differences between estimates in different units.

        ``low, high`` is the Monte Carlo interval. ``design_low, design_high`` comes from resampling
        the strata, and is empty if they were not resampled.
        """
        table = self.run.metrics.uncertainty
        table = table[(table["stratum"] == GLOBAL) & table["value"].notna()]
        text = ["estimator_name", "metric_name", "estimator_a", "estimator_b"]
        numbers = ["metric_nominal", "value", "nominal"]
        rows = table[text].astype(object).fillna("").join(table[numbers])
        rows = rows.rename(columns=_SHORT)
        of_strata = table["aggregation"].astype(object).str.endswith("over_strata").astype(bool)
        for side in ("low", "high"):
            stored = table[f"ci_{side}"]
            # Folders of release 0.1.0 have only one of the two intervals.
            rows[side] = table.get(f"mc_{side}", stored.mask(of_strata))
            rows[f"design_{side}"] = stored.where(of_strata)
        unlike = [
            is_scaled(row.metric)
            and self.scale.get(row.estimator_a) != self.scale.get(row.estimator_b)
            for row in rows.itertuples()
        ]
        return rows[~np.array(unlike, dtype=bool)]

    def truth(self, estimand: Estimand) -> pd.Series:
        """Stratum -> its true value."""
        if estimand not in self._truths:
            self._truths[estimand] = self._find_truth(estimand)
        return self._truths[estimand]

    def _find_truth(self, estimand: Estimand) -> pd.Series:
        first = self.run.records.drop_duplicates("stratum")
        strata = dict(zip(first["record_id"], first["stratum"], strict=True))
        truths = self.run.truths
        truths = truths[truths["target_estimand"] == estimand.value]
        truths = truths[truths["record_id"].isin(list(strata))]
        index = [strata[record] for record in truths["record_id"]]
        return pd.Series(truths["target_value"].to_numpy(dtype=float), index=index)

    def fits(self, *columns: str) -> pd.DataFrame:
        """Columns of the estimates, with ``estimator``, ``stratum`` and, if known, ``truth``."""
        return self._fit_keys.join(self.run.estimates[list(columns)].reset_index(drop=True))

    @cached_property
    def _fit_keys(self) -> pd.DataFrame:
        # Estimates are every record x estimator, in order, so no join is needed.
        stratum = np.repeat(self.run.records["stratum"].to_numpy(), len(self.names))
        codes = np.tile(np.arange(len(self.names)), len(self.run.records))
        estimator = pd.Categorical.from_codes(codes, self.names)
        keys = pd.DataFrame({"estimator": estimator, "stratum": stratum})
        if self.simulated:
            truth = {
                kind: self.truth(kind).reindex(self.design.table.index).to_numpy()
                for kind in set(self.estimand.values())
            }
            keys["truth"] = np.array([truth[kind] for kind in self.estimand.values()])[
                codes, stratum
            ]
        return keys

    @cached_property
    def common_estimates(self) -> pd.DataFrame:
        """Every fit's ``value, low, high``, with estimates of memory on the H scale."""
        names = {"point": "value", "ci_low": "low", "ci_high": "high"}
        fits = self.fits(*names).rename(columns=names)
        numbers = list(names.values())
        for name, kind in self.estimand.items():
            if kind is not kind.common_scale:
                own = fits["estimator"] == name
                fits.loc[own, numbers] = convert(fits.loc[own, numbers], kind, kind.common_scale)
        return fits

    @cached_property
    def contrasts(self) -> pd.DataFrame:
        """Between conditions; no rows unless observed series have two or more."""
        return contrasts(self.run)

    @cached_property
    def diagnosis(self) -> pd.DataFrame | None:
        """The run's diagnosis, in the order of its records."""
        if self.run.diagnosis is None:
            return None
        table = self.run.diagnosis.astype(dict.fromkeys(["H", "ci_low", "ci_high"], float))
        return table.set_index("record_id").loc[self.run.records["record_id"].to_numpy()]

    @cached_property
    def regimes(self) -> pd.DataFrame | None:
        """Whether each stratum is inside the training range; None if nothing was trained."""
        if not (self.simulated and self.outline.training_cells and self.learned):
            return None
        found = pd.Series(regimes(self.outline.cells, self.outline.training_cells))
        ordered = found.sort_values(key=lambda regime: regime != INSIDE, kind="stable")
        return ordered.to_frame("Test series")

    @cached_property
    def learned(self) -> list[str]:
        return [entry.name for entry in self.outline.estimators if entry.learned]
