"""Check users' code before a run: that it keeps no state, and still gives its stored results.

A key cannot cover everything that such code reads: a file of weights, an outside script. So before
a run takes results from the store, it repeats one of each stratum from each earlier run. If one
differs, all that came from that code is redone, so that two versions are never pooled.
"""
