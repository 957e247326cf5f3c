# Frozen: results are comparable only while these series stay as they are.
# `python benchmarks/diagnosis.py` counts the right and wrong verdicts on them.
manifest_id: verdicts_v1
name: Verdicts on long memory, version 1
description: Thirty-two families of 2,048 points with short memory, long memory, or something that imitates it.
mode: ground_truth
source:
  type: generator_grid
  generators:
    # Short memory
    - &white {scenario: white noise, family: fGn, params: {H: 0.5, n: &n 2048}, replicates: 100}
    - &arma {scenario: AR 0.5, family: ARFIMA, params: {d: 0, phi: 0.5, n: *n}, replicates: 100}
    - {<<: *arma, scenario: AR 0.8, params: {d: 0, phi: 0.8, n: *n}}
    - {<<: *arma, scenario: AR 0.95, params: {d: 0, phi: 0.95, n: *n}}
    - {<<: *arma, scenario: MA -0.5, params: {d: 0, theta: -0.5, n: *n}}
    - {<<: *arma, scenario: AR(2) with a peak, params: {d: 0, phi: [[1.5, -0.75]], n: *n}}
    - {<<: *arma, scenario: ARMA 0.7 and -0.6, params: {d: 0, phi: 0.7, theta: -0.6, n: *n}}
    - {<<: *arma, scenario: ARMA 0.9 and -0.7, params: {d: 0, phi: 0.9, theta: -0.7, n: *n}}
    - {<<: *arma, scenario: seasonal AR, params: {d: 0, phi: [[0, 0, 0, 0, 0, 0, 0.5]], n: *n}}
    - {<<: *arma, scenario: GARCH, params: {d: 0, innovations: garch, n: *n}}
    - {<<: *arma, scenario: smoothed white noise, params: {d: 0, theta: &smooth [[0.98, 0.96, 0.94, 0.92, 0.9, 0.88, 0.86]], n: *n}}
    - {<<: *arma, scenario: AR sum to 16, family: multi_timescale, params: {tau_max: 16, n: *n}}
    - {<<: *arma, scenario: AR sum to 100, family: multi_timescale, params: {tau_max: 100, n: *n}}
    - {<<: *arma, scenario: two regimes, family: MarkovSwitching, params: {switch_prob: 0.02, n: *n}}
    - {<<: *white, scenario: step, transform: [&step {name: step_change, params: {shift: 1, position: 0.4}}]}
    - {<<: *white, scenario: random shifts, transform: [{name: random_level_shifts, params: {expected_shifts: 4}}]}
    - {<<: *white, scenario: cycle, transform: [&cycle {name: cycle, params: {amplitude: 1, period: 365.25}}]}
    - {<<: *arma, scenario: AR 0.5 and a curved trend, transform: [{name: power_trend, params: {amplitude: 2, power: 2}}]}
    # Long memory
    - &fgn7 {<<: *white, scenario: fGn 0.7, params: {H: 0.7, n: *n}}
    - &fgn8 {<<: *white, scenario: fGn 0.8, params: {H: 0.8, n: *n}}
    - {<<: *fgn7, scenario: fGn 0.7 and a cycle, transform: [*cycle]}
    - {<<: *fgn8, scenario: fGn 0.8 and a cycle, transform: [*cycle]}
    - {<<: *fgn8, scenario: fGn 0.8 and a step, transform: [*step]}
    - {<<: *fgn8, scenario: fGn 0.8 under equal noise, transform: [{name: white_noise, params: {scale: 1}}]}
    - {<<: *fgn8, scenario: exp(fGn 0.8), transform: [exp], truth: {H: H}}
    - {<<: *arma, scenario: d 0.4, params: {d: 0.4, n: *n}}
    - {<<: *arma, scenario: d 0.3 and AR 0.5, params: {d: 0.3, phi: 0.5, n: *n}}
    - {<<: *arma, scenario: smoothed d 0.3, params: {d: 0.3, theta: *smooth, n: *n}}
    - {<<: *arma, scenario: stochastic volatility, family: LMSV, params: {d: 0.4, n: *n}}
    # Neither
    - {<<: *white, scenario: fGn 0.3, params: {H: 0.3, n: *n}}
    - {<<: *arma, scenario: d 0.75, family: NonstationaryARFIMA, params: {d: 0.75, n: *n}}
    - {<<: *arma, scenario: random walk, family: NonstationaryARFIMA, params: {d: 1, n: *n}}
estimators: [DiagnosisDiscriminator]
metrics: [roc_auc, balanced_accuracy, true_positive_rate, false_positive_rate, validity_rate]
seeds: {global_seed: 20262}
