import pytest
from pybtex.database import parse_file

from lrdbench.core.citations import BIBLIOGRAPHY, entries
from lrdbench.estimators.interval_registry import INTERVALS
from lrdbench.estimators.registry import ESTIMATORS
from lrdbench.evaluation.registry import METRICS
from lrdbench.records.registry import CONTAMINATIONS, GENERATORS, PREPROCESSING

FULL = {
    "inproceedings": {"title", "booktitle", "year"},
    "article": {"title", "journal", "year", "volume", "pages"},
    "book": {"title", "publisher", "year"},
    "incollection": {"title", "booktitle", "publisher", "year", "pages"},
}


def test_every_entry_is_a_full_citation():
    parsed = parse_file(BIBLIOGRAPHY).entries
    assert list(parsed) == list(entries())
    for key, entry in parsed.items():
        assert entry.persons["author"] and FULL[entry.type] <= set(entry.fields), key
        assert entry.fields["year"] in key


@pytest.mark.parametrize("method", list(ESTIMATORS), ids=lambda method: method.name)
def test_every_estimator_is_cited(method):
    assert method.cites


def test_every_key_has_an_entry():
    registries = ESTIMATORS, GENERATORS, CONTAMINATIONS, PREPROCESSING, METRICS, INTERVALS
    keys = {key for registry in registries for each in registry for key in each.cites.split()}
    assert keys <= set(entries())
