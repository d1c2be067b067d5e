"""Cuts a note's body into passages that follow its headings and blocks."""

import re
import zlib
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import accumulate, pairwise
from typing import NamedTuple

from recall.parsing.blocks import Structure
from recall.parsing.inline import is_only_headings
from recall.parsing.records import Heading
from recall.results import Span

BUDGET = 1000  # in UTF-8 bytes, which counts a CJK character three times, much as a tokenizer does
_SHORTEST = 0.6  # of the budget, for a passage that is not the last of its section
_FINER_CUTS = (r"\n", r"[.!?]\s+|[。！？]", r"\s+|[、，；]")


class Section(NamedTuple):
    """The lines from one heading to the next."""

    path: tuple[Heading, ...]
    start: int
    end: int


class Chunk(NamedTuple):
    text: str
    line: int  # from 0 at the top of the body
    path: tuple[Heading, ...]


def sections(lines: list[str], headings: list[Heading]) -> Iterator[Section]:
    """A heading with nothing before its first subheading goes with that subheading."""
    path: tuple[Heading, ...] = ()
    start = 0
    for heading in headings:
        is_bare = (
            path
            and heading.level > path[-1].level
            and not "".join(lines[path[-1].line + 1 : heading.line]).strip()
        )
        if not is_bare:
            yield Section(path, start, heading.line)
            start = heading.line
        path = (*(above for above in path if above.level < heading.level), heading)
    yield Section(path, start, len(lines))


def _entries(section: Section, lines: list[str], breaks: list[int]) -> Iterator[Section]:
    """A heading goes with the first entry below it."""
    start = section.start
    for line in breaks[bisect_right(breaks, start) : bisect_left(breaks, section.end)]:
        if start > section.start or not is_only_headings("\n".join(lines[start:line])):
            yield section._replace(start=start, end=line)
            start = line
    yield section._replace(start=start)


def chunk(lines: list[str], structure: Structure, breaks: list[int]) -> Iterator[Chunk]:
    """No passage reaches across a heading or one of the lines in `breaks`."""
    text = "\n".join(lines)
    offsets = [0, *accumulate(len(line) + 1 for line in lines)]
    cuts = sorted((offsets[line], depth) for line, depth in structure.block_starts.items())
    whole_sections = sections(lines, structure.headings)
    for section in (entry for whole in whole_sections for entry in _entries(whole, lines, breaks)):
        start, end = offsets[section.start], min(offsets[section.end], len(text))
        for first, last in _pack(text, list(_pieces(text, start, end, cuts))):
            passage = text[first:last].rstrip()
            blank = passage[: len(passage) - len(passage.lstrip())].rfind("\n") + 1
            if passage:
                yield Chunk(passage[blank:], bisect_right(offsets, first + blank) - 1, section.path)


def cut_text(text: str) -> Iterator[Span]:
    """Spans within the budget, for text that has no blocks."""
    return _pack(text, list(_pieces(text, 0, len(text), [])))


def _size(text: str, start: int, end: int) -> int:
    return end - start if end - start > BUDGET else len(text[start:end].encode())


def _pieces(text: str, start: int, end: int, cuts: list[tuple[int, int]]) -> Iterator[Span]:
    """Whole blocks where they fit; else the blocks inside them; else lines, sentences or words."""
    if _size(text, start, end) <= BUDGET:
        yield start, end
        return
    inside = cuts[bisect_left(cuts, (start + 1, 0)) : bisect_left(cuts, (end, 0))]
    if not inside:
        yield from _fine_pieces(text, start, end, _FINER_CUTS)
        return
    shallowest = min(depth for _, depth in inside)
    for first, last in pairwise(
        [start, *(offset for offset, depth in inside if depth == shallowest), end]
    ):
        yield from _pieces(text, first, last, cuts)


def _fine_pieces(text: str, start: int, end: int, patterns: tuple[str, ...]) -> Iterator[Span]:
    if _size(text, start, end) <= BUDGET:
        yield start, end
    elif not patterns:
        yield from pairwise([*range(start, end, BUDGET // 4), end])
    else:
        places = (match.end() for match in re.compile(patterns[0]).finditer(text, start, end))
        for first, last in pairwise([start, *places, end]):
            yield from _fine_pieces(text, first, last, patterns[1:])


def _pack(text: str, pieces: list[Span]) -> Iterator[Span]:
    """Join neighbouring pieces up to the budget.

    Among the places where a passage could end, the text that follows decides. After an edit the
    cuts therefore soon fall where they fell before, and the rest of a long section keeps its
    vectors.
    """
    if len(pieces) == 1:
        yield pieces[0]
        return
    totals = [0, *accumulate(_size(text, *piece) for piece in pieces)]
    first = 0
    while first < len(pieces):
        furthest = max(bisect_right(totals, totals[first] + BUDGET) - 1, first + 1)
        if furthest < len(pieces) and totals[furthest] - totals[first] < BUDGET // 10:
            furthest += 1  # a heading or a lead-in stays with the block that it introduces
        if (
            totals[-1] - totals[first] <= BUDGET * 1.2
            and totals[-1] - totals[furthest] < BUDGET // 5
        ):
            furthest = len(pieces)  # a short tail would be too little to stand alone
        last = furthest
        if furthest < len(pieces):
            nearest = min(bisect_left(totals, totals[first] + BUDGET * _SHORTEST), furthest)
            last = min(
                range(nearest, furthest + 1),
                key=lambda n: zlib.crc32(text[slice(*pieces[n])][:80].encode()),
            )
        yield pieces[first][0], pieces[last - 1][1]
        first = last
