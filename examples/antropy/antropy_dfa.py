import antropy


def dfa(x):
    return antropy.detrended_fluctuation(x)
