(ROUND,) = session.in_run(layout.PRECISION_ROUND)


checkpoint precision:
    """Measure each stratum's Monte Carlo error, and choose its replicates for the next round."""
    input:
        session.results,
    output:
        ROUND,
    resources:
        **session.resources(),
    run:
        session.write(rule, Path(output[0]))
