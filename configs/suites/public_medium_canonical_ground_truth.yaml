manifest_id: public_medium_canonical_ground_truth
name: Accuracy on fGn (medium)
description: Accuracy, disagreement and paired differences of five estimators, at three lengths.
mode: ground_truth
source:
  type: generator_grid
  generators:
    - family: fGn
      params: {H: [0.2, 0.35, 0.5, 0.65, 0.8, 0.9], n: [512, 1024, 4096]}
      replicates: 250
estimators: [RS, DFA, DMA, GHE, WaveletOLS]
metrics:
  [bias, mae, rmse, efficiency, coverage, coverage_error, ci_width, validity_rate, runtime,
   cross_estimator_dispersion, pairwise_estimator_disagreement, family_level_disagreement]
leaderboards:
  - name: accuracy
    component_metrics: [rmse, coverage_error]
    weights: {rmse: 0.7, coverage_error: 0.3}
uncertainty:
  n_bootstrap: 500
  metrics: [bias, mae, rmse]
  paired: true
  paired_metrics: [mae, rmse]
  global_resampling: records
report:
  export_root: reports/public_medium
  formats: [html, csv, latex]
seeds: {global_seed: 201}
