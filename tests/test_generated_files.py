import importlib.util
import json

import jsonschema
import pytest
from campaigns import ROOT, grid, study

from lrdbench.core.bundle import MANIFEST_SCHEMA, STARTER, suites
from lrdbench.manifest.document import read_document

SCHEMA = jsonschema.Draft202012Validator(json.loads(MANIFEST_SCHEMA.read_bytes()))


def test_the_schema_and_the_reference_pages_match_the_code():
    spec = importlib.util.spec_from_file_location("generate", ROOT / "scripts/generate.py")
    script = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(script)
    stale = [path.name for path, text in script.generated().items() if path.read_text() != text]
    assert not stale, "run `make generate`"


def test_the_schema_accepts_every_shipped_manifest():
    SCHEMA.check_schema(SCHEMA.schema)
    for path in (*suites().values(), STARTER, *ROOT.glob("examples/*/*.yaml")):
        data = read_document(path).data
        for each in data.values() if path.name == "config.yaml" else [data]:
            assert list(SCHEMA.iter_errors(each)) == [], path.name


@pytest.mark.parametrize(
    "changes",
    [
        {"estimators": [{"name": "DFA", "params": {"minscale": 8}}]},
        {"estimators": [{"name": "GPH", "variants": [{"name": "v", "params": {"m": "many"}}]}]},
        {"source": grid(H=[0.5, 1.5])},
        {"metrics": ["rsme"]},
        {"seed": 1},
    ],
)
def test_the_schema_rejects_mistakes(changes):
    assert SCHEMA.is_valid(study())
    assert not SCHEMA.is_valid(study(**changes))
