# Frozen: results are comparable only while these series and this ranking stay as they are.
# The challenge's alpha is 2H, so its score is twice the MAE of H.
manifest_id: andi_fbm
name: The fBm paths of the AnDi challenge, task 1
description: Noisy paths of fBm at 39 values of alpha = 2H and 33 lengths, ranked on the mean absolute error.
mode: ground_truth
source:
  type: generator_grid
  # The challenge's lengths are uniform from 10 to 999. These are the middles of 33 equal parts.
  generators:
    - &paths
      scenario: up to 128 points
      family: AnDi_fBm
      params:
        n: [24, 54, 84, 114]
        H: &H [0.025, 0.05, 0.075, 0.1, 0.125, 0.15, 0.175, 0.2, 0.225, 0.25, 0.275, 0.3, 0.325,
               0.35, 0.375, 0.4, 0.425, 0.45, 0.475, 0.5, 0.525, 0.55, 0.575, 0.6, 0.625, 0.65,
               0.675, 0.7, 0.725, 0.75, 0.775, 0.8, 0.825, 0.85, 0.875, 0.9, 0.925, 0.95, 0.975]
      replicates: 4
    - <<: *paths
      scenario: over 128 points
      params:
        n: [144, 174, 204, 234, 264, 294, 324, 354, 384, 414, 444, 474, 504, 534, 564, 594, 624,
            654, 684, 714, 744, 774, 804, 834, 864, 894, 924, 954, 984]
        H: *H
estimators:
  - name: BayesHK
    variants: [{name: noise, params: {noise: true}}, {name: plain}]
  - {name: LocalWhittle, params: {ci_method: asymptotic}}
  - {name: DFA, params: {n_bootstrap: 0}}
  - NeuralPosterior
metrics: [mae, bias, coverage, validity_rate]
leaderboards:
  - {name: andi_fbm, component_metrics: [mae], weights: {mae: 1}}
report: {figure_set: []}
seeds: {global_seed: 20263}
