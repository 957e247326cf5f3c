manifest_id: public_small_sensitivity_disagreement
name: Choice of scales (small)
description: How much the range of scales moves DFA, DMA and WaveletOLS, with two ranges each.
mode: ground_truth
source:
  type: generator_grid
  generators:
    - {family: fGn, params: {H: [0.3, 0.6, 0.85], n: 1024}, replicates: 300}
estimators:
  - name: DFA
    params: {n_bootstrap: 0}
    variants:
      - {name: short_scales, params: {min_scale: 6, max_scale: 48}}
      - {name: long_scales, params: {min_scale: 32, max_scale: 256}}
  - name: DMA
    params: {n_bootstrap: 0}
    variants:
      - {name: short_windows, params: {min_scale: 6, max_scale: 48}}
      - {name: long_windows, params: {min_scale: 32, max_scale: 256}}
  - name: WaveletOLS
    params: {n_bootstrap: 0}
    variants:
      - {name: fine_levels, params: {j_drop_high: 0, j_drop_low: 3}}
      - {name: coarse_levels, params: {j_drop_high: 3, j_drop_low: 0}}
metrics:
  [bias, mae, rmse, validity_rate, runtime, parameter_variant_sensitivity, max_variant_drift,
   cross_estimator_dispersion, pairwise_estimator_disagreement, family_level_disagreement]
leaderboards:
  - name: accuracy
    component_metrics: [rmse]
    weights: {rmse: 1}
report:
  export_root: reports/public_small
  formats: [html, csv, latex]
seeds: {global_seed: 104}
