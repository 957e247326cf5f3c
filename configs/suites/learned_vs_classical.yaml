manifest_id: learned_vs_classical
name: Learned against classical estimators
description: Models trained on fGn with H from 0.4 to 0.8, tested there and on other H, lengths and processes.
mode: ground_truth
source:
  type: generator_grid
  generators:
    - {family: fGn, params: {H: [0.15, 0.3, 0.5, 0.6, 0.7, 0.9], n: 1024}, replicates: 200}
    - {family: fGn, params: {H: 0.6, n: [256, 4096]}, replicates: 200}
    - {family: ARFIMA, params: {d: 0.1, phi: [0, 0.4], n: 1024}, replicates: 200}
    - {family: MRW, params: {H: 0.6, lambda2: 0.05, n: 1024}, replicates: 200}
ml_training:
  enabled: true
  source:
    type: generator_grid
    generators:
      - family: fGn
        params: {H: [0.4, 0.45, 0.5, 0.55, 0.6, 0.65, 0.7, 0.75, 0.8], n: 1024}
        replicates: 200
  validation_fraction: 0.1
estimators:
  # With the nn extra installed, add MLCNN and MLLSTM here.
  - MLRandomForest
  - MLSVR
  - {name: DFA, params: &no_intervals {n_bootstrap: 0}}
  - {name: LocalWhittle, params: *no_intervals}
  - {name: WhittleFGN, params: *no_intervals}
metrics: [bias, rmse, validity_rate, runtime]
leaderboards:
  - name: accuracy
    component_metrics: [rmse]
    weights: {rmse: 1}
report: {export_root: reports/studies}
seeds: {global_seed: 403}
