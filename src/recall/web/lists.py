"""Outliners indent with tabs, skip levels and nest bullets under headings. CommonMark would read those as code."""

import re
from typing import NamedTuple

_BULLET = r"(?:[-*+]|\d{1,9}[.)])(?: |$)"
_FENCE = rf"(?:{_BULLET})?(```|~~~)"


class _Item(NamedTuple):
    indent: int  # as written
    content: int  # where its text starts, as written
    new_content: int


def with_regular_lists(lines: list[str]) -> list[str]:
    """Each item starts where its parent's text does. No line is added or dropped."""
    if not any(re.match(rf" *\t[ \t]*{_BULLET}", line) for line in lines):
        return lines
    regular = []
    items: list[_Item] = []
    fence = None
    for line in lines:
        text = line.lstrip(" \t")
        margin = line[: len(line) - len(text)]
        indent = len(margin.expandtabs(4))
        while text and not fence and items and indent <= items[-1].indent:
            items.pop()
        start = items[-1].new_content if items else 0
        bullet = None if fence else re.match(_BULLET, text)
        if bullet and (items or "\t" in margin or indent < 4):
            width = len(bullet[0].rstrip()) + 1
            items.append(_Item(indent, indent + width, start + width))
            line = " " * start + text
        elif items:
            extra = max(indent - items[-1].content, 0)
            line = " " * (start + (extra if fence or extra > 4 else 0)) + text
        regular.append(line)
        marker = re.match(_FENCE, text)
        if marker and fence in (None, marker[1]) and text.count(marker[1]) == 1:
            fence = None if fence else marker[1]
    return regular
