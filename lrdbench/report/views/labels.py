"""``report.labels``: the names that a reader sees, in place of those of the manifest."""

import re

from lrdbench.core.parameters import plain
from lrdbench.evaluation.registry import METRICS
from lrdbench.manifest.exhibits import key_title, table_key
from lrdbench.manifest.mathematics import with_formulas
from lrdbench.manifest.outline import EstimatorOutline, Outline
from lrdbench.report.wording import metric_title


class Labels:
    """Call it on a text of the report, to put the labels in."""

    def __init__(self, outline: Outline) -> None:
        report = outline.settings.report
        self.written = with_formulas if report.math else str
        self._labels = {name: self.written(label) for name, label in report.labels.items()}
        for name, label in list(self._labels.items()):
            for spelling in (key_title(table_key(name)), name.replace("=", " = ")):
                self._labels.setdefault(spelling, label)
        metrics = {*(request.label for request in outline.metrics), *METRICS.names()}
        for name in metrics & report.labels.keys():
            self._labels.setdefault(metric_title(name), self._labels[name])
        estimators = {each.base_name for each in outline.estimators}
        # A lower-case word, such as level or none, is also a word of our own sentences.
        anywhere = {
            name for name in self._labels if name in estimators or not re.fullmatch("[a-z]+", name)
        }
        self._pattern = _pattern(self._labels, anywhere)
        variants = {each.name: self(spelt_out(each)) for each in outline.estimators if each.variant}
        for each in outline.estimators:
            if each.variant and variants[each.name] != spelt_out(each):
                self._labels.setdefault(each.name, variants[each.name])
                anywhere.add(each.name)
        self._pattern = _pattern(self._labels, anywhere)

    def __contains__(self, name: str) -> bool:
        return name in self._labels

    def __bool__(self) -> bool:
        return bool(self._labels)

    def __call__(self, text: str) -> str:
        if text in self._labels or not self._labels:
            return self._labels.get(text, text)
        return self._pattern.sub(lambda match: self._labels[match[0]], text)


def _pattern(names: dict[str, str], anywhere: set[str]) -> re.Pattern[str]:
    each = (
        re.escape(name) + (r"(?!\w|\.\d)" if name in anywhere else "(?= ?=)")
        for name in sorted(names, key=len, reverse=True)
    )
    return re.compile(rf"(?<![\w.])(?:{'|'.join(each)})")


def spelt_out(estimator: EstimatorOutline, apart: tuple[str, ...] = ()) -> str:
    """Such as ``GPH (m_power = 0.6)``, without those parameters that are shown ``apart``."""
    variant = estimator.name_without(estimator.grid).partition("::")[2]
    grid = (f"{key} = {plain(value)}" for key, value in estimator.grid.items() if key not in apart)
    within = ", ".join(filter(None, [variant, *grid]))
    return f"{estimator.base_name} ({within})" if within else estimator.base_name
