"""Counts and lists in words, for messages and reports."""

from collections.abc import Iterable


def count(how_many: int, noun: str, plural: str = "") -> str:
    return f"{how_many:,} {noun if how_many == 1 else plural or noun + 's'}"


def listing(items: Iterable[str], most: int = 5) -> str:
    names = list(items)
    if len(names) > most:
        names[most - 1 :] = [f"{len(names) - most + 1:,} others"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
