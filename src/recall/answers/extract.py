"""Answers with the local models: a quoted answer where they are sure, else the likeliest passage."""

import re
from collections import defaultdict
from dataclasses import replace
from typing import NamedTuple

from recall.answers import reading
from recall.answers.candidates import WITH_READER, WITHOUT_READER, Passage, Statement, adds_words
from recall.answers.quotes import quote_of
from recall.config import Config
from recall.errors import ModelError
from recall.models.registry import Models
from recall.parsing.dates import FILE_DATES
from recall.results import Answer, Hit
from recall.search.linear import softmax
from recall.search.options import Options
from recall.search.parameters import NOT_RECORDED_BELOW, ON_SUBJECT, SURE_ABOVE
from recall.search.pipeline import Found
from recall.text.analyzer import analyze, fold, tokens

_NOTES_CONSIDERED = 10
_PASSAGES_OF_A_NOTE = 12
_RIVALS_SHOWN = 3


class _Judged(NamedTuple):
    statement: Statement
    log_odds: float  # against there being no answer
    probability: float = 0  # among its rivals too

    @property
    def alone(self) -> float:
        """Its probability if it had no rival."""
        return softmax([self.log_odds, 0])[0]

    @property
    def day(self) -> str | None:
        passage = self.statement.sentence.stored.passage
        return None if passage.date_source in FILE_DATES else passage.date


class _Verdict(NamedTuple):
    answers: bool | None
    passage: Passage | None = None
    words: str | None = None


def widened(options: Options) -> Options:
    """Ask the search for as much as the models are to read."""
    top = max(options.top, _NOTES_CONSIDERED)
    return options._replace(top=top, passages_read=_PASSAGES_OF_A_NOTE, drops_copies=True)


def answer(found: Found, config: Config, models: Models) -> list[Answer]:
    """Read the results for an answer. Without the models, the hits stay as they are."""
    if not found.results:
        return []
    readers = reading.Readers.for_search(found, config)
    try:
        if readers.reader:  # without it, the cross-encoder is not worth its download
            with reading.naming("reader", readers.reader):
                models.read(readers.reader, "", [])
        passages = reading.reranked(found, readers, models)
        statements = reading.statements(passages, found, readers, models)
    except ModelError as error:
        found.notices.add("not_read", f"{error}. These are the search's hits.")
        return [Answer(**vars(result.hit)) for result in found.results]
    model = WITH_READER if readers.reader else WITHOUT_READER
    judged = _among_themselves(
        [_Judged(each, model.log_odds(model.features(each))) for each in statements]
    )
    return _hits(_verdict(judged, found), _best_first(passages, judged), found)


def _among_themselves(judged: list[_Judged]) -> list[_Judged]:
    """Give each its probability of being the answer, where there may be none. The best is first."""
    probabilities = softmax([*(each.log_odds for each in judged), 0])
    pairs = zip(judged, probabilities, strict=False)
    return sorted(
        (each._replace(probability=p) for each, p in pairs), key=lambda each: -each.log_odds
    )


def _verdict(judged: list[_Judged], found: Found) -> _Verdict:
    if found.results[0].hit.weak:
        return _Verdict(answers=False)
    if sum(each.probability for each in judged) < NOT_RECORDED_BELOW:
        # No one sentence answers "what happened in May", though May's notes do.
        return _Verdict(answers=None if found.terms.is_only_time else False)
    if found.results[0].is_by_date:  # no model knows which is the latest
        judged = _among_themselves([each for each in judged if each.statement.passage.place == 0])
        # With no rival left, anything would win, so the reader must be sure by itself.
        span = judged[0].statement.passage.span if judged else None
        if not judged or (span and span.margin < 0):
            return _Verdict(answers=None)
    rivals = _rivals(judged, found)
    best = max(rivals, key=lambda each: each.statement.sentence.stored.moment)
    if _may_be_outdated(best, judged, found):
        return _Verdict(answers=None)
    passage = best.statement.passage
    agreeing = [each for each in judged if _agree(judged[0].statement, each.statement)]
    certainty = sum({id(each): each.probability for each in [*rivals, *agreeing]}.values())
    if certainty > SURE_ABOVE:
        return _Verdict(True, passage, _stated_words(best.statement, found))
    # An answer may run over two sentences.
    for other in judged:
        if (
            _are_neighbours(best.statement, other.statement)
            and certainty + other.probability > SURE_ABOVE
        ):
            first, last = sorted(
                [best.statement.bounds, other.statement.bounds], key=lambda each: each.start
            )
            return _Verdict(
                True, passage, _without_bullet(passage.window.text[first.start : last.stop])
            )
    return _Verdict(answers=None)


def _rivals(judged: list[_Judged], found: Found) -> list[_Judged]:
    """List the best sentence, and those of other days that would answer about as surely alone."""
    best = judged[0]
    others = [each for each in judged if best.day and each.day not in (None, best.day)]
    least = max(ON_SUBJECT * best.alone, SURE_ABOVE)
    return [best, *(each for each in others if each.alone > least and _covers(each, best, found))]


