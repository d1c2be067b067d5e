"""A window is a run of whole sentences that fits a snippet. The best is likeliest to answer."""

from collections.abc import Iterator
from typing import NamedTuple

from recall import limits
from recall.notes.excerpts import Match, Snippet, snippet_between, without_blank_lines
from recall.parsing.records import Passage
from recall.search.weights import SentenceFeatures, Tuning
from recall.store.notes import StoredPassage

ALL_WORDS = 0.99  # as a share of the question
_CLEARLY = 2


class ScoredSentence(NamedTuple):
    start: int
    end: int
    indent: int | None  # of the block that it opens; None inside one
    is_heading: bool
    stored: StoredPassage
    features: SentenceFeatures
    probability: float = 0  # that it holds the answer, if its note does


class Segment(NamedTuple):
    """Neighbouring passages of a note as one text, with its sentences scored."""

    text: str
    line: int
    matches: list[Match]
    sentences: list[ScoredSentence]


class Window(NamedTuple):
    probability: float
    segment: Segment
    first: int  # sentences of the segment
    last: int

    @property
    def sentences(self) -> list[ScoredSentence]:
        return self.segment.sentences[self.first : self.last + 1]

    @property
    def start(self) -> int:
        return self.segment.sentences[self.first].start

    @property
    def end(self) -> int:
        return self.segment.sentences[self.last].end

    @property
    def text(self) -> str:
        return self.segment.text[self.start : self.end]

    @property
    def line(self) -> int:
        return self.segment.line + self.segment.text.count("\n", 0, self.start)

    @property
    def best_sentence(self) -> ScoredSentence:
        return max(self.sentences, key=lambda sentence: sentence.probability)

    @property
    def language(self) -> str:
        return self.best_sentence.stored.language

    @property
    def passage(self) -> Passage:
        """The whole segment, with the section and the date at which the window starts."""
        own = self.segment.sentences[self.first].stored.passage
        return own._replace(text=self.segment.text, line=self.segment.line)

    def snippet(self) -> Snippet:
        is_properties = self.passage.is_properties
        text, _, matches, _ = self.segment
        snippet = snippet_between(
            text, self.start, self.end, matches, keep_blank_tail=is_properties
        )
        return without_blank_lines(snippet) if is_properties else snippet

    def overlap(self, other: "Window") -> int:
        """Count the characters that two windows share."""
        if self.segment is not other.segment:
            return 0
        return max(min(self.end, other.end) - max(self.start, other.start), 0)


def windows(segment: Segment, tuning: Tuning) -> Iterator[Window]:
    """Yield the longest window from each sentence, and those that end before a heading."""
    sentences = segment.sentences
    # A heading is cited anyway, so a window starts below it unless there is nothing else.
    starts = [number for number, each in enumerate(sentences) if not each.is_heading]
    for first in starts or range(len(sentences)):
        yield from _windows_from(segment, first, tuning)


def _windows_from(segment: Segment, first: int, tuning: Tuning) -> Iterator[Window]:
    sentences = segment.sentences
    opening = sentences[first]
    # One that starts in mid-paragraph, or below its parent bullet, makes less sense by itself.
    factor = 1 if opening.indent == 0 else tuning.mid_block_value
    if _buries_a_match(sentences, first):
        factor *= tuning.buried_value
    total = peak = opening.probability
    has_left_its_section = False
    last = first
    while last + 1 < len(sentences):
        sentence = sentences[last + 1]
        if sentence.end - opening.start > limits.SNIPPET_CHARS:
            break
        if sentence.is_heading and not sentences[last].is_heading:
            yield Window(factor * total, segment, first, last)
            factor *= tuning.next_section_value
            has_left_its_section = True
        last += 1
        if has_left_its_section and sentence.probability > _CLEARLY * peak:
            factor *= tuning.buried_value  # it would be cited under the wrong heading
            has_left_its_section = False
        peak = max(peak, sentence.probability)
        lateness = (sentence.start - opening.start) / limits.SNIPPET_CHARS
        total += sentence.probability * (1 - tuning.late_loss * lateness)
    if not sentences[last].is_heading or opening.is_heading:
        yield Window(factor * total, segment, first, last)


def _buries_a_match(sentences: list[ScoredSentence], first: int) -> bool:
    """Tell whether a full match stands below more than one sentence or its parent bullet."""
    opening = sentences[first]
    for number in range(first, len(sentences)):
        sentence = sentences[number]
        if sentence.start - opening.start > limits.SNIPPET_CHARS:
            break
        if sentence.features.words > ALL_WORDS:
            is_nested = opening.indent is not None and (sentence.indent or 0) > opening.indent
            return number > first + 1 and not is_nested
    return False
