manifest_id: nonstationary_corrections
name: Nonstationarity, and what corrections recover
description: Changing gain, drift and regimes, corrected from the data and by oracles that know the cause.
mode: ground_truth
source:
  type: generator_grid
  generators:
    - family: NonstationaryLRD
      params: {case: [pure_short, short_piecewise_gain, short_regime_switch], n: 2048}
      replicates: 100
    - family: NonstationaryLRD
      params: {case: [pure_lrd, lrd_smooth_gain, lrd_drift], H: 0.75, n: 2048}
      replicates: 100
preprocessing:
  operators:
    - {name: rolling_zscore, params: {window: 256}}
    - {name: polynomial_detrend, params: {order: 3}}
    - {name: oracle_gain}
    - {name: oracle_drift}
estimators:
  - {name: DFA, params: &no_intervals {n_bootstrap: 0}}
  - {name: RS, params: *no_intervals}
  - {name: LocalWhittle, params: *no_intervals}
  - {name: HouPerron, params: *no_intervals}
metrics:
  - bias
  - mae
  - rmse
  - validity_rate
  - correction_drift
  - {name: oracle_gap, label: gain, empirical_operator: rolling_zscore, oracle_operator: oracle_gain}
  - {name: oracle_gap, label: drift, empirical_operator: polynomial_detrend, oracle_operator: oracle_drift}
leaderboards:
  - name: accuracy
    component_metrics: [rmse]
    weights: {rmse: 1}
report: {export_root: reports/studies}
seeds: {global_seed: 402}
