manifest_id: pooled_gph_test
name: A test of short memory from pooled GPH
mode: ground_truth
source:
  type: generator_grid
  generators:
    - family: SeasonalARFIMA
      function: paper.py:seasonal_arfima
      params: {n: 1024, d: [0, 0.1, 0.2, 0.3]}
      replicates: 400
estimators:
  - name: PooledTest
    function: paper.py:memory_test
    target_estimand: p_value
    null_hypothesis: short_memory
  - LobatoRobinson
  - KPSS
metrics:
  - {name: rejection_rate, alpha: 0.05}
report:
  formats: [html, csv, latex]
