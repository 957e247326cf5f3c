def shard(kind):
    return f"{STORE}/{kind}/" + "{key}/{part}.parquet"


rule fit:
    """Fit one estimator to one record, or to a range of records in a large campaign."""
    input:
        session.shard_inputs(store.FITS),
    output:
        shard(store.FITS),
    resources:
        fit_slots=1,
        **session.needs(shard(store.FITS)),
    run:
        session.run("fit", output[0])


rule rescale:
    """Fit again in slightly different units, for preprocessing_sensitivity."""
    input:
        session.shard_inputs(store.RESCALED),
    output:
        shard(store.RESCALED),
    resources:
        fit_slots=1,
        **session.needs(shard(store.RESCALED)),
    run:
        session.run("fit", output[0])


rule diagnose:
    """Judge whether records have long memory."""
    input:
        session.shard_inputs(store.DIAGNOSES),
    output:
        shard(store.DIAGNOSES),
    resources:
        fit_slots=1,
        **session.needs(shard(store.DIAGNOSES)),
    run:
        session.run("diagnose", output[0])


rule publish:
    """With cache_read off, add this run's results to the shared store."""
    input:
        session.results,
    output:
        session.published,
    localrule: True
    run:
        session.run("publish", output[0])
