(ROUND,) = session.in_run(layout.PRECISION_ROUND)


checkpoint precision:
    """Measure each stratum's Monte Carlo error, and choose its replicates for the next round."""
    input:
        session.results,
    output:
        ROUND,
    resources:
        **session.needs(run_folder.cost),
    run:
        session.run(rule, precision.run, output[0])
