manifest_id: smoke_ground_truth
name: Smoke test, ground truth
description: Four estimators on fGn and ARFIMA. Enough to see every stage work, not to conclude.
mode: ground_truth
source:
  type: generator_grid
  generators:
    - {family: fGn, params: {H: [0.5, 0.8], n: 512}, replicates: 8}
    - {family: ARFIMA, params: {d: 0.2, n: 512}, replicates: 8}
estimators: [RS, DFA, DMA, GPH]
metrics: [bias, mae, rmse, coverage, ci_width, validity_rate, runtime]
leaderboards:
  - name: accuracy
    component_metrics: [rmse, validity_rate]
    weights: {rmse: 0.8, validity_rate: 0.2}
seeds: {global_seed: 1}
