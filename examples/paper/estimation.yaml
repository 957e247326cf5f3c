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
  math: true
  labels:
    d: $d$
    m_power: $\alpha$
    PooledGPH: Pooled
    contamination: Sensor
    none: Working
    StuckSensor (rate=0.3): Stuck
  tables:
    - name: accuracy
      metric: [bias, rmse, coverage]
      rows: [contamination, estimator, m_power]
      columns: [d, metric]
      digits: 3
      errors: false
      bold: best
      caption: >-
        Bias and RMSE of $\hat d$, and the coverage of its 95% interval, at bandwidth
        $m = n^\alpha$ with $n = 1024$. A stuck sensor repeats 30% of its readings.
  figures:
    - name: bandwidth
      metric: rmse
      x: m_power
      rows: contamination
      columns: d
      size: 1
      caption: RMSE of $\hat d$ at bandwidth $m = n^\alpha$ with $n = 1024$.
