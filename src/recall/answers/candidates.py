"""The windows and sentences that may answer a question, and the features that choose one."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from recall.answers.quotes import note_probabilities
from recall.answers.speakers import is_said_by_another
from recall.models.protocols import AnswerSpan
from recall.parsing.inline import prose, without_link_text
from recall.parsing.properties import Properties
from recall.parsing.session import is_imported
from recall.search.hits import SearchResult
from recall.search.linear import LinearModel
from recall.search.snippets.windows import ScoredSentence, Window
from recall.text.analyzer import analyze

_STRUCK_OUT = r"(?s)~~.+?~~|<(del|s|strike)>.*?</\1>"
_BOLD_HEADING = r"\*\*[^*]+[^*.。!]\*\*:?"
_LONGEST_HEADING = 200


class Passage(NamedTuple):
    """A window of a result's note, with what the models made of it."""

    place: int  # of its note among the results
    result: SearchResult
    window: Window
    note_probability: float
    relevance: float = 0  # the cross-encoder's logit
    span: AnswerSpan | None = None  # the reader's, in the window's text
    passed_over: tuple[ScoredSentence, ...] = ()

    @property
    def probability(self) -> float:
        """What the search alone gives it."""
        return self.note_probability * self.window.probability

    @property
    def heading(self) -> str:
        names = filter(None, (self.result.hit.title, self.window.passage.section))
        return " > ".join(names)[-_LONGEST_HEADING:]

    @property
    def standing_text(self) -> str:
        """Its text with spaces for what is struck out or passed over, so that every place is the same."""
        window = self.window
        text = re.sub(_STRUCK_OUT, lambda match: " " * len(match[0]), window.segment.text)
        for sentence in self.passed_over:
            blank = " " * (sentence.end - sentence.start)
            text = text[: sentence.start] + blank + text[sentence.end :]
        return text[window.start : window.end]


class Statement(NamedTuple):
    """A sentence that could be stated as the answer."""

    passage: Passage
    sentence: ScoredSentence
    is_anothers: bool  # the question is about a speaker, and someone else says this
    relevance: float = 0  # the cross-encoder's logit for it alone

    @property
    def probability(self) -> float:
        """What the search alone gives it."""
        return self.passage.note_probability * self.probability_in_note

    @property
    def probability_in_note(self) -> float:
        """The sentences that were passed over leave their share to the others."""
        left = 1 - sum(each.probability for each in self.passage.passed_over)
        return self.sentence.probability / max(left, self.sentence.probability, 1e-9)

    @property
    def bounds(self) -> slice:
        """Its place in the window's text."""
        start = self.passage.window.start
        return slice(self.sentence.start - start, self.sentence.end - start)

    @property
    def standing_text(self) -> str:
        return self.passage.standing_text[self.bounds]

    @property
    def span(self) -> AnswerSpan | None:
        """The reader's span, if it starts in this sentence."""
        span, bounds = self.passage.span, self.bounds
        return (
            span
            if span and span.start < span.end and bounds.start <= span.start < bounds.stop
            else None
        )


def _log(probability: float) -> float:
    return math.log(probability + 1e-9)


WINDOW_MODEL = LinearModel[Passage](
    "window",
    {
        "search": lambda passage: _log(passage.probability),
        "relevance": lambda passage: passage.relevance,
    },
)
_FROM_THE_SEARCH: dict[str, Callable[[Statement], float]] = {
    "bias": lambda each: 1,
    "note": lambda each: _log(each.passage.note_probability),
    "sentence": lambda each: _log(each.probability_in_note),
    "other_speaker": lambda each: each.is_anothers,
}
# These two give a sentence's odds against there being no answer at all.
WITHOUT_READER = LinearModel[Statement](
    "answer_without_reader",
    {
        **_FROM_THE_SEARCH,
        "relevance": lambda each: each.relevance,
        "window_relevance": lambda each: each.passage.relevance,
    },
)
WITH_READER = LinearModel[Statement](
    "answer",
    {
        **_FROM_THE_SEARCH,
        "relevance": lambda each: each.passage.relevance,
        "span": lambda each: each.span is not None,
        "margin": lambda each: each.span.margin if each.span else 0,
    },
)


def likeliest_passages(results: Sequence[SearchResult], count: int) -> list[Passage]:
    """List the search's best windows, without those that mostly repeat a better one."""
    every = [
        Passage(place, result, window, probability)
        for place, (result, probability) in enumerate(
            zip(results, note_probabilities(results), strict=True)
        )
        for window in result.windows
        if window.text
    ]
    kept: list[Passage] = []
    for passage in sorted(every, key=lambda each: -each.probability):
        window = passage.window
        if all(2 * window.overlap(other.window) < len(window.text) for other in kept):
            kept.append(passage)
            if len(kept) == count:
                break
    return kept


def statements_in(passage: Passage, question: str) -> Iterator[Statement]:
    """Yield the sentences that say something: no heading, link, question or struck-out text."""
    # In a session, a question that names the agent is more often about it than about its words.
    has_people = not is_imported(Properties(passage.result.hit.frontmatter))
    for sentence in passage.window.sentences:
        is_anothers = has_people and is_said_by_another(question, passage.window.segment, sentence)
        statement = Statement(passage, sentence, is_anothers)
        words = prose(without_link_text(statement.standing_text))
        is_question = words.endswith(("?", "？"))
        is_heading = sentence.is_heading or re.fullmatch(_BOLD_HEADING, statement.standing_text)
        if not (is_heading or is_question) and adds_words(words, question, passage):
            yield statement


def adds_words(text: str, question: str, passage: Passage) -> bool:
    """Tell whether a text says more than the question does."""
    language = passage.window.language
    return bool(set(analyze(text, language).split()) - set(analyze(question, language).split()))
