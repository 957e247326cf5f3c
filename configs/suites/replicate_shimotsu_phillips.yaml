manifest_id: replicate_shimotsu_phillips
name: Replication of Shimotsu and Phillips
description: >-
  Table 1 of Shimotsu and Phillips (2005): the exact and the plain local Whittle estimator on
  Gaussian noise that is fractionally integrated from a zero start.
mode: ground_truth

source:
  type: generator_grid
  generators:
    - family: NonstationaryARFIMA
      params: {n: 500, d: [-0.7, -0.3, 0.0, 0.3, 0.7, 1.3]}
      replicates: 10000

estimators:
  - name: ExactLocalWhittle
    target_estimand: long_memory_parameter
    params: {m: 56, mean: none, n_bootstrap: 0}
  - name: LocalWhittle
    target_estimand: long_memory_parameter
    params: {m: 56, n_bootstrap: 0}

metrics: [bias, rmse, validity_rate]

seeds: {global_seed: 2005}
report: {export_root: reports/methods}
