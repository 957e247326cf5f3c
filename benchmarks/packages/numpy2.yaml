channels: [conda-forge]
dependencies:
  - python=3.11
  - pip
  - pip:
      # nolds 0.6.3 fails at import, and 0.6.2 needs pkg_resources.
      - nolds==0.6.2
      - setuptools<80
      - hurst==0.0.5
      - antropy==0.2.3
      - neurokit2==0.3.0
      - fathon==1.4.0
      - MFDFA==0.4.3
      - pyelw==1.0.2
