manifest_id: million_fits
name: A million fits
description: Ten classical estimators on 1,000 series of fGn at each of 100 values of H. Writes 1 GB.
mode: ground_truth
source:
  type: generator_grid
  generators:
    - family: fGn
      replicates: 1000
      params:
        n: 1024
        H:
          [0.005, 0.015, 0.025, 0.035, 0.045, 0.055, 0.065, 0.075, 0.085, 0.095,
           0.105, 0.115, 0.125, 0.135, 0.145, 0.155, 0.165, 0.175, 0.185, 0.195,
           0.205, 0.215, 0.225, 0.235, 0.245, 0.255, 0.265, 0.275, 0.285, 0.295,
           0.305, 0.315, 0.325, 0.335, 0.345, 0.355, 0.365, 0.375, 0.385, 0.395,
           0.405, 0.415, 0.425, 0.435, 0.445, 0.455, 0.465, 0.475, 0.485, 0.495,
           0.505, 0.515, 0.525, 0.535, 0.545, 0.555, 0.565, 0.575, 0.585, 0.595,
           0.605, 0.615, 0.625, 0.635, 0.645, 0.655, 0.665, 0.675, 0.685, 0.695,
           0.705, 0.715, 0.725, 0.735, 0.745, 0.755, 0.765, 0.775, 0.785, 0.795,
           0.805, 0.815, 0.825, 0.835, 0.845, 0.855, 0.865, 0.875, 0.885, 0.895,
           0.905, 0.915, 0.925, 0.935, 0.945, 0.955, 0.965, 0.975, 0.985, 0.995]
estimators:
  - {name: RS, params: &no_intervals {n_bootstrap: 0}}
  - {name: DFA, params: *no_intervals}
  - {name: DMA, params: *no_intervals}
  - {name: AbsoluteMoment, params: *no_intervals}
  - {name: Variance, params: *no_intervals}
  - {name: Higuchi, params: *no_intervals}
  - {name: GHE, params: *no_intervals}
  - {name: GPH, params: *no_intervals}
  - {name: WhittleMLE, params: *no_intervals}
  - {name: WaveletOLS, params: *no_intervals}
metrics: [bias, mae, rmse, validity_rate, runtime]
leaderboards:
  - name: accuracy
    component_metrics: [rmse]
    weights: {rmse: 1}
report: {export_root: reports/million_fits}
seeds: {global_seed: 301}
