manifest_id: train_neural_posterior
name: Train NeuralPosterior
description: Makes the weights that ship with NeuralPosterior, and tests them on new draws of the prior. Needs the nn extra.
mode: ground_truth
ml_training:
  enabled: true
  validation_fraction: 0.02
  source:
    type: generator_grid
    # Add your own generators here, or put them in the place of these.
    generators:
      - family: RandomProcess
        replicates: 275
        params: &n1
          n: [128, 135, 160, 180, 200, 225]
          H: &H
            [0.02, 0.03, 0.04, 0.05, 0.06, 0.07, 0.08, 0.09, 0.10, 0.11, 0.12, 0.13, 0.14, 0.15,
             0.16, 0.17, 0.18, 0.19, 0.20, 0.21, 0.22, 0.23, 0.24, 0.25, 0.26, 0.27, 0.28, 0.29,
             0.30, 0.31, 0.32, 0.33, 0.34, 0.35, 0.36, 0.37, 0.38, 0.39, 0.40, 0.41, 0.42, 0.43,
             0.44, 0.45, 0.46, 0.47, 0.48, 0.49, 0.50, 0.51, 0.52, 0.53, 0.54, 0.55, 0.56, 0.57,
             0.58, 0.59, 0.60, 0.61, 0.62, 0.63, 0.64, 0.65, 0.66, 0.67, 0.68, 0.69, 0.70, 0.71,
             0.72, 0.73, 0.74, 0.75, 0.76, 0.77, 0.78, 0.79, 0.80, 0.81, 0.82, 0.83, 0.84, 0.85,
             0.86, 0.87, 0.88, 0.89, 0.90, 0.91, 0.92, 0.93, 0.94, 0.95, 0.96, 0.97, 0.98]
      - {family: RandomProcess, replicates: 425, params: &n2 {H: *H, n: [256, 288, 320, 375, 400, 450]}}
      - {family: RandomProcess, replicates: 550, params: &n3 {H: *H, n: [512, 576, 640, 729, 800, 900]}}
      - {family: RandomProcess, replicates: 600, params: &n4 {H: *H, n: [1000, 1024, 1125, 1280, 1500, 1800]}}
      - {family: RandomProcess, replicates: 275, params: &n5 {H: *H, n: [2048, 2400, 3000, 3645]}}
      - {family: RandomProcess, replicates: 162, params: &n6 {H: *H, n: [4096, 5000, 6400]}}
      - {family: RandomProcess, replicates: 50, params: &n7 {H: *H, n: [8192, 11250, 16384]}}
      - {family: DistortedProcess, replicates: 55, params: *n1}
      - {family: DistortedProcess, replicates: 85, params: *n2}
      - {family: DistortedProcess, replicates: 110, params: *n3}
      - {family: DistortedProcess, replicates: 120, params: *n4}
      - {family: DistortedProcess, replicates: 55, params: *n5}
      - {family: DistortedProcess, replicates: 32, params: *n6}
      - {family: DistortedProcess, replicates: 10, params: *n7}
      - {family: fGn, replicates: 55, params: *n1}
      - {family: fGn, replicates: 85, params: *n2}
      - {family: fGn, replicates: 110, params: *n3}
      - {family: fGn, replicates: 120, params: *n4}
      - {family: fGn, replicates: 55, params: *n5}
      - {family: fGn, replicates: 32, params: *n6}
      - {family: fGn, replicates: 10, params: *n7}
source:
  type: generator_grid
  generators:
    - {family: RandomProcess, replicates: 100, params: {H: [0.15, 0.45, 0.75], n: [300, 2000]}}
estimators:
  - NeuralPosterior
  - {name: HouPerron, params: {ci_method: asymptotic}}
metrics: [bias, rmse, coverage, ci_width]
report: {export_root: reports/training, figure_set: []}
seeds: {global_seed: 1501}
