"""Estimators that run in a conda environment of their own, named by the key ``conda``."""
