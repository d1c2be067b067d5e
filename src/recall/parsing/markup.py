"""The links and the visible text of some markdown, from the parser's events."""

import re
from collections.abc import Iterator
from html import unescape
from typing import Any, NamedTuple

import pyromark

from recall.parsing.inline import without_tags
from recall.text.languages import HAN, KANA

_PARSER = pyromark.Markdown(options=pyromark.Options.ENABLE_STRIKETHROUGH)
_MARK_WIDTHS = {"Emphasis": 1, "Strong": 2, "Strikethrough": 2}
# Most text has no markup that changes a word, and is spared the parser.
_ANY_MARKUP = re.compile(
    r"[<\\^&*~=](?:(?<=[\\^])|(?<=<)(?!https?://)|(?<=&)[#\w]+;|(?<=[^\W_][*~=])[*~=]?[^\W_])"
)
_RUBY = r"<(r[tp])>[^<]{0,100}</\1>|</?(?:ruby|rb)>"  # a reading, set above its word
_WRAPPED = f"(?<=[{HAN}{KANA}])\n(?=[{HAN}{KANA}])"  # such text may break inside a word

# Obsidian's own marks, which the parser does not know.
_HIGHLIGHT = r"==(?=[^\W\d_])([^\W_]{1,40}(?: [^\W_]{1,40}){0,8})=="
_BLOCK_ID = r"(?<= )\^[A-Za-z0-9-]{4,}$"


class _Edit(NamedTuple):
    start: int  # in bytes
    end: int
    text: str = ""


def tag_name(tag: Any) -> str:
    """Name the tag of a Start or End event."""
    return tag if isinstance(tag, str) else str(next(iter(tag)))


def link_addresses(text: str) -> Iterator[str]:
    """Yield where each markdown link leads, whether it is written inline or by reference."""
    if "](" not in text and "]:" not in text:
        return
    event: Any
    for event in _PARSER.events(_dedented(text)):
        if "Start" in event and (name := tag_name(event["Start"])) in ("Link", "Image"):
            link = event["Start"][name]
            if link["link_type"] != "Email":
                yield link["dest_url"]


def visible(text: str, starts_in_code: bool = False) -> str:
    """Take out tags, escapes, entities and the marks of emphasis. Code and addresses stay."""
    if not text.isascii():
        text = re.sub(_WRAPPED, "", re.sub(_RUBY, "", text))
    if not _ANY_MARKUP.search(text):
        return text
    markdown = _dedented(f"```\n{text}" if starts_in_code else text)
    source = markdown.encode()
    pieces = []
    done = 0
    for edit in sorted(_edits(markdown, source)):
        # The parser leaves an escape's backslash between two events.
        pieces.append(source[done : edit.start].decode().removesuffix("\\"))
        pieces.append(edit.text)
        done = edit.end
    return "".join(pieces) + source[done:].decode()


def _dedented(text: str) -> str:
    """Remove indentation, or a nested bullet without its parent would be read as code."""
    return "\n".join(line.lstrip(" \t") for line in text.split("\n"))


def _edits(markdown: str, source: bytes) -> Iterator[_Edit]:
    code_end = 0
    event: Any
    for event, span in _PARSER.events_with_range(markdown):
        start, end = span["start"], span["end"]
        opened = tag_name(event["Start"]) if "Start" in event else None
        if opened == "CodeBlock":
            code_end = end
        elif opened == "HtmlBlock" or "InlineHtml" in event:
            yield _Edit(start, end, unescape(without_tags(source[start:end].decode())))
        elif opened in _MARK_WIDTHS:
            width = _MARK_WIDTHS[opened]
            if _is_emphasis(source[start:end], width):
                yield _Edit(start, start + width)
                yield _Edit(end - width, end)
        elif "Text" in event and start >= code_end:
            words = re.sub(_HIGHLIGHT, r"\1", re.sub(_BLOCK_ID, "", event["Text"]))
            yield _Edit(start, end, without_tags(words))


def _is_emphasis(marked: bytes, width: int) -> bool:
    """Tell emphasis from a name such as __init__, and from a product such as 2*3*4."""
    return marked[:width] in (b"*", b"**", b"~~") and not marked[width:-width].isdigit()
