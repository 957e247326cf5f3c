manifest_id: smoke_stress_test
name: Smoke test, stress
description: A level shift and outliers on fGn. Enough to see pairs formed, not to conclude.
mode: stress_test
source:
  type: generator_grid
  generators:
    - {family: fGn, params: {H: 0.7, n: 512}, replicates: 8}
contamination:
  operators:
    - {name: level_shift, params: {shift: [0.5, 1.5]}}
    - {name: outliers, params: {rate: 0.02, amplitude: 6}}
estimators: [RS, DFA, GPH]
metrics: [bias, mae, rmse, estimate_drift, paired_mae_ratio, validity_rate, runtime]
leaderboards:
  - name: robustness
    component_metrics: [mae, estimate_drift]
    weights: {mae: 0.5, estimate_drift: 0.5}
seeds: {global_seed: 2}
