"""Contamination and preprocessing. Each operator registers where it is defined."""
