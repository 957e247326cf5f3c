"""Text as it goes into a page or a table, which people pass on."""

import re

# The folders of an absolute path. A folder's name may have spaces, at which YAML may fold its line,
# but then no full stop.
_FOLDERS = re.compile(
    r"""(?<![^\s'"(\[{=,])/(?:(?:[^\s/'",]+|[^\s/'",:.]+(?:(?:\ |\n\ +)[^\s/'",:.]+){1,4})/)+"""
)


def without_folders(text: str) -> str:
    """With each absolute path cut to its last part, since the rest names the user and the disk."""
    return _FOLDERS.sub(".../", text)


def abridged(text: str, most: int) -> str:
    """Cut in the middle: the last line of a program's error is the one that says why."""
    return text if len(text) <= most else f"{text[: most // 3]} ... {text[most // 3 + 5 - most :]}"
