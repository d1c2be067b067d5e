"""A window is a run of whole sentences that fits a snippet. The best is likeliest to answer."""

from collections.abc import Iterator
from typing import NamedTuple

from recall import limits
from recall.notes.excerpts import Match, Snippet, snippet_between, without_blank_lines
from recall.parsing.records import Passage
from recall.search.linear import Features
from recall.search.parameters import FURTHER_DOWN
from recall.store.notes import StoredPassage


class ScoredSentence(NamedTuple):
    start: int
    end: int
    indent: int | None  # of the block that it opens; None inside one
    is_heading: bool
    stored: StoredPassage
    features: Features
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


def windows(segment: Segment) -> Iterator[Window]:
    """Yield the longest window from each sentence, and those that end before a heading."""
    sentences = segment.sentences
    # A heading is cited anyway, so a window starts below it unless there is nothing else.
    starts = [number for number, each in enumerate(sentences) if not each.is_heading]
    for first in starts or range(len(sentences)):
        yield from _windows_from(segment, first)


def _windows_from(segment: Segment, first: int) -> Iterator[Window]:
    """The eye starts at the top, so a sentence counts for less the further down it stands."""
    sentences = segment.sentences
    opening = sentences[first]
    total = peak = opening.probability
    sections = 0  # that it has entered, after its own
    last = first
    for sentence in sentences[first + 1 :]:
        if sentence.end - opening.start > limits.SNIPPET_CHARS:
            break
        if sentence.is_heading and not sentences[last].is_heading:
            yield Window(total * (1 - FURTHER_DOWN) ** sections, segment, first, last)
            sections += 1
        # The first line is what is cited, so the best sentence must stand under its heading.
        if sentence.probability > peak and (sections or _is_buried(sentences, first, last + 1)):
            if not sections:
                yield Window(total, segment, first, last)
            return
        last += 1
        peak = max(peak, sentence.probability)
        depth = (sentence.start - opening.start) / limits.SNIPPET_CHARS
        total += sentence.probability * (1 - FURTHER_DOWN * depth)
    if not sentences[last].is_heading or opening.is_heading:
        yield Window(total * (1 - FURTHER_DOWN) ** sections, segment, first, last)


def _is_buried(sentences: list[ScoredSentence], first: int, number: int) -> bool:
    """Tell whether all the words typed stand below more than one sentence or a parent bullet."""
    opening, sentence = sentences[first], sentences[number]
    is_nested = opening.indent is not None and (sentence.indent or 0) > opening.indent
    return bool(sentence.features["all_words"]) and number > first + 1 and not is_nested
