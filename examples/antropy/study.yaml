# pip install antropy, then: lrdbench run examples/antropy/study.yaml
manifest_id: antropy_example
name: antropy's DFA beside the built-ins
mode: ground_truth
source:
  type: generator_grid
  generators:
    - {family: fGn, params: {H: [0.3, 0.5, 0.7, 0.9], n: 1024}, replicates: 200}
estimators:
  - {name: AntropyDFA, function: "antropy_dfa.py:dfa", params: &no_intervals {n_bootstrap: 0}}
  - {name: DFA, params: *no_intervals}
  - {name: RS, params: *no_intervals}
  - {name: WhittleFGN, params: *no_intervals}
metrics: [bias, rmse, efficiency, validity_rate, runtime]
leaderboards:
  - name: accuracy
    component_metrics: [rmse]
    weights: {rmse: 1}
