manifest_id: public_small_stress_contamination
name: Contaminated fGn (small)
description: How far a level shift, outliers and a polynomial trend move each estimate.
mode: stress_test
source:
  type: generator_grid
  generators:
    - {family: fGn, params: {H: [0.5, 0.8], n: 1024}, replicates: 50}
contamination:
  operators:
    - {name: level_shift, params: {shift: [0.5, 1]}}
    - {name: outliers, params: {rate: 0.02, amplitude: [4, 8]}}
    - {name: polynomial_trend, params: {order: 2, strength: [0.25, 0.75]}}
estimators: [RS, DFA, DMA, GPH]
metrics:
  [bias, mae, rmse, coverage, estimate_drift, signed_estimate_drift, paired_mae_ratio,
   net_coverage_loss, validity_rate, runtime]
leaderboards:
  - name: robustness
    component_metrics: [mae, estimate_drift]
    weights: {mae: 0.5, estimate_drift: 0.5}
report:
  export_root: reports/public_small
  formats: [html, csv, latex]
seeds: {global_seed: 102}
