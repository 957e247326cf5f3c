# Check it with `lrdbench validate FILE`, count its work with `lrdbench run FILE --dry-run`,
# and run it with `lrdbench run FILE`. After an edit, only what is new is fitted.
manifest_id: my_study
name: My study
# ground_truth: simulated series. stress_test: also contaminated copies. observational: your files.
mode: ground_truth

source:
  type: generator_grid
  generators:
    - family: fGn
      params: # each list is an axis of the grid
        H: [0.3, 0.5, 0.7, 0.9]
        n: 1024
      replicates: 200

# With mode: stress_test, add:
# contamination:
#   operators:
#     - {name: level_shift, params: {shift: [0.5, 1]}}

estimators: # lrdbench list-estimators
  - name: DFA
    params: {ci_method: calibrated}
  - name: GPH
    params: {ci_method: asymptotic}
  - name: WhittleFGN
    params: {ci_method: asymptotic}
  # - {name: Mine, function: "my_file.py:my_estimator"}

metrics: [bias, rmse, coverage, ci_width, validity_rate, runtime] # lrdbench list-metrics

leaderboards:
  - name: accuracy
    component_metrics: [rmse]
    weights: {rmse: 1}

report:
  export_root: reports
  formats: [html, csv] # add latex for tables and PDF figures

seeds:
  global_seed: 1
