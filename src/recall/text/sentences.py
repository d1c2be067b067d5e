"""Cuts text into what a reader takes in one piece: a sentence, a bullet, a heading, a row."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

WRAPPED_FROM = 64  # a line of a note that is shorter than this was ended on purpose
_READ_AS_ONE = 80  # bytes, which hold about as much in Chinese as in English
_BLOCK_MARK = r"[-*+] |\d{1,3}[.)] |#{1,6} |[|>]|```|\*\*[^*\n]{1,40}(?::\*\*|\*\*:)"
_SENTENCE_END = (
    r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<![\s(][A-Z\d])[.!?][\"”’)*]{0,2}\s+(?=[^a-z\s])"
    r"|(?<=[a-z]{4})[.!?]\s+"  # people also type in lower case; a short word may be an abbreviation
    r"|[。！？][」』”]?"
)


class Sentence(NamedTuple):
    start: int
    end: int
    indent: int | None  # of the block that it opens; None inside one


@lru_cache(maxsize=128)  # the wordings of one question mostly find the same passages
def sentences(text: str, longest: int) -> list[Sentence]:
    """Cut a text into sentences. One that is longer than `longest` comes in pieces."""
    found = []
    for start, end, indent in _blocks(text):
        for first, last in _cut(text, start, end, longest):
            found.append(Sentence(first, last, indent if first == start else None))
    return found


def _blocks(text: str) -> Iterator[tuple[int, int, int]]:
    """Lines, with those joined that were only wrapped."""
    has_mark = re.compile(_BLOCK_MARK).match
    block = None
    may_go_on = False
    for line in re.finditer(r"(?m)^([ \t]*+)(\S(?:.*\S)?)", text):
        start, end = line.span(2)
        if (
            block
            and may_go_on
            and text.count("\n", block[1], start) == 1
            and not has_mark(text, start)
        ):
            block = (block[0], end, block[2])
        else:
            if block:
                yield block
            block = (start, end, len(line[1].expandtabs(2)))
        may_go_on = end - line.start() >= WRAPPED_FROM - 10 and text[start] not in "#|"
    if block:
        yield block


def _cut(text: str, start: int, end: int, longest: int) -> Iterator[tuple[int, int]]:
    stops = []
    if len(text[start:end].encode(errors="replace")) > _READ_AS_ONE:
        stops = [stop.end() for stop in re.compile(_SENTENCE_END).finditer(text, start + 8, end)]
    for stop in (*stops, end):
        while stop - start > longest:
            cut = _last_pause(text, start + longest // 4, start + longest // 2)
            yield start, start + len(text[start:cut].rstrip())
            start = stop - len(text[cut:stop].lstrip())
        if start < stop:
            yield start, start + len(text[start:stop].rstrip())
        start = stop


def _last_pause(text: str, earliest: int, latest: int) -> int:
    for marks in (("; ", ", ", "，", "、", "；"), ("\n", " ")):
        place = max(text.rfind(mark, earliest, latest) for mark in marks)
        if place > 0:
            return place + 1
    return latest


def shortened(text: str, longest: int) -> str:
    """Put a text on one line, and cut it between words if it is too long."""
    line = " ".join(text.split())
    return line if len(line) <= longest else line[:longest].rsplit(" ", 1)[0] + "…"
