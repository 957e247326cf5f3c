manifest_id: from_r
name: An estimator written in R
mode: ground_truth
source:
  type: generator_grid
  generators:
    - {family: fGn, params: {H: [0.3, 0.7], n: 1024}, replicates: 50}
estimators:
  - {name: AggregatedVariance, command: [Rscript, aggregated_variance.R], params: {smallest: 4}}
  - {name: DFA, params: {n_bootstrap: 0}}
metrics: [bias, rmse, validity_rate]
