"""Warnings about a series or its fit, and the sentences that explain them."""
