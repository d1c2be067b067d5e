"""Has the local models read a search's best windows."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from typing import NamedTuple

from recall.answers.candidates import (
    WINDOW_MODEL,
    Passage,
    Statement,
    likeliest_passages,
    statements_in,
)
from recall.config import Config
from recall.errors import ModelError
from recall.models.catalog import ModelName, label, reader_reads_only_english, reads_only_english
from recall.models.registry import Models
from recall.parsing.dates import FILE_DATES
from recall.parsing.inline import prose
from recall.search.parameters import ON_SUBJECT
from recall.search.pipeline import Found
from recall.search.query import Query
from recall.search.snippets.segments import own_heading
from recall.search.snippets.windows import ScoredSentence
from recall.store.index import moment
from recall.text.analyzer import analyze
from recall.text.lang import ANY
from recall.text.languages import ENGLISH
from recall.text.periods import find_period

_RERANKED = 24  # windows
_READ = 6
_SENTENCES = 8  # that the cross-encoder reads alone, where there is no reader
_LONGEST_QUESTION = 400  # characters


class Readers(NamedTuple):
    """The models that read one question's language."""

    reranker: ModelName
    reader: str | None

    @classmethod
    def for_search(cls, found: Found, config: Config) -> "Readers":
        languages = {found.query.likely_language, found.results[0].windows[0].language}
        return cls.for_languages(languages, config)

    @classmethod
    def for_languages(cls, languages: set[str], config: Config) -> "Readers":
        if languages == {ENGLISH}:
            return cls(config.reranker, config.reader)
        reranker = (
            "multilingual-reranker" if reads_only_english(config.reranker) else config.reranker
        )
        return cls(reranker, None if reader_reads_only_english(config.reader) else config.reader)


@contextmanager
def naming(kind: str, model: ModelName) -> Iterator[None]:
    """Say in an error which model it is about."""
    try:
        yield
    except ModelError as error:
        cause = str(error).rstrip(".")
        raise type(error)(f"The {kind} {label(model)} is not available: {cause}") from error


def reranked(found: Found, readers: Readers, models: Models) -> list[Passage]:
    """List the likeliest windows that the cross-encoder can read, the best first."""
    passages = likeliest_passages(found.results, _RERANKED)
    if reads_only_english(readers.reranker):
        passages = [passage for passage in passages if passage.window.language == ENGLISH]
    texts = [f"{passage.heading}\n{prose(passage.standing_text)}" for passage in passages]
    with naming("reranker", readers.reranker):
        logits = models.score(readers.reranker, _question(found), texts)
    scored = [each._replace(relevance=logit) for each, logit in zip(passages, logits, strict=True)]
    # The latest or the first note leads whatever the models say.
    return sorted(
        scored,
        key=lambda each: (
            not (each.result.is_by_date and each.place == 0),
            -WINDOW_MODEL.log_odds(WINDOW_MODEL.features(each)),
        ),
    )


def statements(
    passages: list[Passage], found: Found, readers: Readers, models: Models
) -> list[Statement]:
    """Read the best windows closely, and list their sentences. One that recurs is listed once."""
    question = _question(found)
    best = [passage for passage in passages if _is_of_the_period(passage, found.query)][:_READ]
    if found.query.asks.why:
        best = [_without_the_premise(passage, found) for passage in best]
    if readers.reader:
        texts = [(passage.heading, passage.standing_text) for passage in best]
        spans = models.read(readers.reader, question, texts)
        best = [passage._replace(span=span) for passage, span in zip(best, spans, strict=True)]
    by_text: dict[str, Statement] = {}
    for statement in (each for passage in best for each in statements_in(passage, question)):
        known = by_text.setdefault(statement.standing_text, statement)
        if statement.span and not known.span:
            by_text[statement.standing_text] = statement
    listed = list(by_text.values())
    if readers.reader:
        return listed
    listed = sorted(listed, key=lambda each: -each.probability)[:_SENTENCES]
    sentences = [f"{each.passage.heading}\n{prose(each.standing_text)}" for each in listed]
    logits = models.score(readers.reranker, question, sentences)
    return [each._replace(relevance=logit) for each, logit in zip(listed, logits, strict=True)]


def _without_the_premise(passage: Passage, found: Found) -> Passage:
    """Pass over a sentence that only says what "why" is asked of, if another gives a reason."""
    window = passage.window
    segment = window.segment

    def text(sentence: ScoredSentence) -> str:
        return segment.text[sentence.start : sentence.end]

    def gives_a_reason(sentence: ScoredSentence) -> bool:
        heading = own_heading(sentence.stored.passage)
        has_the_word = re.search(ANY.reason, text(sentence).lower())
        return bool(has_the_word or re.search(ANY.reason_section, heading))

    def is_premise(sentence: ScoredSentence) -> bool:
        terms = set(analyze(text(sentence), window.language).split())
        return found.terms.coverage(terms) >= ON_SUBJECT and not gives_a_reason(sentence)

    if not any(map(gives_a_reason, segment.sentences)):
        return passage
    return passage._replace(passed_over=tuple(filter(is_premise, window.sentences)))


def _is_of_the_period(passage: Passage, query: Query) -> bool:
    """Tell whether a passage may speak of the time asked about: by its date, or by naming it."""
    stored = passage.window.best_sentence.stored
    if not query.period or stored.passage.date_source in FILE_DATES:
        return True
    last = moment(stored.passage.date_end or stored.passage.date, "23:59:59")
    if any(stored.moment <= end and start <= last for start, end in query.period):
        return True
    # "Yesterday" in a note is the day before the note's own.
    named = find_period(passage.standing_text, date.fromisoformat(stored.passage.date))
    return any(
        moment(str(first)) <= end and start <= moment(str(last_day), "23:59:59")
        for first, last_day in (named.ranges if named else ())
        for start, end in query.period
    )


def _question(found: Found) -> str:
    return found.query.text[:_LONGEST_QUESTION]