def _may_be_outdated(best: _Judged, judged: list[_Judged], found: Found) -> bool:
    """Tell whether a later day has something else to say, though less surely or in other words."""

    def may_answer(other: _Judged) -> bool:
        span = other.statement.span
        if span and span.margin > 0:
            return not _agree(best.statement, other.statement)
        return other.alone > NOT_RECORDED_BELOW and _covers(other, best, found)

    later = [each for each in judged if best.day and each.day and each.day > best.day]
    return any(map(may_answer, later))


def _covers(other: _Judged, best: _Judged, found: Found) -> bool:
    """Tell whether another sentence holds as much of the question as the best does."""

    def coverage(statement: Statement) -> float:
        language = statement.passage.window.language
        return found.terms.coverage(set(analyze(statement.standing_text, language).split()))

    return coverage(other.statement) >= coverage(best.statement)


def _agree(first: Statement, second: Statement) -> bool:
    """Tell whether the reader marked the same words in both, or some of one's in the other."""
    if not (first.span and second.span):
        return False
    one, other = (
        set(tokens(fold(each.passage.window.text[each.span.start : each.span.end])))
        for each in (first, second)
        if each.span
    )
    return bool(one and other) and (one <= other or other <= one)


def _are_neighbours(first: Statement, second: Statement) -> bool:
    if first.passage is not second.passage:
        return False
    places = map(first.passage.window.sentences.index, (first.sentence, second.sentence))
    return abs(next(places) - next(places)) == 1


def _stated_words(statement: Statement, found: Found) -> str:
    """Give the reader's few words for a plain fact, and otherwise the whole sentence."""
    passage, span, asks = statement.passage, statement.span, found.query.asks
    text = passage.window.text
    if span and span.margin > 0 and not (asks.why or asks.decision or asks.whether):
        words = text[span.start : span.end].strip()
        rest = statement.standing_text.replace(words, " ")
        # Of "from 85 to 95", the reader may mark either.
        is_ambiguous = asks.form and re.search(asks.form, fold(rest))
        is_standing = words in statement.standing_text
        if is_standing and not is_ambiguous and adds_words(words, found.query.text, passage):
            return words
    return _without_bullet(text[statement.bounds])


def _without_bullet(text: str) -> str:
    return re.sub(r"^[-*+] +", "", text.strip())


def _best_first(passages: list[Passage], judged: list[_Judged]) -> list[Passage]:
    """Order the windows that were read by their sentences. The others follow."""
    probabilities: dict[int, float] = defaultdict(float)
    for each in judged:
        probabilities[id(each.statement.passage.window)] += each.probability
    return sorted(
        passages,
        key=lambda each: (
            not (each.result.is_by_date and each.place == 0),
            -probabilities[id(each.window)],
        ),
    )


def _hits(verdict: _Verdict, passages: list[Passage], found: Found) -> list[Answer]:
    """Make a hit of each passage to show. Only the first is ever said to answer."""
    shown = _to_show(verdict, passages)
    hits = [_at(Answer(**vars(passage.result.hit)), passage) for passage in shown]
    places = {passage.place for passage in shown}
    hits += [Answer(**vars(each.hit)) for at, each in enumerate(found.results) if at not in places]
    others_answer = None if verdict.answers is None else False
    # Scores still fall down the list.
    answers = [
        replace(_scored_as(hit, result.hit), answers=others_answer)
        for hit, result in zip(hits, found.results, strict=False)
    ]
    answers[0] = replace(answers[0], answers=verdict.answers, answer=verdict.words)
    return answers


def _to_show(verdict: _Verdict, passages: list[Passage]) -> list[Passage]:
    """Keep each note's best window. In doubt, a close rival in the same note is shown too."""
    shown: list[Passage] = []
    for passage in filter(None, [verdict.passage, *passages]):
        of_its_note = [each for each in shown if each.place == passage.place]
        is_rival = verdict.answers is None and len(shown) < _RIVALS_SHOWN
        is_apart = not any(passage.window.overlap(each.window) for each in of_its_note)
        is_prose = not passage.window.passage.is_properties
        if not of_its_note or (is_rival and is_apart and is_prose):
            shown.append(passage)
    return shown


def _at(hit: Answer, passage: Passage) -> Answer:
    window, quote = passage.window, quote_of(hit, passage.window)
    snippet = window.snippet()
    return replace(
        hit,
        line=quote.line,
        end_line=quote.end_line,
        section=quote.section,
        date=quote.date,
        time=window.passage.time,
        date_end=window.passage.date_end,
        date_source=quote.date_source,
        snippet=quote.text,
        column=snippet.column,
        highlights=snippet.highlights,
    )


def _scored_as(hit: Answer, other: Hit) -> Answer:
    breakdown = {
        retriever: round(share * other.score / hit.score, 4)
        for retriever, share in hit.score_breakdown.items()
        if hit.score
    }
    return replace(
        hit, score=other.score, weak=other.weak, score_breakdown=breakdown or other.score_breakdown
    )
