"""Path patterns: globs for sources and --path, and gitignore rules for `exclude`."""

import re
import unicodedata
from typing import NamedTuple

_CLASSES = {
    "alnum": "a-zA-Z0-9", "alpha": "a-zA-Z", "blank": " \\t", "digit": "0-9", "lower": "a-z", "upper": "A-Z",
    "space": "\\s", "xdigit": "0-9a-fA-F", "punct": "!-/:-@\\[-`{-~", "cntrl": "\\x00-\\x1f",
    "graph": "!-~", "print": " -~",
}  # fmt: skip
_PIECES = r"\\.|\*+|\?|\[[!^]?+\]?+(?:\[:\w+:\]|\\.|[^\]\\])*+\]|."
_MEMBERS = r"\[:(\w+):\]|\\?(.)(?:-\\?(.))?"


class Rule(NamedTuple):
    regex: str  # for a whole relative path, which ends in a slash if it is a folder's
    excludes: bool  # else it brings back
    is_anchored: bool


def read_rule(line: str) -> Rule | None:
    """None for a comment. Raises ValueError for what could match nothing."""
    pattern = unicodedata.normalize("NFC", line).rstrip(" ")
    if pattern.endswith("\\") and line.endswith(" "):  # an escaped space counts
        pattern += " "
    if pattern.startswith("#"):
        return None
    excludes = not pattern.startswith("!")
    pattern = pattern.removeprefix("!")
    only_folders = pattern.endswith("/")
    pattern = pattern.removesuffix("/")
    is_anchored = "/" in pattern
    steps = pattern.removeprefix("/").split("/")
    regex = "" if is_anchored else "(?:.*/)?"
    for position, step in enumerate(steps):
        is_last = position + 1 == len(steps)
        if is_anchored and re.fullmatch(r"\*{2,}", step):
            regex += (
                "[^/]+(?:/[^/]+)*" if is_last else "" if regex.endswith("/)*") else "(?:[^/]+/)*"
            )
        else:
            regex += _step(step) + ("" if is_last else "/")
    return Rule(f"(?s:{regex}(?<!/){'/' if only_folders else '/?'})\\Z", excludes, is_anchored)


def _step(step: str) -> str:
    between_stars = [""]
    for piece in re.findall(_PIECES, step, re.DOTALL):
        if piece.startswith("*"):
            between_stars.append("")
        else:
            between_stars[-1] += _character(piece)
    first, *rest = between_stars
    # Each middle stretch takes its first match for good, so that many stars cost no more than a
    # few.
    middle = "".join(f"(?>[^/]*?{stretch})" for stretch in rest[:-1])
    return f"{first}{middle}[^/]*{rest[-1]}" if rest else first


def _character(piece: str) -> str:
    if piece in ("[", "\\"):
        raise ValueError(piece)
    if piece == "?":
        return "[^/]"
    if not piece.startswith("["):
        return re.escape(piece[-1])
    is_negated = piece[1] in "!^"
    members = ""
    for name, low, high in re.findall(_MEMBERS, piece[1 + is_negated : -1]):
        if name and name not in _CLASSES:
            raise ValueError(name)
        members += (
            _CLASSES[name]
            if name
            else re.escape(low) + (f"-{re.escape(high)}" if high > low else "")
        )
    return f"(?!/)[{'^' * is_negated}{members}]"


def is_glob(pattern: str) -> bool:
    return any(mark in pattern for mark in "*?[")


def glob_regex(pattern: str) -> str:
    """A regex for the paths that match, and those below them. Only ** crosses folders."""
    wildcards = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}
    regex = ""
    for piece in re.split(
        r"(\*\*/|\*\*|\*|\?|\[!?[\w-]+\])", re.sub(r"\*{3,}", "**", pattern.rstrip("/"))
    ):
        if piece in wildcards:
            regex += wildcards[piece]
        elif re.fullmatch(r"\[!?[\w-]+\]", piece) and _is_class(piece):
            regex += piece.replace("[!", "[^/")
        else:
            regex += re.escape(piece)
    return rf"(?s:{regex}(?:/.*)?)\Z"


def _is_class(piece: str) -> bool:
    return "--" not in piece and all(
        low <= high for low, high in re.findall(r"(?=(\w)-(\w))", piece)
    )
