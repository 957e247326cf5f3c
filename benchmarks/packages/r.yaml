channels: [conda-forge]
dependencies: [r-base, r-fracdiff=1.5_2, r-pracma=2.4.2]
