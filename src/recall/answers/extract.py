"""A cross-encoder picks among a search's best windows, and a reader marks the words that answer, if
any do.
"""

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from recall.answers.quotes import note_probabilities, quote_of
from recall.config import Config
from recall.errors import ModelError
from recall.models.catalog import label, reader_reads_only_english, reads_only_english
from recall.models.registry import Models
from recall.parsing.inline import prose
from recall.reporting import Notices
from recall.results import Answer, Hit
from recall.search.hits import SearchResult
from recall.search.options import Options
from recall.search.pipeline import Found
from recall.search.snippets.windows import Window
from recall.text import cues
from recall.text.analyzer import folded_words, stems, tokens
from recall.text.languages import ENGLISH, STOP_WORDS, detect

NOTES_CONSIDERED = 10
PASSAGES_OF_A_NOTE = 6
_JUDGED = 28  # windows that the cross-encoder sees
_READ = 8  # and the reader
_LONGEST_QUESTION = 400
# Weights beside the log of the search's own probability. Both models give logits.
_RANK_RELEVANCE_WEIGHT = 0.5
_RANK_MARGIN_WEIGHT = 0.3

# A logistic fit of questions that were answered against those that no note answers.
_MARGIN_WEIGHT = 0.18
_RELEVANCE_WEIGHT = 0.21
_SCORE_WEIGHT = 3.3
_PRIOR_WEIGHT = 0.47
# Both models doubt any paraphrase, so their doubt says more where the question's own words stand.
_WORDS_WEIGHT = -2.9
# A reader is trained on short facts, and doubts every reason, outcome, yes and no.
_NO_FACT_BONUS = 1.4
_ANSWERS_FROM = -1.46
_SURE_OF_ITS_SPAN = 0
_SPEAKER = r"(?m)^\W{0,4}([A-Z]\w+)\W{0,2}:"


class ReadWindow(NamedTuple):
    place: int  # of its note among the hits
    window: Window
    prior: float  # the log of the probability that the search gives it
    relevance: float = 0
    # Of the reader's best span over "no answer"; None if it was not read.
    margin: float | None = None
    answer: str | None = None

    @property
    def value(self) -> float:
        return (
            self.prior
            + _RANK_RELEVANCE_WEIGHT * self.relevance
            + _RANK_MARGIN_WEIGHT * (self.margin or 0)
        )


def widened(options: Options) -> Options:
    """Ask the search for as much as the models are to read."""
    top = max(options.top, NOTES_CONSIDERED)
    return options._replace(top=top, passages_read=PASSAGES_OF_A_NOTE)


def answer(question: str, found: Found, config: Config, models: Models) -> list[Answer]:
    """Read the results for an answer. Without a reader, the hits stay as they are."""
    results, notices = found
    unread = [Answer(**vars(each.hit)) for each in results]
    candidates = _candidates(results[:NOTES_CONSIDERED])
    if reader_reads_only_english(config.reader):
        is_english = detect(question, folded_words(question)) in (ENGLISH, None)
        candidates = [each for each in candidates if is_english and each.window.language == ENGLISH]
        if results and (not is_english or results[0].windows[0].language != ENGLISH):
            notices.add(
                "not_read",
                "The reader reads only English, so these are the search's hits. `reader:` names another.",
            )
            return unread
    if not candidates:
        return [replace(each, answers=False) for each in unread]
    try:
        read = read_candidates(
            question[:_LONGEST_QUESTION], candidates, results, config, models, notices
        )
    except ModelError as error:
        cause = f"The reader {label(config.reader)} is not available: {str(error).rstrip('.')}"
        notices.add("not_read", f"{cause}. These are the search's hits.")
        return unread
    return _answers(read, results, config)


def _candidates(results: Sequence[SearchResult]) -> list[ReadWindow]:
    """The likeliest windows, without those that mostly repeat a likelier one."""
    probabilities = note_probabilities(results)
    every = [
        ReadWindow(place, window, math.log(probabilities[place] * window.probability))
        for place, each in enumerate(results)
        for window in each.windows
        if window.probability and window.text
    ]
    kept: list[ReadWindow] = []
    for candidate in sorted(every, key=lambda each: -each.prior):
        if all(
            2 * candidate.window.overlap(other.window) < len(candidate.window.text)
            for other in kept
        ):
            kept.append(candidate)
            if len(kept) == _JUDGED:
                break
    return kept


