"""Processes that do the computing, so that a crash or a hang costs one fit."""
