manifest_id: efficiency_fgn
name: Efficiency on fGn
description: How close each kind of estimator comes to the Cramér-Rao bound on exact fGn.
mode: ground_truth

source:
  type: generator_grid
  generators:
    # 20,000 replicates measure an RMSE to 0.5%.
    - family: fGn
      params: {n: 1024, H: [0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9]}
      replicates: 20000

estimators:
  - {name: WhittleFGN, params: &points_only {n_bootstrap: 0}}
  - {name: ExactMLE, params: *points_only}
  - {name: HouPerron, params: *points_only}
  - {name: LocalWhittle, params: *points_only}
  - {name: DFA, params: *points_only}
  - {name: WaveletVeitchAbry, params: *points_only}
  - {name: RS, params: *points_only}
  - {name: GPH, params: *points_only}

metrics: [efficiency, rmse, bias, validity_rate]

leaderboards:
  - {name: accuracy, component_metrics: [rmse], weights: {rmse: 1}}

seeds: {global_seed: 1986}
report: {export_root: reports/methods}
