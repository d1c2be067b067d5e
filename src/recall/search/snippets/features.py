"""How likely each sentence is to hold the answer: the log of its odds is a weighted sum of what it offers."""

import math
import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping
from functools import reduce
from operator import or_
from typing import NamedTuple

from recall import limits
from recall.notes.excerpts import Match
from recall.parsing.inline import TOOL_CALL
from recall.search.query import Query
from recall.search.snippets.segments import Part, Stretch, Weights, own_heading, rarity_weights
from recall.search.weights import Appeal
from recall.text import cues
from recall.text.sentences import Sentence, sentences

_NO_PROSE = r"!?\[\[[^\[\]\n]*\]\]|!?\[[^\[\]\n]*\]\([^()\n]*\)|https?://\S+|<[^<>\n]*>|[-|=_ ]{4,}"
_HEADING = r"(?:- )?#{1,6} "
_BULLET = r"[-*+] |\d+[.)] "
ALL_WORDS = 0.99  # as a share of the question
_NEARBY = 3  # sentences
_FULL_SENTENCE = 200  # bytes
_NOTHING = Appeal._make([0.0] * len(Appeal._fields))


class Wanted(NamedTuple):
    """What a question wants of one note."""

    query: Query
    bits: Mapping[str, int]
    term_weights: list[float]  # without their rarity
    everywhere: Weights
    telling: Weights
    unmatched: float  # the share of the question that even the note's best passage lacks
    newest: int  # the moment of the note's newest passage


class Read(NamedTuple):
    sentence: Sentence
    part: Part
    is_heading: bool
    features: Appeal


Perused = tuple[Stretch, list[Match], list[Read]]


def peruse(matched: list[tuple[Stretch, list[Match]]], wanted: Wanted) -> list[Perused]:
    """Each stretch that has sentences, with what they offer."""
    pieces = [sentences(stretch.text, limits.SNIPPET_CHARS) for stretch, _ in matched]
    terms = [_terms_by_sentence(own, matches, wanted) for own, (_, matches) in zip(pieces, matched, strict=True)]
    rare = rarity_weights(wanted.term_weights, [held for of_stretch in terms for held in of_stretch])
    return [
        (stretch, matches, list(_read(stretch, own, held, rare, wanted)))
        for (stretch, matches), own, held in zip(matched, pieces, terms, strict=True)
        if own
    ]


def _read(stretch: Stretch, pieces: list[Sentence], terms: list[int], rare: Weights, wanted: Wanted) -> Iterator[Read]:
    text, question = stretch.text, wanted.query.text
    part_starts = [start for start, _ in stretch.parts]
    parts = [stretch.parts[bisect_right(part_starts, piece.start) - 1][1] for piece in pieces]
    of_parts = {part.stored.id: _passage_features(part, wanted) for _, part in stretch.parts}
    asks_why, form = cues.asks_why(question), cues.expected_form(question)
    asks_outcome, asks_whether = cues.asks_outcome(question), cues.asks_whether(question)
    top = 0  # of the section
    for number, (piece, part) in enumerate(zip(pieces, parts, strict=True)):
        written = text[piece.start : piece.end].lower()
        is_heading = piece.indent is not None and re.match(_HEADING, written) is not None
        words = "" if is_heading else re.sub(_NO_PROSE, "", written)
        top = number + 1 if is_heading else top
        before = terms[max(number - _NEARBY, top) : number]
        around = _together([*before, *terms[number : number + _NEARBY + 1]]) | _of_parents(pieces, terms, number)
        of_passage = of_parts[part.stored.id]
        is_verdict = bool(re.search(cues.VERDICT, words))
        features = of_passage._replace(
            words=wanted.everywhere.of(terms[number]),
            telling_words=wanted.telling.of(terms[number]),
            rare_words=rare.of(terms[number]),
            all_words=len(wanted.term_weights) > 1 and wanted.everywhere.of(terms[number]) > ALL_WORDS,
            words_before=rare.of(_together(before) & ~terms[number]),
            words_around=wanted.telling.of(around | part.in_head),
            length=math.log(min(len(words.encode()) + 2, _FULL_SENTENCE) / _FULL_SENTENCE),
            verdict=is_verdict,
            asked_verdict=asks_outcome * (is_verdict + of_passage.verdict_section),
            reason=asks_why and bool(re.search(cues.REASON, words)),
            denial=(asks_why or asks_whether) and bool(re.search(cues.DENIAL, words)),
            form=bool(form and re.search(form, words)),
            opens_section=0.6 ** (number - top) if 0 < top <= number else 0,
            asks=words.endswith(("?", "？")),
            leads_in=words.endswith((":", "：")),
            bullet=re.match(_BULLET, written) is not None,
            tool_call=written.startswith(TOOL_CALL),
            table_row=written.startswith("|"),
        )
        yield Read(piece, part, is_heading, features)


def _terms_by_sentence(pieces: list[Sentence], matches: list[Match], wanted: Wanted) -> list[int]:
    starts = [piece.start for piece in pieces]
    terms = [0] * len(pieces)
    for match in matches if pieces else ():
        terms[bisect_right(starts, match.start) - 1] |= wanted.bits.get(match.term, 0)
    return terms


def _together(terms: list[int]) -> int:
    return reduce(or_, terms, 0)


def _of_parents(pieces: list[Sentence], terms: list[int], position: int) -> int:
    """The terms of the bullets that this one is nested in."""
    found, indent = 0, pieces[position].indent
    while indent and position:
        position -= 1
        above = pieces[position].indent
        if above is not None and above < indent:
            found, indent = found | terms[position], above
    return found


def _passage_features(part: Part, wanted: Wanted) -> Appeal:
    passage, question = part.stored.passage, wanted.query.text
    heading, path = own_heading(passage), passage.section.lower()
    return _NOTHING._replace(
        heading_words=wanted.telling.of(part.in_head),
        passage_words=wanted.everywhere.of(part.in_head | part.in_body),
        similarity=part.similarity,
        similarity_alone=part.similarity * wanted.unmatched**4,
        verdict_section=bool(heading and re.search(cues.VERDICT_HEADING, heading)),
        asked_section=bool(path and (asked := cues.asked_heading(question)) and re.search(asked, path)),
        boilerplate_section=bool(heading and re.search(cues.BOILERPLATE_HEADING, heading)),
        named_section=cues.names_heading(question, heading),
        properties=passage.is_properties,
        period=wanted.query.period_fit(part.stored.moment),
        newest_entry=passage.date_source == "heading" and part.stored.moment == wanted.newest,
    )
