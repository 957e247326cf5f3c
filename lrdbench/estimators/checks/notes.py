"""For each warning code of a fit, a sentence that says what happened and what to do."""

NOTES = {
    # The series
    "looks_like_path": (
        "The series wanders like a random walk or a trend but was fitted as noise, so the estimate "
        'is not the memory of its steps; declare it a path (kind="path"), or remove the trend.'
    ),
    "looks_like_noise": (
        "The series looks stationary but was fitted as a path, which pushes H towards 0; "
        'declare it noise (kind="noise").'
    ),
    "missing_code": "A code for a missing value was taken as a gap; na_values=[] keeps it.",
    "filled_gaps": (
        "Straight or flat runs, as a filled gap or a stuck sensor leaves, were taken as gaps."
    ),
    "gaps_allowed_for": "The series has gaps, and its values were fitted at their true times.",
    "gaps_closed_up": (
        "The series has gaps, which were closed up. For an estimate of H, a simulation showed that "
        "this moves it by at most 0.03."
    ),
    "uneven_times_rounded": (
        "The times are uneven, so each was rounded to a multiple of the usual step, which is then "
        "the unit of scales; values that met were averaged."
    ),
    # The scales
    "scale_range_cut": (
        "The range of scales or frequencies that was asked for does not suit this estimator at "
        "this length, so another was fitted; ask for that range, or use a longer series."
    ),
    "scaling_bends": (
        "No single power law describes the series over the scales that were fitted, so the "
        "estimate depends on their range; look for short-range dependence, a cycle or a trend "
        "(diagnose does), and fit on one side of the bend."
    ),
    "scales_without_fluctuation_dropped": (
        "The series does not vary at some scales, which were left out; check it for constant or "
        "exactly periodic stretches."
    ),
    "levels_without_variance_dropped": (
        "The series does not vary at some wavelet levels, which were left out; check it for "
        "constant or exactly periodic stretches."
    ),
    "frequencies_without_power_dropped": (
        "The series has no power at some frequencies, which were left out; check whether it "
        "repeats exactly or was filtered."
    ),
    "flat_windows_left_out": (
        "Some windows have no fluctuation at all and would decide every q up to 0, so they were "
        "left out; those beside them may still bias it. Cut out flat runs, or raise the smallest "
        "scale."
    ),
    "nearly_flat_windows": (
        "Some windows fluctuate less than a hundredth as much as is usual, and these few decide "
        "c2 and every negative q; check the series for a stuck sensor or filled gaps."
    ),
    "surrogates_also_wide": (
        "The surrogates have a wide spectrum too, so the test does not rule multifractality out: "
        "a very skewed and persistent series, such as a cascade, can be multifractal through its "
        "values and correlations alone."
    ),
    "flat_runs_cut": (
        "Runs of equal values, or along a straight line, were cut out first, since they would "
        "pass for multifractality; check the series for a stuck sensor or filled gaps."
    ),
    "flat_runs_kept": (
        "Too much of the series lies in flat runs to cut them out, and the test cannot tell them "
        "from multifractality; aggregate the series until they are gone."
    ),
    # The estimate
    "estimate_outside_nominal_hurst_range": (
        "The estimate corresponds to an H outside 0 to 1, which no stationary noise has; check "
        "the series' kind, look for a trend, and allow for chance if it is short."
    ),
    "optimization_boundary_hit": (
        "The estimate stopped at a limit of the range that this estimator searches, so the true "
        "value may lie beyond; check the series' kind, or use LocalWhittle, whose range is wide."
    ),
    "optimization_not_converged": (
        "The search for the estimate did not settle; compare it with another estimator's."
    ),
    "memory_not_identified": (
        "Long memory and the model's other term (level shifts, or noise) explain this series about "
        "equally well, so the estimate says little; use more frequencies or a longer series."
    ),
    "prediction_clipped_to_training_range": (
        "The model predicted a value outside those that it was trained on, and the nearest of them "
        "is reported; train it on a wider range of H."
    ),
    "length_outside_training_range": (
        "The model saw no series of this length in training; train it on this length."
    ),
    # The interval
    "own_interval_missing": (
        "The estimator gave no interval of its own at these levels; return one as "
        "Estimate(point, ci=(low, high)), and keep 0.95 among ci_levels."
    ),
    "standard_error_missing": (
        "The estimator gave no standard error, so there is no asymptotic interval; return one as "
        "Estimate(point, stderr=...), or choose another ci_method."
    ),
    "interval_excludes_point": (
        "The estimate lies outside the bootstrap interval that was asked for, or your function's "
        'own, a sign that it is biased on this series; ci_method="calibrated" allows for that.'
    ),
    "interval_of_zero_width_dropped": (
        "The interval had no width, which happens when estimates pile up at a limit of the "
        "estimator, so none is given; use an estimator with a wider range."
    ),
    "bootstrap_block_not_shorter_than_series": (
        "A bootstrap block as long as the series gives no interval; lower bootstrap_block_len."
    ),
    "bootstrap_draws_discarded": (
        "Some resamples could not be fitted, so the interval rests on the others and may be too "
        "narrow; check the series for long constant stretches."
    ),
    "calibration_draws_discarded": (
        "Over 1% of the simulated series could not be fitted at some H, so the interval may not "
        "hold its level there; use a longer series or another estimator."
    ),
}


def note(code: str) -> str:
    """The sentence for a code; one that has none, as from a later release, is put into words."""
    return NOTES.get(code) or f"{code.replace('_', ' ').capitalize()}."
