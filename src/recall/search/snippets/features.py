"""Scores each sentence: the log of its odds of answering is a weighted sum of its features."""

import math
import re
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from functools import reduce
from operator import or_
from typing import NamedTuple

from recall import limits
from recall.notes.excerpts import Match
from recall.parsing.inline import TOOL_CALL, has_no_words
from recall.parsing.records import PROMPT, WORK, YOU
from recall.search.linear import LinearModel, softmax
from recall.search.query import Query
from recall.search.snippets.segments import PassageMatch, TermShares, own_heading, shares_by_rarity
from recall.search.snippets.windows import ScoredSentence, Segment
from recall.text.lang import ANY
from recall.text.sentences import Sentence, sentences

_NO_PROSE = r"!?\[\[[^\[\]\n]*\]\]|!?\[[^\[\]\n]*\]\([^()\n]*\)|https?://\S+|<[^<>\n]*>|[-|=_ ]{4,}"
_HEADING = r"(?:- )?#{1,6} "
_SPEAKER = r"(?:\d\d:\d\d )?\*\*([^*:]+):\*\*"
_NEARBY = 3  # sentences
_FULL_SENTENCE = 200  # bytes


class NoteQuery(NamedTuple):
    """The question, weighted for one note."""

    query: Query
    bits: Mapping[str, int]
    term_weights: list[float]  # without their rarity
    by_idf: TermShares
    in_note: TermShares  # by their rarity within the note
    unmatched: float  # the share of the question that even the note's best passage lacks
    has_asked_reasons: bool  # "why" is asked, and the note has a heading such as Why or Rationale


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


class Place(NamedTuple):
    """A sentence, with what stands around it. Sets of terms have a bit for each."""

    note: NoteQuery
    passage: PassageMatch
    rare: TermShares  # by the terms' rarity among the sentences that are read
    text: str = ""
    words: str = ""  # without links and markup
    terms: int = 0
    terms_before: int = 0
    terms_around: int = 0  # in its neighbours, its parent bullets and its headings
    is_prompt: bool = False  # the person said it, near the start of a message in a session

    @property
    def heading(self) -> str:
        return own_heading(self.passage.stored.passage)


def _says(pattern: str | None, text: str) -> bool:
    return bool(pattern and text and re.search(pattern, text))


def _has_all_words(place: Place) -> bool:
    """Someone who types words, and no question, wants to see them."""
    return not place.note.query.asks.is_question and math.isclose(
        place.note.by_idf.of(place.terms), 1
    )


def _is_under_wanted_heading(place: Place) -> bool:
    wanted = ANY.asks_why if place.note.has_asked_reasons else ANY.decision_section
    return _says(wanted, place.heading)


def _is_premise(place: Place) -> bool:
    """Whoever asks why knows the decision, though it has more of their words than its reasons."""
    return place.note.has_asked_reasons and _says(ANY.decision_section, place.heading)


def _is_work(place: Place) -> bool:
    """Tell a session's tool calls, and the narration between them."""
    return place.passage.stored.passage.role == WORK or place.text.startswith(TOOL_CALL)


SENTENCE_MODEL = LinearModel[Place](
    "sentence",
    {
        "rare_words": lambda place: 0 if _is_premise(place) else place.rare.of(place.terms),
        "all_words": _has_all_words,
        "words_before": lambda place: place.rare.of(place.terms_before & ~place.terms),
        "words_around": lambda place: place.note.in_note.of(place.terms_around),
        "heading_words": lambda place: place.note.in_note.of(place.passage.in_head),
        "passage_words": lambda place: place.note.by_idf.of(place.passage.terms),
        "similarity": lambda place: place.passage.similarity,
        "similarity_alone": lambda place: place.passage.similarity * place.note.unmatched,
        "length": lambda place: math.log(
            min(len(place.words.encode()) + 2, _FULL_SENTENCE) / _FULL_SENTENCE
        ),
        "passage_length": lambda place: math.log1p(len(place.passage.stored.passage.text)),
        "decision_word": lambda place: _says(ANY.decision_word, place.words),
        "section": _is_under_wanted_heading,
        "form": lambda place: _says(place.note.query.asks.form, place.words),
        "question": lambda place: place.words.endswith(("?", "？")),
        "table_row": lambda place: place.text.startswith("|"),
        "properties": lambda place: place.passage.stored.passage.is_properties,
        "period": lambda place: place.note.query.is_in_period(place.passage.stored.moment),
        "prompt": lambda place: place.is_prompt,
        "work": _is_work,
    },
)


def best_first(passages: Sequence[PassageMatch], note: NoteQuery) -> list[PassageMatch]:
    """Order passages without reading them, as if each were one sentence."""

    def order(match: PassageMatch) -> tuple[bool, float, int]:
        place = Place(note, match, note.in_note, terms=match.in_body, terms_around=match.terms)
        log_odds = SENTENCE_MODEL.log_odds(SENTENCE_MODEL.features(place))
        return has_no_words(match.stored.passage.text), -log_odds, -match.stored.moment

    return sorted(passages, key=order) if len(passages) > 1 else list(passages)


def scored_segments(texts: list[SplitText], note: NoteQuery) -> list[Segment]:
    """Give each sentence of a note its features."""
    rare = shares_by_rarity(note.term_weights, [terms for text in texts for terms in text.terms])
    return [
        Segment(text.text, text.line, text.matches, _with_features(text, rare, note))
        for text in texts
        if text.sentences
    ]


def with_probabilities(segments: list[Segment]) -> list[Segment]:
    """Turn the features into probabilities that add up to 1 over the note."""
    every = [sentence.features for segment in segments for sentence in segment.sentences]
    probabilities = iter(softmax(list(map(SENTENCE_MODEL.log_odds, every))))
    scored = []
    for segment in segments:
        own = [each._replace(probability=next(probabilities)) for each in segment.sentences]
        scored.append(segment._replace(sentences=own))
    return scored


def _with_features(split: SplitText, rare: TermShares, note: NoteQuery) -> list[ScoredSentence]:
    terms = split.terms
    scored = []
    top = 0  # the first sentence of the section
    speaker = ""
    for number, (sentence, match) in enumerate(zip(split.sentences, split.passages, strict=True)):
        text = split.text[sentence.start : sentence.end].lower()
        is_heading = sentence.indent is not None and re.match(_HEADING, text) is not None
        if is_heading:
            top = number + 1
        if label := re.match(_SPEAKER, text):
            speaker = label[1]
        before = _together(terms[max(number - _NEARBY, top) : number])
        after = _together(terms[number : number + _NEARBY + 1])
        parents = _parent_terms(split.sentences, terms, number)
        place = Place(
            note=note,
            passage=match,
            rare=rare,
            text=text,
            words="" if is_heading else re.sub(_NO_PROSE, "", text),
            terms=terms[number],
            terms_before=before,
            terms_around=before | after | parents | match.in_head,
            is_prompt=speaker == YOU.lower() and match.stored.passage.role == PROMPT,
        )
        features = SENTENCE_MODEL.features(place)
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
