rule collect:
    """Gather the shards into the run's table of estimates."""
    input:
        session.results,
        rules.export_records.output,
    output:
        session.in_run(
            layout.ESTIMATES,
            layout.csv_twin(layout.ESTIMATES),
            layout.MANIFEST,
            layout.ENVIRONMENT,
        ),
    resources:
        **session.needs(layout.ESTIMATES),
    run:
        session.run("collect", output[0])


rule aggregate:
    """Compute metrics for each record, each stratum and the whole design."""
    input:
        rules.collect.output,
    output:
        session.in_run(layout.AGGREGATE, layout.PER_SERIES),
    resources:
        **session.needs(layout.AGGREGATE),
    run:
        session.run("aggregate", output[0])


rule bootstrap:
    """Resample the benchmark: intervals of metrics, paired differences and ranks."""
    input:
        rules.aggregate.output,
    output:
        session.in_run(layout.RANKS, layout.UNCERTAINTY),
    resources:
        **session.needs(layout.RANKS),
    run:
        session.run("bootstrap", output[0])
