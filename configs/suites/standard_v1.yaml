# Frozen: results are comparable only while these series and this ranking stay as they are.
# A change belongs in a standard_v2.
manifest_id: standard_v1
name: The standard benchmark, version 1
description: Twelve scenarios at six values of H and three lengths, ranked on mean RMSE, worst-scenario RMSE and interval score.
mode: ground_truth
source:
  type: generator_grid
  generators:
    - &fgn
      scenario: fGn
      family: fGn
      params: {H: [0.2, 0.35, 0.5, 0.65, 0.8, 0.9], n: &n [256, 1024, 4096]}
      replicates: 100
    - &arfima
      scenario: ARFIMA
      family: ARFIMA
      params: {d: &d [-0.3, -0.15, 0.0, 0.15, 0.3, 0.4], n: *n}
      replicates: 100
    - {<<: *arfima, scenario: AR 0.5, params: {d: *d, n: *n, phi: 0.5}}
    - {<<: *arfima, scenario: MA -0.4, params: {d: *d, n: *n, theta: -0.4}}
    - {<<: *arfima, scenario: t(3) shocks, params: {d: *d, n: *n, innovations: student_t, df: 3}}
    - <<: *fgn
      scenario: exp(fGn/2)
      transform: [{name: exp, params: {scale: 0.5}}]
      truth: {H: H}
    - <<: *fgn
      scenario: white noise
      transform: [{name: white_noise, params: {scale: 0.5}}]
    - <<: *fgn
      scenario: step
      transform: [{name: step_change, params: {shift: 1, position: 0.5}}]
    - <<: *fgn
      scenario: random shifts
      transform: [{name: random_level_shifts, params: {expected_shifts: 5, shift_sd: 1}}]
    - <<: *fgn
      scenario: trend
      transform: [{name: power_trend, params: {amplitude: 2, power: 2}}]
    - <<: *fgn
      scenario: cycle
      transform: [{name: cycle, params: {amplitude: 1, period: 50}}]
    - <<: *fgn
      scenario: outliers
      transform: [{name: outliers, params: {rate: 0.01, amplitude: 8}}]
# The reference panel: each at its defaults, with the interval that suits it.
estimators:
  - NeuralPosterior
  - BayesHK
  - {name: WhittleFGN, params: &asymptotic {ci_method: asymptotic}}
  - {name: WhittleARFIMA, params: *asymptotic}
  - {name: HouPerron, params: *asymptotic}
  - {name: McCloskeyPerron, params: *asymptotic}
  - {name: LocalWhittle, params: *asymptotic}
  - {name: LocalWhittleNoise, params: *asymptotic}
  - {name: LocalPolyWhittle, params: *asymptotic}
  - {name: GPH, params: *asymptotic}
  - {name: WaveletVeitchAbry, params: *asymptotic}
  - {name: DFA, params: &calibrated {ci_method: calibrated, calibration_draws: 500}}
  - {name: RS, params: *calibrated}
metrics: [rmse, worst_rmse, interval_score, coverage, bias, validity_rate]
leaderboards:
  - name: standard_v1
    component_metrics: [rmse, worst_rmse, interval_score]
    weights: {rmse: 0.5, worst_rmse: 0.25, interval_score: 0.25}
report: {figure_set: [scenario_heatmap]}
seeds: {global_seed: 20261}
