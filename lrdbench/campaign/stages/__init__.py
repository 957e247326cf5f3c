"""What fills a store, a file for each kind of result: its key, its cost and its work.

Planning imports these files, so they import pandas, Numba and scikit-learn only inside functions.
"""
