"""Cuts a snippet out of a passage, marks its matches, and cites it."""

import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from recall import limits
from recall.notes.supersession import Supersession
from recall.parsing.inline import is_only_headings, opening_headings
from recall.parsing.records import Passage
from recall.results import Span
from recall.store import notes
from recall.store.index import Index
from recall.text.analyzer import cached_terms, is_unspaced, token_spans
from recall.text.sentences import WRAPPED_FROM
from recall.text.variants import unified

_LENGTH = 420
_LEAD = 140  # how much may come before the first match


class Snippet(NamedTuple):
    text: str
    first_line: int  # from 0 at the top of the passage
    last_line: int
    highlights: list[Span]
    column: int = 1


class Match(NamedTuple):
    start: int
    end: int
    term: str
    weight: float


def term_matches(text: str, language: str, weights: Mapping[str, float]) -> list[Match]:
    """Where `text` holds the terms."""
    found: list[Match] = []
    openings = {term[:1] for term in weights}
    for start, end, token in token_spans(text) if weights else ():
        if is_unspaced(token) and len(token) == end - start:
            token = unified(token)
            for at in range(len(token)):
                terms = (term for term in (token[at : at + 2], token[at]) if term in weights)
                if term := next(terms, None):
                    found.append(Match(start + at, start + at + len(term), term, weights[term]))
        elif token[0] in openings or not (token.isascii() and token.isalpha() and token.islower()):
            terms_held = cached_terms(token, language)
            found += [
                Match(start, end, term, weights[term]) for term in terms_held if term in weights
            ]
    return found


def cut_snippet(text: str, matches: list[Match], keep_blank_tail: bool = False) -> Snippet:
    """An exact stretch of `text` that starts shortly before the best cluster of matches."""
    # A heading is cited anyway, so the snippet starts below it unless all that matches is there.
    body = 0 if is_only_headings(text) else opening_headings(text)
    anchors = [number for number, match in enumerate(matches) if match.start >= body] or range(
        len(matches)
    )
    anchor = max(anchors, key=lambda first: _worth(matches, first), default=None)
    start = body if anchor is None else _start_before(text, matches[anchor].start)
    start += len(text[start:]) - len(text[start:].lstrip())
    end = len(text) if len(text) - start <= limits.SNIPPET_CHARS else _end_after(text, start)
    return snippet_between(text, start, end, matches, keep_blank_tail=keep_blank_tail)


def snippet_between(
    text: str, start: int, end: int, matches: list[Match], *, keep_blank_tail: bool = False
) -> Snippet:
    shown = text[start:end].rstrip()
    first_line = text.count("\n", 0, start) if shown else 0
    blank_tail = re.match(r"\s*", text[start + len(shown) :]) if keep_blank_tail else None
    below = (
        blank_tail[0].count("\n") - bool(text[start + len(shown) :].strip()) if blank_tail else 0
    )
    column = len(text[text.rfind("\n", 0, start) + 1 : start].encode()) + 1
    highlights: list[Span] = []
    for match in matches:
        if start <= match.start < start + len(shown):
            span = (match.start - start, min(match.end - start, len(shown)))
            overlaps = highlights and span[0] <= highlights[-1][1]
            highlights.append(
                (highlights[-1][0], max(span[1], highlights.pop()[1])) if overlaps else span
            )
    return Snippet(
        shown, first_line, first_line + shown.count("\n") + max(below, 0), highlights, column
    )


def without_blank_lines(snippet: Snippet) -> Snippet:
    """Properties are spaced out to stand on the lines of their keys, which a reader need
    not see.
    """

    def up_to(place: int | None) -> str:
        return re.sub("\n+", "\n", snippet.text[:place])

    spans = [(len(up_to(start)), len(up_to(end))) for start, end in snippet.highlights]
    return snippet._replace(text=up_to(None), highlights=spans)


def _worth(matches: list[Match], first: int) -> float:
    """Distinct terms count once; those that stand side by side, as a phrase does, count for
    more.
    """
    weights: dict[str, float] = {}
    previous = matches[first]
    for match in matches[first : first + 40]:
        if match.end > matches[first].start + _LENGTH - _LEAD:
            break
        is_adjacent = match.term != previous.term and match.start - previous.end <= 4
        weights[match.term] = max(
            weights.get(match.term, 0), match.weight * (1.5 if is_adjacent else 1)
        )
        previous = match
    return sum(weights.values())


def _start_before(text: str, place: int) -> int:
    line = text.rfind("\n", 0, place) + 1
    if place - line > _LEAD:
        lead = text[place - _LEAD : place]
        boundary = re.search(r"[.!?]\s+|[。！？]", lead) or re.search(r"\s+", lead)
        return place - _LEAD + (boundary.end() if boundary else _LEAD // 2)
    # The line above often says what this one is about.
    above = text.rfind("\n", 0, max(line - 2, 0)) + 1
    is_context = (
        line > 1
        and place - above <= _LEAD
        and not text[above:line].lstrip().startswith(("#", "- #"))
    )
    start = above if is_context else line
    # Prose that was wrapped by hand: the sentence opens on an earlier line.
    if (
        text[start : start + 1].islower()
        and start - text.rfind("\n", 0, max(start - 1, 0)) > WRAPPED_FROM
    ):
        openings = re.compile(r"\A|[.!?]\s+|\n\n").finditer(
            text, max(place - _LEAD * 3 // 2, 0), start
        )
        return max((opening.end() for opening in openings), default=start)
    return start


def _end_after(text: str, start: int) -> int:
    earliest, latest = start + _LENGTH - 100, start + limits.SNIPPET_CHARS
    for boundary in (r"\n", r"(?<=[.!?])\s|(?<=[。！？])", r"\s"):
        if found := re.compile(boundary).search(text, earliest, latest):
            return found.start()
    return start + _LENGTH


def snippet_of(passage: Passage, matches: list[Match]) -> Snippet:
    snippet = cut_snippet(passage.text, matches, keep_blank_tail=passage.is_properties)
    return without_blank_lines(snippet) if passage.is_properties else snippet


def note_fields(
    index: Index, supersession: Supersession, note_id: int, replaces: Iterable[int]
) -> dict[str, Any]:
    """What is said of a note wherever it is cited or shown."""
    note = notes.notes(index, [note_id])[note_id]
    successor = supersession.successor(note_id)
    replaced = list(replaces)
    return note._asdict() | {
        "status": supersession.status(note_id, note.status),
        "replaces": notes.paths_in_order(index, replaced[: limits.REPLACES_LISTED]),
        "replaces_more": max(len(replaced) - limits.REPLACES_LISTED, 0),
        "amended_by": notes.paths_in_order(index, supersession.amendments(note_id)),
        "superseded_by": notes.paths_in_order(index, [successor])[0] if successor else None,
    }
