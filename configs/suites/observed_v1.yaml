# Frozen: results are comparable only while these series and this ranking stay as they are.
# A change belongs in an observed_v2.
manifest_id: observed_v1
name: Series as they are observed, version 1
description: Twelve scenarios of gaps, uneven times, filters, noise, short series and d beyond 1/2, each at four values of H.
mode: ground_truth
source:
  type: generator_grid
  generators:
    - &fgn
      scenario: 30% missing
      family: fGn
      params: {H: &H [0.3, 0.5, 0.7, 0.9], n: 1024}
      transform: [&missing {name: missing_at_random, params: {rate: 0.3}}]
      replicates: 25
    - <<: *fgn
      scenario: long gaps
      transform: [&gaps {name: missing_stretches, params: {rate: 0.3, length: 50, fill: none}}]
    - <<: *fgn
      scenario: gaps filled by lines
      transform: [{name: missing_stretches, params: {rate: 0.2, length: 20}}]
    - <<: *fgn
      scenario: uneven times
      params: {H: *H, n: 2048}
      transform: [{name: uneven_sampling, params: {mean_step: 3}}]
    - <<: *fgn
      scenario: thinning record
      params: {H: *H, n: 2048}
      transform: [{name: uneven_sampling, params: {mean_step: 1, growth: 6}}]
    - <<: *fgn
      scenario: high-pass
      transform: [{name: high_pass, params: {period: 100}}]
    - <<: *fgn
      scenario: low-pass
      transform: [{name: low_pass, params: {period: 5}}]
    - <<: *fgn
      scenario: equal noise
      transform: [{name: white_noise, params: {scale: 1}}]
    - <<: *fgn
      scenario: noisy path
      family: fBm
      transform: [{name: position_noise, params: {scale: 0.5}}]
    - <<: *fgn
      scenario: 64 points
      params: {H: *H, n: 64}
      transform: []
    - &steep
      scenario: d beyond 1/2
      family: NonstationaryARFIMA
      params: {d: [0.6, 0.8, 1.0, 1.2], n: 1024}
      replicates: 25
    - <<: *steep
      scenario: d beyond 1/2 with gaps
      transform: [*gaps]
estimators:
  - NeuralPosterior
  - {name: WhittleFGN, params: &asymptotic {ci_method: asymptotic}}
  - {name: LocalWhittle, params: *asymptotic}
  - {name: TwoStepELW, params: *asymptotic}
  - {name: DFA, params: &none {n_bootstrap: 0}}
  - {name: Haar, params: *none}
  - {name: LombScargle, params: *none}
metrics: [rmse, worst_rmse, interval_score, coverage, bias, validity_rate]
leaderboards:
  - name: observed_v1
    component_metrics: [rmse, worst_rmse, interval_score]
    weights: {rmse: 0.5, worst_rmse: 0.25, interval_score: 0.25}
report: {figure_set: [scenario_heatmap]}
seeds: {global_seed: 20264}
