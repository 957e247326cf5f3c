checkpoint precision:
    """Measure each stratum's Monte Carlo error, and choose its replicates for the next round."""
    input:
        planned.results,
    output:
        in_run("raw/precision/round_{round}.json"),
    resources:
        **planned.resources(),
    run:
        session.write("precision", Path(output[0]))
