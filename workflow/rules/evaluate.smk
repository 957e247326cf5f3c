rule collect:
    """Gather the shards into the run's table of estimates."""
    input:
        session.after(checkpoints.precision, session.results),
        rules.export_records.output,
    output:
        session.in_run(layout.ESTIMATES, layout.ENVIRONMENT),
    resources:
        **session.resources(),
    run:
        session.write(rule)


rule aggregate:
    """Compute metrics for each record, each stratum and the whole design."""
    input:
        rules.collect.output,
    output:
        session.in_run(layout.AGGREGATE, layout.PER_SERIES),
    resources:
        **session.resources(),
    run:
        session.write(rule)


rule bootstrap:
    """Resample the benchmark: intervals of metrics, paired differences and ranks."""
    input:
        rules.collect.output,
    output:
        session.in_run(layout.RANKS, layout.UNCERTAINTY),
    resources:
        **session.resources(),
    run:
        session.write(rule)
