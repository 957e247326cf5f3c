manifest_id: multifractal
name: Multifractality, real and apparent
description: >-
  MFDFA, wavelet leaders and the surrogate test, on multifractal series and on monofractal ones with
  heavy tails, shifts and trends.
mode: ground_truth
source:
  type: generator_grid
  generators:
    - {scenario: MRW, family: MRW, params: {H: 0.5, lambda2: [0.02, 0.05, 0.1], n: 32768}, replicates: 100}
    - {scenario: MRW, family: MRW, params: {H: 0.5, lambda2: [0.02, 0.05, 0.1], n: 4096}, replicates: 200}
    - {scenario: cascade, family: BinomialCascade, params: {n: 4096}, replicates: 200}
    - {scenario: fGn, family: fGn, params: {H: [0.3, 0.5, 0.8], n: 4096}, replicates: 200}
    - &monofractal
      scenario: exp(fGn)
      family: fGn
      params: {H: 0.8, n: 4096}
      replicates: 200
      transform: [exp]
      truth: {H: H, c2: 0, h(-2): H, h(2): H}
    - {<<: *monofractal, scenario: step, transform: [{name: step_change, params: {shift: 1}}]}
    - {<<: *monofractal, scenario: random shifts, transform: [{name: random_level_shifts, params: {expected_shifts: 5}}]}
    - {<<: *monofractal, scenario: trend, transform: [{name: power_trend, params: {amplitude: 2, power: 2}}]}
    - scenario: t(4) shocks
      family: ARFIMA
      params: {d: 0, innovations: student_t, df: 4, n: 4096}
      replicates: 200
      truth: {H: 0.5, c2: 0, h(-2): 0.5, h(2): 0.5}
    - scenario: t(4) shocks
      family: ARFIMA
      params: {d: 0.3, innovations: student_t, df: 4, n: 4096}
      replicates: 200
      truth: {H: 0.8, c2: 0, h(-2): 0.8, h(2): 0.8}
estimators:
  - {name: MFDFA, target_estimand: c2, variants: [{name: c2, params: {}}]}
  - {name: WaveletLeaders, target_estimand: c2, variants: [{name: c2, params: {}}]}
  - {name: MFDFA, grid: {q: [-2, 2]}}
  - {name: WaveletLeaders, grid: {q: [-2, 2]}}
  # 19 surrogates give an exact test at 5%, in a fifth of the time of the default.
  - {name: MultifractalTest, params: {surrogates: 19, q: [2]}}
metrics: [bias, rmse, {name: rejection_rate, alpha: 0.05}, validity_rate]
report: {export_root: reports/studies}
seeds: {global_seed: 1601}