def read_candidates(
    question: str,
    candidates: list[ReadWindow],
    results: Sequence[SearchResult],
    config: Config,
    models: Models,
    notices: Notices,
) -> list[ReadWindow]:
    def heading(candidate: ReadWindow) -> str:
        return " > ".join(
            filter(None, (results[candidate.place].hit.title, candidate.window.passage.section))
        )[-200:]

    models.read(config.reader, "", [])  # without it, the cross-encoder is not worth its download
    if not reads_only_english(config.reranker) or all(
        each.window.language == ENGLISH for each in candidates
    ):
        try:
            texts = [f"{heading(each)}\n{prose(each.window.text)}" for each in candidates]
            logits = models.score(config.reranker, question, texts)
            candidates = [
                each._replace(relevance=logit)
                for each, logit in zip(candidates, logits, strict=True)
            ]
        except ModelError as error:
            notices.add(
                "rerank_skipped",
                f"The reranker {label(config.reranker)} is not available: {error}.",
            )
    candidates = sorted(candidates, key=lambda each: -each.value)
    if results[0].is_by_date:  # the latest note leads whatever the models say, so it has to be read
        candidates.insert(
            0, candidates.pop(next((n for n, each in enumerate(candidates) if not each.place), 0))
        )
    chosen = candidates[:_READ]
    spans = models.read(
        config.reader, question, [(heading(each), each.window.text) for each in chosen]
    )
    read = []
    for each, (start, end, margin) in zip(chosen, spans, strict=True):
        evidence = AnswerFeatures(margin, each.relevance, results[0].hit.score, each.prior)
        does_answer = start < end and is_answer(
            question, heading(each), each.window, start, evidence
        )
        quoted = quotation(each.window, (start, end), margin) if does_answer else None
        read.append(each._replace(margin=margin, answer=quoted))
    return sorted(read, key=lambda each: -each.value) + candidates[_READ:]


def _answers(
    read: list[ReadWindow], results: Sequence[SearchResult], config: Config
) -> list[Answer]:
    best: dict[int, ReadWindow | None] = {}
    for candidate in read:
        best.setdefault(candidate.place, candidate)
    best |= {place: None for place in range(len(results)) if place not in best}
    places = list(best)
    # The latest is asked for by date, which no reader knows.
    places.sort(key=lambda place: place if results[place].is_by_date else len(results))
    leader = best[places[0]]
    is_answered = bool(leader and leader.answer) and not results[0].hit.weak
    answers = []
    for position, place in enumerate(places):
        # Scores still fall down the list.
        hit, scored_as = results[place].hit, results[position].hit
        answers.append(_scored_as(_at(hit, best[place], is_answered), scored_as))
        if (
            reader_reads_only_english(config.reader)
            and results[place].windows[0].language != ENGLISH
        ):
            answers[-1] = replace(answers[-1], answers=answers[-1].answers or None)
    return answers


def _at(hit: Hit, candidate: ReadWindow | None, is_answered: bool) -> Answer:
    """No lesser hit is said to answer a question that the best one does not."""
    if not candidate:
        return Answer(**vars(hit), answers=False)
    window, quote = candidate.window, quote_of(hit, candidate.window)
    quoted = candidate.answer if is_answered else None
    return replace(
        Answer(**vars(hit), answers=bool(quoted), answer=quoted),
        line=quote.line,
        end_line=quote.end_line,
        section=quote.section,
        date=quote.date,
        time=window.passage.time,
        date_end=window.passage.date_end,
        date_source=quote.date_source,
        snippet=quote.text,
        column=window.snippet().column,
        highlights=window.snippet().highlights,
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


class AnswerFeatures(NamedTuple):
    margin: float  # of the reader's best span over "no answer"
    relevance: float  # the cross-encoder's logit
    score: float  # of the search's best hit
    prior: float  # the log of the probability that the search gives the window


def is_answer(
    question: str, heading: str, window: Window, start: int, evidence: AnswerFeatures
) -> bool:
    asked = _content_words(question)
    words = len(asked & _content_words(f"{heading} {window.text}")) / max(len(asked), 1)
    certainty = (
        _MARGIN_WEIGHT * evidence.margin
        + _RELEVANCE_WEIGHT * evidence.relevance
        + _SCORE_WEIGHT * evidence.score
        + _PRIOR_WEIGHT * evidence.prior
        + _WORDS_WEIGHT * words
        + _NO_FACT_BONUS * (not cues.asks_a_fact(question))
    )
    return certainty > _ANSWERS_FROM and not _is_said_by_another(question, window, start)


def _content_words(text: str) -> set[str]:
    return {
        stems(token, ENGLISH)[0]
        for token in tokens(text)
        if token.lower() not in STOP_WORDS[ENGLISH]
    }


def quotation(window: Window, span: tuple[int, int], margin: float) -> str:
    """Where the reader is unsure, its few words may mislead, so the whole sentence is quoted."""
    start, end = span
    if margin < _SURE_OF_ITS_SPAN:
        start, end = _sentence_at(window, start)[0], _sentence_at(window, end - 1)[1]
    return re.sub(r"^[-*+] +", "", window.text[start:end].strip())


def _sentence_at(window: Window, place: int) -> tuple[int, int]:
    sentences = window.sentences
    sentence = next((each for each in sentences if each.end > window.start + place), sentences[-1])
    return sentence.start - window.start, sentence.end - window.start


def _is_said_by_another(question: str, window: Window, start: int) -> bool:
    """In a dialogue, what Bo says of himself does not answer a question about Ana.

    Readers miss that.
    """
    text = window.segment.text
    named = {
        speaker for speaker in re.findall(_SPEAKER, text) if re.search(rf"\b{speaker}\b", question)
    }
    so_far = re.findall(_SPEAKER, text[: window.start + start + 1])
    if len(named) != 1 or not so_far or so_far[-1] in named:
        return False
    sentence = window.text[slice(*_sentence_at(window, start))]
    is_about_them = re.search(
        rf"(?<![,!] )\b{named.pop()}(?:['’]s)? |\b(?:[Ss]?[Hh]e|[Yy]ou) ", sentence
    )
    return not is_about_them or bool(re.search(r"\b(?:I|[Mm]y)\b", sentence))
