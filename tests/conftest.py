import os
from pathlib import Path

import pytest
from campaigns import Bench
from hypothesis import settings

settings.register_profile("repeatable", derandomize=True, deadline=None, max_examples=30)
settings.load_profile("repeatable")

NO_REFERENCE = "LRDBENCH_REFERENCE does not name a folder of real series, which we may not ship"


@pytest.fixture(scope="session")
def reference():
    """Real series with other people's estimates of them. tests/outside needs no such folder."""
    if not (named := os.environ.get("LRDBENCH_REFERENCE")):
        pytest.skip(NO_REFERENCE)
    assert Path(named, "values.csv").exists(), f"LRDBENCH_REFERENCE: no values.csv in {named}"
    return Path(named)


def _fail_if_skipped(report):
    """CI installs all that the tests need, so a skip there means that a check has been lost."""
    unexpected = report.skipped and not hasattr(report, "wasxfail")
    if (
        os.environ.get("LRDBENCH_NO_SKIPS")
        and unexpected
        and NO_REFERENCE not in report.longrepr[2]
    ):
        report.outcome, report.longrepr = "failed", f"LRDBENCH_NO_SKIPS: {report.longrepr[2]}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _fail_if_skipped((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _fail_if_skipped((yield))


@pytest.fixture
def bench(tmp_path):
    return Bench(tmp_path)
