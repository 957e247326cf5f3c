"""Spectra, slopes, resampling and compiled loops."""
