"""A config's paths may use variables, and a stranger's may name a secret one.

Messages show them as written.
"""

import os

_WRITTEN: dict[str, str] = {}


def remember_expansion(expanded: str, written: str) -> None:
    _WRITTEN[expanded] = written


def as_written(message: str) -> str:
    for expanded in sorted(_WRITTEN, key=len, reverse=True):
        message = message.replace(expanded, _WRITTEN[expanded])
    return message


def reportable(path: str) -> str:
    """A missing source's path for a program to read, unless a variable in it holds something other
    than a path.
    """
    names = _WRITTEN.get(path, "").replace("{", "").replace("}", "/").split("$")[1:]
    holds_paths = all(os.path.isabs(os.environ.get(name.partition("/")[0], "")) for name in names)
    return path if holds_paths else as_written(path)
