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
        replicates: 50
        params:
          n: 1024
          # Finer than any estimator can resolve: on a coarse grid a forest snaps to the truth.
          H:
            [0.40, 0.41, 0.42, 0.43, 0.44, 0.45, 0.46, 0.47, 0.48, 0.49, 0.50, 0.51, 0.52, 0.53,
             0.54, 0.55, 0.56, 0.57, 0.58, 0.59, 0.60, 0.61, 0.62, 0.63, 0.64, 0.65, 0.66, 0.67,
             0.68, 0.69, 0.70, 0.71, 0.72, 0.73, 0.74, 0.75, 0.76, 0.77, 0.78, 0.79, 0.80]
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
