manifest_id: public_medium_sensitivity_disagreement
name: Choice of scales (medium)
description: Three ranges of scales each for DFA, DMA and WaveletOLS, on fGn and ARFIMA.
mode: ground_truth
source:
  type: generator_grid
  generators:
    - {family: fGn, params: {H: [0.3, 0.5, 0.7, 0.9], n: [1024, 4096]}, replicates: 1000}
    - {family: ARFIMA, params: {d: [0.2, 0.4], n: [1024, 4096]}, replicates: 1000}
estimators:
  - name: DFA
    params: {n_bootstrap: 0}
    variants:
      - {name: short_scales, params: {min_scale: 6, max_scale: 48}}
      - {name: middle_scales, params: {min_scale: 14, max_scale: 120}}
      - {name: long_scales, params: {min_scale: 32, max_scale: 256}}
  - name: DMA
    params: {n_bootstrap: 0}
    variants:
      - {name: short_windows, params: {min_scale: 6, max_scale: 48}}
      - {name: middle_windows, params: {min_scale: 14, max_scale: 120}}
      - {name: long_windows, params: {min_scale: 32, max_scale: 256}}
  - name: WaveletOLS
    params: {n_bootstrap: 0}
    variants:
      - {name: fine_levels, params: {j_drop_high: 0, j_drop_low: 3}}
      - {name: middle_levels, params: {j_drop_high: 1, j_drop_low: 1}}
      - {name: coarse_levels, params: {j_drop_high: 3, j_drop_low: 0}}
metrics:
  [bias, mae, rmse, validity_rate, runtime, parameter_variant_sensitivity, max_variant_drift,
   cross_estimator_dispersion, pairwise_estimator_disagreement, family_level_disagreement]
leaderboards:
  - name: accuracy
    component_metrics: [rmse]
    weights: {rmse: 1}
uncertainty:
  metrics: [rmse, parameter_variant_sensitivity, max_variant_drift]
  global_resampling: records
report:
  export_root: reports/public_medium
  formats: [html, csv, latex]
seeds: {global_seed: 204}
