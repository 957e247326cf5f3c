rule fit:
    """Fit one estimator to one record, or to a range of records in a large campaign."""
    input:
        session.inputs(stage.inputs, shard(parts.FITS)),
    output:
        shard(parts.FITS),
    resources:
        fit_slots=1,
        **session.needs(stage.cost, shard(parts.FITS)),
    run:
        session.run(rule, stage.run, output[0])


rule rescale:
    """Fit again in slightly different units, for preprocessing_sensitivity."""
    input:
        session.inputs(stage.inputs, shard(parts.RESCALED)),
    output:
        shard(parts.RESCALED),
    resources:
        fit_slots=1,
        **session.needs(stage.cost, shard(parts.RESCALED)),
    run:
        session.run(rule, stage.run, output[0])


rule diagnose:
    """Judge whether records have long memory."""
    input:
        session.inputs(stage.inputs, shard(parts.DIAGNOSES)),
    output:
        shard(parts.DIAGNOSES),
    resources:
        fit_slots=1,
        **session.needs(stage.cost, shard(parts.DIAGNOSES)),
    run:
        session.run(rule, stage.run, output[0])


rule publish:
    """With cache_read off, add this run's results to the shared store."""
    input:
        session.after(checkpoints.precision, session.results),
    output:
        str(session.campaign.published),
    localrule: True
    run:
        session.run(rule, publish.run, output[0])
