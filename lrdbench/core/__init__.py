"""Estimands, result types, the registry, seeds and errors."""
