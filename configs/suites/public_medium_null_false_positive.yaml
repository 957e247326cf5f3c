manifest_id: public_medium_null_false_positive
name: False alarms without long memory (medium)
description: False alarms on white noise at three lengths, and under AR(1) dependence.
mode: ground_truth
source:
  type: generator_grid
  generators:
    - {family: fGn, params: {H: 0.5, n: [512, 1024, 4096]}, replicates: 400}
    - {family: ARFIMA, params: {d: 0, n: [512, 1024, 4096]}, replicates: 400}
    - {family: ARFIMA, params: {d: 0, phi: [0.3, 0.6], n: 1024}, replicates: 400}
estimators: [RS, DFA, DMA, GPH, WhittleMLE, ModifiedLocalWhittle, WaveletOLS]
metrics: [false_positive_lrd_rate, bias, rmse, coverage, validity_rate, runtime]
leaderboards:
  - name: caution
    component_metrics: [false_positive_lrd_rate, rmse]
    weights: {false_positive_lrd_rate: 0.7, rmse: 0.3}
uncertainty:
  metrics: [false_positive_lrd_rate]
  global_resampling: records
report:
  export_root: reports/public_medium
  formats: [html, csv, latex]
seeds: {global_seed: 203}
