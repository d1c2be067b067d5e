"""A message's text as markdown that cannot change the structure of its note.

`own_line` is the pattern of the lines that only recall may write.
"""

import re
from collections.abc import Iterator
from itertools import groupby

from recall.system.escaping import escape_markdown

_FENCE = r"\s*(?:[-*+] +|\d+[.)] +)?(`{3,}(?=[^`]*$)|~{3,})"
_HEADING = r"^(\s*+)#{1,6}[ \t]++(.*\S).*"
_RULE = r"^ {0,3}(?=(?:[-=_]++|[-=_ ]{5,}+)\s*+$)"  # it could underline a heading
_ANY_STRUCTURE = r"(?m)^[^\S\n]*+(?:[#=_~`]|--|\*\*|- [⚙↩]|\d\d:)|[<#]|!\[|```"
# What markdown would hide or change. A star that opens a bullet is harmless.
_ALTERED = r"\*(?<![^\S\n]\*(?= ))(?<!^\*(?= ))|\\|(?<!\w)_\S|~~|<[A-Za-z/!?]|!\[|&#?\w{1,30};"


def with_markup_escaped(text: str, own_line: str) -> str:
    """Keep an agent's markdown, but turn its headings into bold lines and its HTML into text."""
    if not re.search(_ANY_STRUCTURE, text):
        return text
    lines = []
    for line, is_code in _lines(text):
        if is_code:
            lines.append(_indented(line, own_line))
            continue
        line = escape_markdown(re.sub(_HEADING, r"\1**\2**", line))
        line = re.sub(_RULE, r"\\", line)
        lines.append(f"\\{line}" if re.match(own_line, line) else line)
    return "\n".join(lines)


def as_typed(text: str, own_line: str) -> str:
    """Keep the person's text as it is, with a fence around paragraphs that markdown would alter."""
    kept = []
    for needs_fence, paragraphs in groupby(_paragraphs(text, own_line), lambda each: each[0]):
        lines = [_indented(line, own_line) for _, paragraph in paragraphs for line in paragraph]
        run = "\n".join(lines)
        if needs_fence:
            fence = "`" * max([3, *(len(ticks) + 1 for ticks in re.findall("`+", run))])
            words = run.rstrip()
            run = f"{fence}\n{words}\n{fence}{run[len(words) :]}"
        kept.append(run)
    return "\n".join(kept)


def _paragraphs(text: str, own_line: str) -> Iterator[tuple[bool, list[str]]]:
    """Yield whether each paragraph needs a fence, and its lines with the blank ones below it."""
    for is_code, marked in groupby(_lines(text), lambda each: each[1]):
        lines = [line for line, _ in marked]
        if is_code:
            yield False, lines
            continue
        paragraph: list[str] = []
        for line, following in zip(lines, [*lines[1:], None], strict=True):
            paragraph.append(line)
            if following is None or (following.strip() and not line.strip()):
                yield any(_would_be_altered(each, own_line) for each in paragraph), paragraph
                paragraph = []


def _would_be_altered(line: str, own_line: str) -> bool:
    if not line:
        return False
    is_structure = any(re.match(pattern, line) for pattern in (_HEADING, _RULE, own_line))
    outside_code = re.sub(r"`[^`]+`", "", line)
    is_escaped = escape_markdown(line) != line
    return is_structure or is_escaped or re.search(_ALTERED, outside_code) is not None


def _lines(text: str) -> Iterator[tuple[str, bool]]:
    """Yield each line, and whether it belongs to fenced code. A fence left open is closed."""
    fence = None
    for line in text.split("\n"):
        marker = re.match(_FENCE, line)
        yield line, bool(fence or marker)
        if marker and not fence:
            fence = marker[1]
        elif marker and fence and marker[1].startswith(fence) and not line[marker.end() :].strip():
            fence = None
    if fence:
        yield fence, True


def _indented(line: str, own_line: str) -> str:
    return f" {line}" if re.match(own_line, line) else line
