MODEL = f"{STORE}/{parts.MODELS}/" + "{key}"
CALIBRATION_TABLE = f"{STORE}/{parts.CALIBRATION}/" + "{key}.parquet"


rule train:
    """Train one learned estimator on the ml_training records."""
    output:
        MODEL + ".model",
        MODEL + ".json",
    resources:
        fit_slots=1,
        **session.needs(train.cost),
    run:
        session.run(rule, train.run, output[0])


rule calibrate:
    """Simulate one estimator's sampling distribution at one series length."""
    input:
        session.inputs(calibrate.inputs, CALIBRATION_TABLE),
    output:
        CALIBRATION_TABLE,
    resources:
        fit_slots=1,
        **session.needs(calibrate.cost, CALIBRATION_TABLE),
    run:
        session.run(rule, calibrate.run, output[0])
