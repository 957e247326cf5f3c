"""Failures that say more of the machine than of the fit. The next run tries them again."""

from collections.abc import Iterator

_CODES = ("worker_crashed", "timeout", "command_failed")
_EXCEPTIONS = (ImportError, OSError, MemoryError)
# PyTorch's, which derives from none of these.
_OTHER_EXCEPTIONS = ("OutOfMemoryError",)


def retried_reasons() -> tuple[str, ...]:
    """How their reasons begin. Call it where they were raised, so that their classes are loaded."""
    names = [kind.__name__ for base in _EXCEPTIONS for kind in _family(base)]
    return (*_CODES, *(f"exception:{name}:" for name in (*names, *_OTHER_EXCEPTIONS)))


def _family(base: type[BaseException]) -> Iterator[type[BaseException]]:
    yield base
    for kind in base.__subclasses__():
        yield from _family(kind)
