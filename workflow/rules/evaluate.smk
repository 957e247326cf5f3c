rule collect:
    """Gather the shards into the run's table of estimates."""
    input:
        planned.after_precision(checkpoints, planned.results),
        rules.export_records.output,
    output:
        in_run("raw/estimates.parquet", "manifest/environment.json"),
    resources:
        **planned.resources(),
    run:
        session.write("collect")


rule aggregate:
    """Compute metrics for each record, each stratum and the whole design."""
    input:
        rules.collect.output,
    output:
        in_run("raw/scopes/aggregate.parquet", "raw/scopes/per_series.parquet"),
    resources:
        **planned.resources(),
    run:
        session.write("aggregate")


rule bootstrap:
    """Resample the benchmark: intervals of metrics, paired differences and ranks."""
    input:
        rules.collect.output,
    output:
        in_run("raw/scopes/ranks.parquet", "raw/scopes/uncertainty.parquet"),
    resources:
        **planned.resources(),
    run:
        session.write("bootstrap")
