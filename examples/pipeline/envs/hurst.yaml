channels: [conda-forge]
dependencies:
  - python=3.11
  - pip
  - pip: [hurst==0.0.5, numpy]
