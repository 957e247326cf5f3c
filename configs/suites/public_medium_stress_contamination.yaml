manifest_id: public_medium_stress_contamination
name: Contaminated fGn (medium)
description: Level shifts, outliers, trends and heavy-tailed noise, each at three strengths.
mode: stress_test
source:
  type: generator_grid
  generators:
    - {family: fGn, params: {H: [0.5, 0.7, 0.9], n: 1024}, replicates: 200}
contamination:
  operators:
    - {name: level_shift, params: {shift: [0.25, 0.5, 1]}}
    - {name: outliers, params: {rate: 0.02, amplitude: [2, 4, 8]}}
    - {name: polynomial_trend, params: {order: 2, strength: [0.25, 0.5, 1]}}
    - {name: heavy_tail_noise, params: {df: 3, scale: [0.25, 0.5, 1]}}
estimators: [RS, DFA, DMA, GPH, WaveletOLS]
metrics:
  [bias, mae, rmse, coverage, estimate_drift, signed_estimate_drift, paired_mae_ratio,
   net_coverage_loss, validity_rate, runtime]
leaderboards:
  - name: robustness
    component_metrics: [mae, estimate_drift]
    weights: {mae: 0.5, estimate_drift: 0.5}
uncertainty:
  metrics: [mae, estimate_drift]
  paired: true
  global_resampling: records
report:
  export_root: reports/public_medium
  formats: [html, csv, latex]
seeds: {global_seed: 202}
