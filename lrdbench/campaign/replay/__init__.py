"""Find the stored results that a user's code would not give again.

A key cannot cover everything that such code reads: a file of weights, an outside script. So before
a run takes results from the store, it repeats one from each earlier run that wrote some. If one
differs, all that came from that code is redone, so that two versions are never pooled.
"""
