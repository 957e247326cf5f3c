"""A program that uses every name that the first release documents. It must never need an edit."""

import numpy as np

import lrdbench

x = lrdbench.simulate("fGn", n=2048, H=0.8, seed=1)
X = lrdbench.simulate("fGn", n=512, H=0.8, seed=1, size=4)
assert x.shape == (2048,) and X.shape == (4, 512)

fields = "point ci_low ci_high stderr valid failure_reason warnings diagnostics".split()  # noqa: SIM905
fields += ["point_corrected", "intervals"]
result = lrdbench.estimate(list(x), "DFA", seed=0, kind="noise", min_scale=8, n_bootstrap=20)
assert isinstance(result, lrdbench.EstimateResult)
assert lrdbench.EstimateResult(*(getattr(result, name) for name in fields)).point == result.point
assert result.valid and result.intervals[0.95] == (result.ci_low, result.ci_high)
assert not lrdbench.estimate(np.ones(100), "DFA").valid
assert lrdbench.estimate(x, lambda x, a: a, a=0.25, n_bootstrap=0).point == 0.25

table = lrdbench.estimate_batch(X, "WhittleFGN", ci_method="asymptotic", estimand="d")
assert list(table)[: len(fields)] == fields and len(table) == 4

found = lrdbench.diagnose(x, kind="noise", series="mine")
assert isinstance(found, lrdbench.Diagnosis)
assert (found.series, found.n, found.verdict) == ("mine", 2048, "long_memory")
assert found.ci_low < found.H < found.ci_high and found.suggested_transform is None
assert all(isinstance(text, str) for text in (*found.warnings, *found.reasons))
qu = lrdbench.qu_test(x, m=200, epsilon=0.02)

manifest = lrdbench.load_manifest("trained.yaml", base_dir=".")
assert (manifest.name, manifest.manifest_id, manifest.mode) == ("trained", "trained", "stress_test")
assert not manifest.warnings
assert lrdbench.BenchmarkRunner(cores=1).preview(manifest)["n_fit_jobs"] == 48

try:
    lrdbench.load_manifest({"name": "incomplete"})
except lrdbench.ManifestError as error:
    assert isinstance(error, lrdbench.InputError) and isinstance(error, ValueError)
    assert isinstance(error, lrdbench.LrdbenchError)
    assert all(p.file and p.line and p.key and p.message for p in error.problems)
else:
    raise AssertionError("an incomplete manifest was accepted")

print(result.point, result.ci_low, result.ci_high, *table["point"], qu.statistic, qu.pvalue)
