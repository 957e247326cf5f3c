"""A file for each rule of the workflow: its store key, its cost, its work and its rows.

Planning imports these files, so they import pandas, Numba and scikit-learn only inside functions.
`exports`, `gathering` and `results` are the exceptions: only workers import them.
"""
