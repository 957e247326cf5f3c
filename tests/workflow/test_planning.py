from pathlib import Path

import pandas as pd
import pytest
from campaigns import grid, study
from hypothesis import given
from hypothesis import strategies as st
from in_process import run_jobs

from lrdbench import BenchmarkRunner, InputError, load_manifest
from lrdbench.campaign.jobs import export_records
from lrdbench.campaign.planning.campaign import Campaign
from lrdbench.campaign.planning.disk_and_time import disk_and_time
from lrdbench.campaign.planning.plan import make_plan
from lrdbench.campaign.planning.preparation import prepare
from lrdbench.campaign.planning.resources import request
from lrdbench.core.identity import derive_seed, derive_seeds
from lrdbench.store.spans import MissingSpans, Span, pack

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
    gaps = MissingSpans(wanted)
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
        return request(plan.campaign, plan.jobs[output].cost(plan.context), attempt)

    plan, (short,) = fit_jobs(study(), packed=True)
    heavy, long = fit_jobs(study(source=grid(n=10**7), estimators=["DFA"]), packed=True)
    small, large = asked(plan, short, 1), asked(heavy, long[0], 1)
    assert all(large[name] > small[name] for name in small)
    assert asked(plan, short, 2)["mem_mb"] == pytest.approx(2 * small["mem_mb"], abs=1)


def test_a_run_that_cannot_fit_on_its_disk_is_refused(bench):
    huge = study(source=grid(replicates=1_500_000, n=2**20))
    with pytest.raises(InputError, match=r"needs about 25\.2 TB of disk, and .* has .* free"):
        BenchmarkRunner().preview(huge)
    with pytest.raises(InputError, match="TB of disk"):
        prepare(Campaign(load_manifest(huge)), set(), packed=False)
    assert not list(bench.folder.iterdir())


def test_stored_series_need_no_more_room_in_the_store():
    manifest = study(source=grid(n=100_000), estimators=["RS"])
    before = disk_and_time(fit_jobs(manifest)[0])
    assert before.store_bytes == pytest.approx(4 * 100_000 * 8, rel=0.05)
    run_jobs(manifest)
    after = disk_and_time(fit_jobs(manifest)[0])
    assert (after.store_bytes, after.folder_bytes) == (0, before.folder_bytes)
    assert after.cpu_seconds < before.cpu_seconds


def test_runtime_does_not_depend_on_how_the_work_was_split():
    def seconds(name, per_job):
        variants = [{"name": name, "params": {"n_bootstrap": 0}}]
        manifest = study(
            source=grid(replicates=100),
            estimators=[{"name": "GPH", "variants": variants}],
            execution={"records_per_job": per_job},
        )
        return run_jobs(manifest).estimates["runtime_seconds"].median()

    # Dividing a batch's time among its series made this about 27.
    assert 1 / 4 < seconds("alone", 1) / seconds("together", 50) < 4


def test_a_batched_function_is_timed_alone_if_it_is_ranked_on_runtime():
    Path("mine.py").write_text(
        "import time\n"
        "def f(x):\n"
        "    until = time.process_time() + 0.02\n"
        "    while time.process_time() < until: pass\n"
        "    return x[:, 0]\n"
    )
    mine = {"name": "Mine", "function": "mine.py:f", "batched": True, "params": {"n_bootstrap": 0}}
    manifest = study(
        source=grid(replicates=10),
        estimators=[mine],
        metrics=["runtime"],
        leaderboards=[{"component_metrics": ["runtime"], "weights": {"runtime": 1}}],
        execution={"records_per_job": 20},
    )
    assert run_jobs(manifest).estimates["runtime_seconds"].min() >= 0.02


def test_simulated_series_can_be_left_out_of_the_run_folder():
    manifest = study(source=grid(n=10**6), report={"include_simulated_series": False})
    plan = fit_jobs(manifest)[0]
    export_records.run(plan)
    assert not list(plan.campaign.folder.glob("raw/values*"))
    assert pd.read_csv(plan.campaign.folder / "raw/records.csv")["values_path"].isna().all()
    assert disk_and_time(plan).folder_bytes < disk_and_time(plan).store_bytes / 10


def test_the_seeds_of_a_range_are_those_of_its_replicates():
    assert derive_seeds("é", range(7, 9), "GPH") == [derive_seed("é", r, "GPH") for r in (7, 8)]
