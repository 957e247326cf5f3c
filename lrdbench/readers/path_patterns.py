"""`path_pattern`, such as ``sub-{subject}_{condition}``, as a regular expression."""

import re

_FIELD = re.compile(r"(\{[^{}]*\}|\*+)")
_LONGEST = 1000


def pattern_expression(pattern: str) -> re.Pattern[str]:
    """Matches the end of a path from a folder's boundary. Raises `ValueError` for a bad pattern."""
    first, *rest = _FIELD.split(pattern.removeprefix("/"))
    fields, texts = rest[::2], rest[1::2]
    names = [field[1:-1] for field in fields if field[0] == "{"]
    if not names or len(pattern) > _LONGEST or re.search("[{}]", first + "".join(texts)):
        raise ValueError("should name each label in braces, as in sub-{subject}_{condition}")
    if not all(re.fullmatch(r"[a-z][a-z0-9_]*", name) for name in names):
        raise ValueError("a label's name should be a word in lower case, such as {subject}")
    if not all(texts[:-1]):
        raise ValueError("two labels, or a label and *, need some text between them")
    pieces, seen = ["/", re.escape(first)], set()
    for at, (field, text) in enumerate(zip(fields, texts, strict=True), 1):
        name = field[1:-1]
        part = f"(?P={name})" if name in seen else f"(?P<{name}>[^/]+?)"
        if field[0] == "{":
            seen.add(name)
        else:
            part = "[^/]*?"
        # Each part ends at the first place that it can, and is not tried again.
        pieces.append(f"(?>{part}{re.escape(text)}{'$' if at == len(fields) else ''})")
    return re.compile("".join(pieces))
