"""Processes with known truth. Each registers where it is defined."""
