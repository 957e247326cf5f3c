import os
from pathlib import Path

import pytest
from campaigns import Bench
from hypothesis import settings

settings.register_profile("repeatable", derandomize=True, deadline=None, max_examples=30)
settings.load_profile("repeatable")

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="session")
def reference():
    """The folder of real series and other people's estimates of them, which is not shipped."""
    folder = Path(os.environ.get("LRDBENCH_REFERENCE", ROOT.parent / "shared" / "reference"))
    if not (folder / "values.csv").exists():
        pytest.skip("the reference data are absent; set LRDBENCH_REFERENCE to their folder")
    return folder


@pytest.fixture
def bench(tmp_path):
    return Bench(tmp_path)
