"""A window is a run of whole sentences that fits a snippet. The best holds the most of a note's chance to answer."""

import math
from collections.abc import Iterator
from operator import mul
from typing import NamedTuple

from recall import limits
from recall.notes.excerpts import Match
from recall.parsing.records import Passage
from recall.search.snippets.features import ALL_WORDS, Perused, Read
from recall.search.snippets.segments import Stretch
from recall.search.weights import Tuning

_CLEARLY = 2


class Reading(NamedTuple):
    """A stretch, with each of its sentences' chance of holding the answer if the note does."""

    stretch: Stretch
    matches: list[Match]
    sentences: list[Read]
    chances: list[float]


class Window(NamedTuple):
    appeal: float
    reading: Reading
    first: int  # sentences of the reading
    last: int

    @property
    def start(self) -> int:
        return self.reading.sentences[self.first].sentence.start

    @property
    def end(self) -> int:
        return self.reading.sentences[self.last].sentence.end

    @property
    def text(self) -> str:
        return self.reading.stretch.text[self.start : self.end]

    @property
    def line(self) -> int:
        return self.reading.stretch.line + self.reading.stretch.text.count("\n", 0, self.start)

    @property
    def likeliest(self) -> Read:
        return self.reading.sentences[max(range(self.first, self.last + 1), key=self.reading.chances.__getitem__)]

    @property
    def passage(self) -> Passage:
        """The whole stretch, with the section and date at which the window starts."""
        own = self.reading.sentences[self.first].part.stored.passage
        return own._replace(text=self.reading.stretch.text, line=self.reading.stretch.line)

    def overlap(self, other: "Window") -> int:
        """In characters."""
        return max(min(self.end, other.end) - max(self.start, other.start), 0) if self.reading is other.reading else 0


def weighed(read: list[Perused], tuning: Tuning) -> list[Reading]:
    odds = [[math.exp(sum(map(mul, each.features, tuning.appeal))) for each in sentences] for _, _, sentences in read]
    total = sum(map(sum, odds))
    return [Reading(*each, [value / total for value in its_odds]) for each, its_odds in zip(read, odds, strict=True)]


def windows(reading: Reading, tuning: Tuning) -> Iterator[Window]:
    sentences = reading.sentences
    # A heading is cited anyway, so a window starts below it unless there is nothing else.
    starts = [number for number, each in enumerate(sentences) if not each.is_heading] or range(len(sentences))
    for first in starts:
        opening = sentences[first].sentence
        # One that starts in mid-paragraph, or below its parent bullet, makes less sense by itself.
        factor = 1 if opening.indent == 0 else tuning.mid_block_value
        factor *= tuning.buried_value if _buries_a_match(sentences, first) else 1
        last, held = first, reading.chances[first]
        peak, has_left_its_section = held, False
        while last + 1 < len(sentences) and sentences[last + 1].sentence.end - opening.start <= limits.SNIPPET_CHARS:
            if sentences[last + 1].is_heading and not sentences[last].is_heading:
                yield Window(factor * held, reading, first, last)
                factor *= tuning.next_section_value
                has_left_its_section = True
            last += 1
            chance = reading.chances[last]
            if has_left_its_section and chance > _CLEARLY * peak:  # it would be cited under the wrong heading
                factor, has_left_its_section = factor * tuning.buried_value, False
            peak = max(peak, chance)
            lateness = (sentences[last].sentence.start - opening.start) / limits.SNIPPET_CHARS
            held += chance * (1 - tuning.late_loss * lateness)
        if not sentences[last].is_heading or sentences[first].is_heading:
            yield Window(factor * held, reading, first, last)


def _buries_a_match(sentences: list[Read], first: int) -> bool:
    """Whoever looks a word up wants to see it at once, below at most one sentence or its parent bullet."""
    opening = sentences[first].sentence
    for number in range(first, len(sentences)):
        sentence = sentences[number].sentence
        if sentence.start - opening.start > limits.SNIPPET_CHARS:
            break
        if sentences[number].features.words > ALL_WORDS:
            is_nested = opening.indent is not None and (sentence.indent or 0) > opening.indent
            return number > first + 1 and not is_nested
    return False
