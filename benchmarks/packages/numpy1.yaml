# whittlehurst needs NumPy 1.
channels: [conda-forge]
dependencies:
  - python=3.11
  - pip
  - pip: [whittlehurst==1.4, numpy==1.26.4]
