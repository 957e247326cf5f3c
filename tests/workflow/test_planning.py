import shutil
import sys

import pytest
from campaigns import ROOT, grid, study
from hypothesis import given
from hypothesis import strategies as st

from lrdbench import load_manifest
from lrdbench.campaign.jobs import stage
from lrdbench.campaign.planning.campaign import Campaign
from lrdbench.campaign.planning.plan import make_plan
from lrdbench.campaign.planning.resources import request
from lrdbench.store.spans import Gaps, Span, pack

SPANS = st.lists(
    st.builds(
        lambda cell, start, size: Span(cell, start, start + size),
        st.sampled_from("abc"),
        st.integers(0, 30),
        st.integers(1, 12),
    )
)


def records(spans):
    return [(span.cell, replicate) for span in spans for replicate in span.replicates]


@given(SPANS, st.integers(1, 9))
def test_stored_parts_and_new_jobs_cover_each_record_once(stored, limit):
    wanted = [Span("a", 0, 25), Span("b", 0, 7)]
    gaps = Gaps(wanted)
    reused = gaps.fill(stored)
    jobs = list(pack(gaps, lambda cell: 1, limit))
    assert sorted(records(reused) + [r for job in jobs for r in records(job)]) == records(wanted)
    assert set(records(reused)) == set(records(stored)) & set(records(wanted))
    assert all(len(records(job)) == limit for job in jobs[:-1])


def fit_jobs(manifest, **options):
    plan = make_plan(Campaign(load_manifest(manifest)), **options)
    return plan, plan.paths(plan.campaign.fits)


@pytest.fixture(autouse=True)
def empty_store(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_number_of_jobs_is_bounded():
    assert len(fit_jobs(study(source=grid(replicates=1000)))[1]) == 2000
    many_cells = grid(replicates=1, H=[0.1 + i / 10_000 for i in range(5000)])
    for manifest in (study(source=many_cells), study(source=grid(replicates=5_000_000))):
        assert len(fit_jobs(manifest)[1]) < 600


def test_cluster_requests_follow_the_work_and_grow_with_retries():
    def asked(plan, output, attempt):
        return request(plan.campaign, stage.cost(plan, output), attempt)

    plan, (short,) = fit_jobs(study(), cluster=True)
    heavy, long = fit_jobs(study(source=grid(n=10**7), estimators=["DFA"]), cluster=True)
    small, large = asked(plan, short, 1), asked(heavy, long[0], 1)
    assert all(large[name] > small[name] for name in small)
    assert asked(plan, short, 2)["mem_mb"] == pytest.approx(2 * small["mem_mb"], abs=1)


def test_editing_a_built_in_estimator_changes_its_key_alone(bench):
    ignore = shutil.ignore_patterns("__pycache__")
    package = shutil.copytree(ROOT / "lrdbench", bench.folder / "lrdbench", ignore=ignore)
    bench.write(study(estimators=["RS", "DFA", "DMA", "GPH"]))
    script = (
        "import lrdbench\nfrom lrdbench.campaign.planning.campaign import Campaign\n"
        "for e in Campaign(lrdbench.load_manifest('study.yaml')).estimators:\n"
        "    print(f'{e.enrolled.name}={e.key}')"
    )

    def keys_after_editing(function):
        source = next(p for p in package.rglob("*.py") if f"\ndef {function}(" in p.read_text())
        head, tail = source.read_text().split(f"\ndef {function}(")
        source.write_text(f"{head}\ndef {function}( {tail}")
        return set(bench.call([sys.executable, "-c", script]).pairs.items())

    start = keys_after_editing("simulate")
    own = keys_after_editing("dma")
    shared = keys_after_editing("circular_blocks")
    assert {name for name, _ in own - start} == {"DMA"}
    assert len(shared - own) == 4
