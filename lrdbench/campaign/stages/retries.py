"""Failures that the environment is likely to have caused. The next run tries them again."""

from collections.abc import Iterator

_CODES = ("worker_crashed", "timeout", "command_failed")
_EXCEPTIONS = (ImportError, OSError, MemoryError)
# PyTorch's, which derives from none of these.
_OTHER_EXCEPTIONS = ("OutOfMemoryError",)


def retried_reasons() -> tuple[str, ...]:
    """The prefixes of the failure reasons that are retried.

    Call this in the process that raised the exceptions, so that their subclasses are loaded.
    """
    names = [kind.__name__ for base in _EXCEPTIONS for kind in _family(base)]
    return (*_CODES, *(f"exception:{name}:" for name in (*names, *_OTHER_EXCEPTIONS)))


def _family(base: type[BaseException]) -> Iterator[type[BaseException]]:
    yield base
    for kind in base.__subclasses__():
        yield from _family(kind)
