"""Puts a note's words into markdown so that they stay words: no HTML or image loads, and no line passes for ours."""

import re

from recall.plumbing.printable import printable


def inert(text: str) -> str:
    """One line. A code span is left alone unless other backticks could unpair it."""
    text = printable(text, keep="\t")
    if "<" not in text and "![" not in text:
        return text
    has_plain_spans = "``" not in text and "\\`" not in text and "|" not in text and text.count("`") % 2 == 0
    pieces = text.split("`") if has_plain_spans else [text]
    pieces[::2] = [re.sub(r"(\\*)(<(?=[A-Za-z/!?])|(?<=!)\[)", r"\1\1\\\2", piece) for piece in pieces[::2]]
    return "`".join(pieces)


def block_quote(text: str) -> str:
    lines = re.sub(r"\n\s*\n", "\n\n", text).split("\n")
    # A span that one line leaves open could close in the next.
    is_paired = all(line.count("`") % 2 == 0 or line.lstrip().startswith("```") for line in lines)
    if not is_paired and "<" in text:
        lines = [line.replace("`", "\\`") for line in lines]
    return "\n".join(f"> {inert(line)}".rstrip() for line in lines)


def code_span(text: str) -> str:
    text = printable(text)
    if "`" not in text:
        return f"`{text}`"
    fence = "`" * (max(map(len, re.findall("`+", text))) + 1)
    return f"{fence} {text} {fence}"
