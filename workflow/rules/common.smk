def in_store(path):
    return local(str(STORE / path))


def in_run(*paths):
    """A run folder's name holds a hash of the data, which another rule may have yet to make."""
    return [local(str(ROOT / "{run}" / path)) for path in paths]
