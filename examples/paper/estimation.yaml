manifest_id: pooled_gph
name: Pooled log-periodogram regression
description: Does pooling help GPH under a seasonal echo and a stuck sensor, and at which bandwidth?
mode: stress_test
source:
  type: generator_grid
  generators:
    - family: SeasonalARFIMA
      function: paper.py:seasonal_arfima
      params: {n: 1024, d: [0.1, 0.4]}
      replicates: 100
contamination:
  operators:
    - {name: StuckSensor, function: paper.py:stuck_sensor, params: {rate: 0.3}}
estimators:
  - name: PooledGPH
    function: paper.py:pooled_gph
    target_estimand: d
    params: {ci_method: own}
    grid: {m_power: [0.5, 0.6, 0.7]}
  - name: GPH
    target_estimand: d
    params: {ci_method: asymptotic}
    grid: {m_power: [0.5, 0.6, 0.7]}
metrics:
  - bias
  - rmse
  - coverage
  - {name: large_errors, function: paper.py:large_errors}
precision: {metric: bias, mcse: 0.01, max_replicates: 1000}
report:
  formats: [html, csv, latex]
  tables:
    - {metric: rmse, rows: [d, contamination_operator], columns: estimator}
