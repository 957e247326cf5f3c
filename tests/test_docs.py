"""Follow the docs as a reader would: `sh` and `python` blocks are run, named blocks are saved."""

import re
import sys

import pytest
from campaigns import ROOT

PAGES = [
    "README.md",
    "docs/python.md",
    "docs/hypothesis-tests.md",
    "docs/multifractality.md",
    "docs/trends.md",
    "docs/warnings.md",
    # tests/workflow/test_paper.py follows the one that needs the files of examples/.
    *sorted(
        f"docs/tutorials/{p.name}"
        for p in ROOT.glob("docs/tutorials/*.md")
        if p.stem != "a-methods-paper"
    ),
]
PROMISED = {
    "docs/multifractality.md": [r"is more than the series"],
    "docs/trends.md": [r"0\.02\d a year"],
    "docs/tutorials/heart-rate.md": [r"alpha1 = 0\.9\d.*alpha2 = 0\.[89]"],
    "docs/tutorials/eeg.md": [r"white noise through the same steps: DFA = 0\.5", r"closed.*paired"],
    "docs/tutorials/volatility.md": [r"long_memory"],
    "docs/tutorials/climate.md": [r"long_memory", r"decade"],
    "docs/tutorials/analyse-your-data.md": [
        r"river: long_memory",
        r"sensor: short_memory",
        r"price: nonstationary.*log_return",
        r'"verdict": "short_memory"',
        r"benchmark_manifest=",
    ],
    "docs/tutorials/add-your-own.md": [
        r"pass  recovers H on fGn",
        r"EstimateResult\(H=0\.[67]",
    ],
    "docs/tutorials/compare-estimators.md": [r"n_fit_jobs=3600"],
}


@pytest.mark.parametrize("page", PAGES)
def test_examples_run(bench, page):
    bench.cold = page == "README.md"
    printed = ""
    for language, code in re.findall(r"```(\w+)\n(.*?)```", (ROOT / page).read_text(), re.S):
        if named := re.match(r"# (\w+\.(py|yaml))\n", code):
            bench.write(code, named[1])
        elif language in ("sh", "python"):
            runner = ["bash", "-e"] if language == "sh" else [sys.executable]
            printed += bench.call([*runner, "-c", code], env=bench.environment).out
    assert printed or "\nassert " in (ROOT / page).read_text()
    for pattern in PROMISED.get(page, ()):
        assert re.search(pattern, printed), printed


def test_links_lead_somewhere():
    for page in (ROOT / "README.md", *ROOT.glob("docs/**/*.md")):
        for target in re.findall(r"\]\((?!https?:|#)([^)#\s]+\.\w+)", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name}: {target}"
