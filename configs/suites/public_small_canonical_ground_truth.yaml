manifest_id: public_small_canonical_ground_truth
name: Accuracy on fGn (small)
description: Accuracy, interval coverage and disagreement of RS, DFA and DMA on fGn.
mode: ground_truth
source:
  type: generator_grid
  generators:
    - {family: fGn, params: {H: [0.3, 0.5, 0.7, 0.9], n: [512, 1024]}, replicates: 100}
estimators: [RS, DFA, DMA]
metrics:
  [bias, mae, rmse, coverage, coverage_error, ci_width, validity_rate, runtime,
   cross_estimator_dispersion, pairwise_estimator_disagreement]
leaderboards:
  - name: accuracy
    component_metrics: [rmse, coverage_error]
    weights: {rmse: 0.7, coverage_error: 0.3}
report:
  export_root: reports/public_small
  formats: [html, csv, latex]
seeds: {global_seed: 101}
