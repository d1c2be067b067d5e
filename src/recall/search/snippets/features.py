"""Scores each sentence: the log of its odds of answering is a weighted sum of its features."""

import math
import re
from bisect import bisect_right
from collections.abc import Mapping
from functools import reduce
from operator import mul, or_
from typing import NamedTuple

from recall import limits
from recall.notes.excerpts import Match
from recall.parsing.inline import TOOL_CALL
from recall.search.query import Query
from recall.search.snippets.segments import PassageMatch, TermShares, own_heading, shares_by_rarity
from recall.search.snippets.windows import ALL_WORDS, ScoredSentence, Segment
from recall.search.weights import SentenceFeatures
from recall.text import cues
from recall.text.sentences import Sentence, sentences

_NO_PROSE = r"!?\[\[[^\[\]\n]*\]\]|!?\[[^\[\]\n]*\]\([^()\n]*\)|https?://\S+|<[^<>\n]*>|[-|=_ ]{4,}"
_HEADING = r"(?:- )?#{1,6} "
_BULLET = r"[-*+] |\d+[.)] "
_NEARBY = 3  # sentences
_FULL_SENTENCE = 200  # bytes
_NOTHING = SentenceFeatures._make([0.0] * len(SentenceFeatures._fields))


class NoteQuery(NamedTuple):
    """The question, weighted for one note."""

    query: Query
    bits: Mapping[str, int]
    term_weights: list[float]  # without their rarity
    by_idf: TermShares
    in_note: TermShares  # by their rarity within the note
    unmatched: float  # the share of the question that even the note's best passage lacks
    newest: int  # the moment of the note's newest passage


class SplitText:
    """A segment's text in sentences, each with its passage and the terms that it holds."""

    def __init__(
        self,
        run: list[PassageMatch],
        text: str,
        starts: list[int],
        matches: list[Match],
        bits: Mapping[str, int],
    ) -> None:
        self.text = text
        self.line = run[0].stored.passage.line
        self.matches = matches
        self.run = run
        self.sentences = sentences(text, limits.SNIPPET_CHARS)
        self.passages = [run[bisect_right(starts, each.start) - 1] for each in self.sentences]
        self.terms = [0] * len(self.sentences)
        sentence_starts = [each.start for each in self.sentences]
        if self.sentences:
            for match in matches:
                self.terms[bisect_right(sentence_starts, match.start) - 1] |= bits.get(
                    match.term, 0
                )


def scored_segments(texts: list[SplitText], note: NoteQuery) -> list[Segment]:
    """Give each sentence of a note its features."""
    rare = shares_by_rarity(note.term_weights, [terms for text in texts for terms in text.terms])
    return [
        Segment(text.text, text.line, text.matches, _with_features(text, rare, note))
        for text in texts
        if text.sentences
    ]


def with_probabilities(segments: list[Segment], weights: SentenceFeatures) -> list[Segment]:
    """Turn the features into probabilities that add up to 1 over the note."""
    odds = [
        [math.exp(sum(map(mul, sentence.features, weights))) for sentence in segment.sentences]
        for segment in segments
    ]
    total = sum(map(sum, odds))
    scored = []
    for segment, own_odds in zip(segments, odds, strict=True):
        pairs = zip(segment.sentences, own_odds, strict=True)
        own = [sentence._replace(probability=value / total) for sentence, value in pairs]
        scored.append(segment._replace(sentences=own))
    return scored


def _with_features(split: SplitText, rare: TermShares, note: NoteQuery) -> list[ScoredSentence]:
    question, terms = note.query.text, split.terms
    by_passage = {match.stored.id: _passage_features(match, note) for match in split.run}
    asks_why = cues.asks_why(question)
    asks_outcome = cues.asks_outcome(question)
    asks_whether = cues.asks_whether(question)
    form = cues.expected_form(question)
    scored = []
    top = 0  # the first sentence of the section
    for number, (sentence, match) in enumerate(zip(split.sentences, split.passages, strict=True)):
        written = split.text[sentence.start : sentence.end].lower()
        is_heading = sentence.indent is not None and re.match(_HEADING, written) is not None
        words = re.sub(_NO_PROSE, "", written)
        if is_heading:
            words = ""
            top = number + 1
        own = terms[number]
        before = _together(terms[max(number - _NEARBY, top) : number])
        after = _together(terms[number : number + _NEARBY + 1])
        around = before | after | _parent_terms(split.sentences, terms, number)
        of_passage = by_passage[match.stored.id]
        has_decision_word = bool(re.search(cues.DECISION_WORD, words))
        features = of_passage._replace(
            words=note.by_idf.of(own),
            note_rare_words=note.in_note.of(own),
            rare_words=rare.of(own),
            all_words=len(note.term_weights) > 1 and note.by_idf.of(own) > ALL_WORDS,
            words_before=rare.of(before & ~own),
            words_around=note.in_note.of(around | match.in_head),
            length=math.log(min(len(words.encode()) + 2, _FULL_SENTENCE) / _FULL_SENTENCE),
            decision_word=has_decision_word,
            asked_verdict=asks_outcome * (has_decision_word + of_passage.verdict_section),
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
        scored.append(ScoredSentence(*sentence, is_heading, match.stored, features))
    return scored


def _together(terms: list[int]) -> int:
    return reduce(or_, terms, 0)


def _parent_terms(pieces: list[Sentence], terms: list[int], position: int) -> int:
    """The terms of the bullets that this one is nested in."""
    found, indent = 0, pieces[position].indent
    while indent and position:
        position -= 1
        above = pieces[position].indent
        if above is not None and above < indent:
            found, indent = found | terms[position], above
    return found


def _passage_features(match: PassageMatch, note: NoteQuery) -> SentenceFeatures:
    passage, question = match.stored.passage, note.query.text
    heading = own_heading(passage)
    asked = cues.asked_heading(question) if passage.section else None
    return _NOTHING._replace(
        heading_words=note.in_note.of(match.in_head),
        passage_words=note.by_idf.of(match.terms),
        similarity=match.similarity,
        similarity_alone=match.similarity * note.unmatched**4,
        verdict_section=bool(heading and re.search(cues.DECISION_HEADING, heading)),
        asked_section=bool(asked and re.search(asked, passage.section.lower())),
        boilerplate_section=bool(heading and re.search(cues.BOILERPLATE_HEADING, heading)),
        named_section=cues.names_heading(question, heading),
        properties=passage.is_properties,
        period=note.query.period_fit(match.stored.moment),
        newest_entry=passage.date_source == "heading" and match.stored.moment == note.newest,
    )
