"""The YAML parser, on documents that are far larger than anyone writes."""

import pytest

from lrdbench import ManifestError, load_manifest
from lrdbench.manifest.document import parse_document


def test_only_the_first_problems_are_placed_and_listed(tmp_path):
    (tmp_path / "a.yaml").write_text("".join(f"k{number}: 1\n" for number in range(500)))
    with pytest.raises(ManifestError, match="only 100 problems are listed") as caught:
        load_manifest(tmp_path / "a.yaml")
    assert [problem.line for problem in caught.value.problems] == [None, *range(1, 101)]


def test_merged_mappings_give_way_to_earlier_ones_and_to_own_keys():
    text = "<<: [{a: 1, b: 1}" + ", {}" * 1000 + ", {b: 2, c: 2, d: 2}]\nc: 3"
    assert parse_document(text, "a.yaml").data == {"a": 1, "b": 1, "c": 3, "d": 2}
