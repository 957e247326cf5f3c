ESTIMATES = in_run("raw/estimates.parquet", "manifest/environment.json")
METRICS = in_run("raw/scopes/aggregate.parquet", "raw/scopes/per_series.parquet")
RESAMPLED = in_run("raw/scopes/ranks.parquet", "raw/scopes/uncertainty.parquet")


rule collect:
    """Gather the shards into the run's table of estimates."""
    input:
        planned.after_precision(checkpoints, planned.results),
        RECORDS,
    output:
        ESTIMATES,
    resources:
        **planned.resources(),
    run:
        session.write("collect")


rule aggregate:
    """Compute metrics for each record, each stratum and the whole design."""
    input:
        ESTIMATES,
    output:
        METRICS,
    resources:
        **planned.resources(),
    run:
        session.write("aggregate")


rule bootstrap:
    """Resample the benchmark: intervals of metrics, paired differences and ranks."""
    input:
        ESTIMATES,
    output:
        RESAMPLED,
    resources:
        **planned.resources(),
    run:
        session.write("bootstrap")
