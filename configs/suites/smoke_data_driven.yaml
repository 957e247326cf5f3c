manifest_id: smoke_data_driven
name: Smoke test, trained baselines
description: Trains a random forest and an SVR on fGn, then stresses them beside RS.
mode: stress_test
source:
  type: generator_grid
  generators:
    - {family: fGn, params: {H: [0.55, 0.75], n: 256}, replicates: 6}
contamination:
  operators:
    - {name: outliers, params: {rate: 0.02, amplitude: 6}}
ml_training:
  enabled: true
  source:
    type: generator_grid
    generators:
      - {family: fGn, params: {H: [0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9], n: 256}, replicates: 30}
  validation_fraction: 0.2
estimators:
  - {name: MLRandomForest, params: {n_estimators: 40}}
  - MLSVR
  - {name: RS, params: {n_bootstrap: 0}}
metrics: [bias, mae, rmse, estimate_drift, validity_rate, runtime]
leaderboards:
  - name: robustness
    component_metrics: [mae, estimate_drift]
    weights: {mae: 0.6, estimate_drift: 0.4}
seeds: {global_seed: 3}
