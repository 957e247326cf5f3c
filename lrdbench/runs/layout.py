"""Where things lie in a run folder."""

SUMMARY = "run_summary.json"  # written last: a folder without it is unfinished
MANIFEST = "manifest/benchmark_manifest.yaml"
OUTLINE = "manifest/outline.json"
ENVIRONMENT = "manifest/environment.json"
REQUIREMENTS = "manifest/requirements.txt"
INPUTS_LIST = "manifest/inputs.json"
INPUTS = "inputs"
REFERENCES = "references.bib"
STRATA = "raw/strata.parquet"
RECORDS = "raw/records.parquet"
GRID = "raw/estimator_grid.parquet"
TRUTHS = "raw/truths.parquet"
VALUES = "raw/values"
ALL_VALUES = "raw/values.parquet"
ESTIMATES = "raw/estimates.parquet"
DIAGNOSIS = "raw/diagnosis.parquet"
DIAGNOSIS_CSV = "tables/diagnosis.csv"
WHITE_NOISE = "raw/white_noise.parquet"
PRECISION = "tables/precision.csv"
PRECISION_ROUND = "raw/precision/round_{round}.json"
CONTRASTS = "tables/contrasts.csv"
PLUGINS = "raw/plugin_provenance.parquet"
PER_SERIES = "raw/scopes/per_series.parquet"
AGGREGATE = "raw/scopes/aggregate.parquet"
UNCERTAINTY = "raw/scopes/uncertainty.parquet"
RANKS = "raw/scopes/ranks.parquet"
METRICS = "raw/metrics.parquet"
METRICS_CSV = "tables/per_stratum_metrics.csv"
LEADERBOARDS = "raw/leaderboards.parquet"
MODELS = "ml_models"
TRAINING = "ml_models/training_summary.json"
REPORT = "html/report.html"
# Everything in these folders is made from the rest, and `lrdbench report` replaces it.
RENDERED = ("html/", "figures/", "latex/")
BENCHMARK_RUN = "benchmark_run"
INDEX = "artefacts/artefact_index.csv"
ARTEFACTS = "raw/artefacts.parquet"


def csv_twin(name: str) -> str:
    return name.removesuffix(".parquet") + ".csv"


# An index cannot hold its own hash, so its three copies are checked against each other.
INDEXES = (INDEX, ARTEFACTS, csv_twin(ARTEFACTS))
