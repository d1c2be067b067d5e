"""Path patterns, for sources and for --path."""

import re


def is_glob(pattern: str) -> bool:
    return any(mark in pattern for mark in "*?[")


def glob_regex(pattern: str) -> str:
    """A regex for the paths that match, and those below them. Only ** crosses folders."""
    wildcards = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}
    regex = ""
    for piece in re.split(r"(\*\*/|\*\*|\*|\?|\[!?[\w-]+\])", re.sub(r"\*{3,}", "**", pattern.rstrip("/"))):
        if piece in wildcards:
            regex += wildcards[piece]
        elif re.fullmatch(r"\[!?[\w-]+\]", piece) and _is_class(piece):
            regex += piece.replace("[!", "[^/")
        else:
            regex += re.escape(piece)
    return rf"(?s:{regex}(?:/.*)?)\Z"


def _is_class(piece: str) -> bool:
    return "--" not in piece and all(low <= high for low, high in re.findall(r"(?=(\w)-(\w))", piece))
