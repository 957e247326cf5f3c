manifest_id: public_small_null_false_positive
name: False alarms on white noise (small)
description: How often each estimator reads H of 0.6 or more where there is no memory.
mode: ground_truth
source:
  type: generator_grid
  generators:
    - {family: fGn, params: {H: 0.5, n: [512, 1024]}, replicates: 150}
    - {family: ARFIMA, params: {d: 0, n: [512, 1024]}, replicates: 150}
estimators: [RS, DFA, GPH, WhittleMLE]
metrics: [false_positive_lrd_rate, bias, rmse, coverage, validity_rate, runtime]
leaderboards:
  - name: caution
    component_metrics: [false_positive_lrd_rate, rmse]
    weights: {false_positive_lrd_rate: 0.7, rmse: 0.3}
report:
  export_root: reports/public_small
  formats: [html, csv, latex]
seeds: {global_seed: 103}
