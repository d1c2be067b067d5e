"""The block structure of a note's body, from a CommonMark parser."""

import re
from bisect import bisect_right
from itertools import accumulate
from typing import Any, NamedTuple

import pyromark

from recall.parsing.inline import unlink
from recall.parsing.markup import tag_name, visible
from recall.parsing.records import Heading

_PARSER = pyromark.Markdown(options=pyromark.Options.ENABLE_TABLES)
_CONTAINERS = ("List", "BlockQuote", "Table")
_BLOCKS = ("Paragraph", "Item", "CodeBlock", "HtmlBlock", "TableRow", "Heading", *_CONTAINERS)
_HASHES_OR_UNDERLINE = re.compile(r"(?m)\n(?: {0,3}[-=]+[ \t]*$|[^\n#`]*+#)")
_MOST_MENDS = 5  # stray fences, each of which costs another parse
_DEEPEST = 8
_LONGEST_HEADING = 200


class Structure(NamedTuple):
    """Lines count from 0 at the top of the body."""

    headings: list[Heading]
    block_starts: dict[int, int]  # line to nesting depth: the shallower, the better a place to cut
    code: list[range]


def read_structure(body: str, with_blocks: bool = True, *, mends: int = _MOST_MENDS) -> Structure:
    """Without blocks, parsing can stop after the last line that could be a heading or a fence.

    A fence that is never closed is taken for a stray mark, and not for code to the note's end.
    """
    if not with_blocks and "```" not in body and "~~~" not in body:
        last = max([0, *(match.end() for match in _HASHES_OR_UNDERLINE.finditer(body))])
        body = body[: body.find("\n", last) % (len(body) + 1)]
    lines = body.encode().split(b"\n")
    ends = list(accumulate(len(line) + 1 for line in lines))
    structure = Structure([], {}, [])
    depth = quotes = 0
    event: Any
    for event, span in _PARSER.events_with_range(body):
        if "End" in event:
            if (name := tag_name(event["End"])) in _CONTAINERS:
                depth -= 1
                quotes -= name == "BlockQuote"
        elif "Start" in event and (name := tag_name(event["Start"])) in _BLOCKS:
            line = bisect_right(
                ends,
                span["start"] + (name != "CodeBlock" and _starts_blank(lines, ends, span["start"])),
            )
            structure.block_starts.setdefault(line, min(depth, _DEEPEST))
            if name in _CONTAINERS:
                depth += 1
                quotes += name == "BlockQuote"
            elif name == "CodeBlock" and event["Start"][name] != "Indented":
                last = bisect_right(ends, span["end"] - 1)
                if mends and not depth and not _is_closed(lines[line], lines[last], line < last):
                    lines[line] = b""
                    return read_structure(b"\n".join(lines).decode(), with_blocks, mends=mends - 1)
                structure.code.append(range(line, last + 1))
            elif name == "Heading" and not quotes:
                length = bisect_right(ends, span["end"] - 1) - line + 1
                if text := _heading_text(lines[line].decode(), length, depth):
                    structure.headings.append(
                        Heading(line, int(event["Start"][name]["level"][1]), text)
                    )
    return structure


def _is_closed(first: bytes, last: bytes, has_two_lines: bool) -> bool:
    return has_two_lines and last.lstrip().startswith(first.lstrip()[:3])


def _starts_blank(lines: list[bytes], ends: list[int], offset: int) -> bool:
    """The parser starts an item that is indented with tabs at the line break before it."""
    line = bisect_right(ends, offset)
    return offset == ends[line] - 1 and line + 1 < len(lines)


def _heading_text(line: str, length: int, depth: int) -> str:
    if length == 1:
        line = line[line.find("#") :].lstrip("#").strip()
        line = line.rstrip("#") if line.rstrip("#").endswith(" ") else line
    elif depth or length > 2:
        return ""  # an empty bullet or a rule right under some text, not an underlined heading
    text = line[: _LONGEST_HEADING * 5]
    if not text.replace(" ", "").isalnum():
        text = re.sub(
            r"\*\*|`|\{#[\w-]+\}|</?[a-z]{1,10}(?: [^<>]*=[^<>]*)?>", "", visible(unlink(text))
        )
    return " ".join(text.split())[:_LONGEST_HEADING]
