"""Learned estimators: their inputs, models, files and training."""
