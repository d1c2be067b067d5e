"""A cross-encoder picks among a search's best windows, and a reader marks the words that answer, if any do."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from recall.answers.quotes import note_chances, quote_of
from recall.config import Config
from recall.errors import ModelError
from recall.models.catalog import label, reader_reads_only_english, reads_only_english
from recall.models.runner import Runner
from recall.parsing.inline import prose
from recall.reporting import Notices
from recall.results import Answer, Hit
from recall.search.hits import snippet_at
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
# Weights beside the log of the search's own chance. Both models give logits.
_RANK_RELEVANCE_WEIGHT = 0.5
_RANK_MARGIN_WEIGHT = 0.3

# A logistic fit of questions that were answered against those that no note answers.
_MARGIN_WEIGHT = 0.18
_RELEVANCE_WEIGHT = 0.21
_SCORE_WEIGHT = 3.3
_PRIOR_WEIGHT = 0.47
_WORDS_WEIGHT = -2.9  # both models doubt any paraphrase, so their doubt says more where the question's own words stand
_NO_FACT_BONUS = 1.4  # a reader is trained on short facts, and doubts every reason, outcome, yes and no
_ANSWERS_FROM = -1.46
_SURE_OF_ITS_SPAN = 0
_SPEAKER = r"(?m)^\W{0,4}([A-Z]\w+)\W{0,2}:"


class Candidate(NamedTuple):
    place: int  # of its note among the hits
    window: Window
    prior: float  # the log of the chance that the search gives it
    relevance: float = 0
    margin: float | None = None  # of the reader's best span over "no answer"; None if it was not read
    answer: str | None = None

    @property
    def value(self) -> float:
        return self.prior + _RANK_RELEVANCE_WEIGHT * self.relevance + _RANK_MARGIN_WEIGHT * (self.margin or 0)


def answer(question: str, found: Sequence[Found], config: Config, runner: Runner, notices: Notices) -> list[Answer]:
    """Without a reader, the hits stay as they are."""
    unread = [Answer(**vars(each.hit)) for each in found]
    candidates = _candidates(found[:NOTES_CONSIDERED])
    if reader_reads_only_english(config.reader):
        is_english = detect(question, folded_words(question)) in (ENGLISH, None)
        candidates = [each for each in candidates if is_english and _language(each.window) == ENGLISH]
        if found and (not is_english or _language(found[0].shown.windows[0]) != ENGLISH):
            notices.add(
                "not_read", "The reader reads only English, so these are the search's hits. `reader:` names another."
            )
            return unread
    if not candidates:
        return [replace(each, answers=False) for each in unread]
    try:
        read = read_candidates(question[:_LONGEST_QUESTION], candidates, found, config, runner, notices)
    except ModelError as error:
        cause = f"The reader {label(config.reader)} is not available: {str(error).rstrip('.')}"
        notices.add("not_read", f"{cause}. These are the search's hits.")
        return unread
    return _answers(read, found, config)


def _language(window: Window) -> str:
    return window.likeliest.part.stored.language


def _candidates(found: Sequence[Found]) -> list[Candidate]:
    """The likeliest windows, without those that mostly repeat a likelier one."""
    chances = note_chances(found)
    every = [
        Candidate(place, window, math.log(chances[place] * window.appeal))
        for place, each in enumerate(found)
        for window in each.shown.windows
        if window.appeal and window.text
    ]
    kept: list[Candidate] = []
    for candidate in sorted(every, key=lambda each: -each.prior):
        if all(2 * candidate.window.overlap(other.window) < len(candidate.window.text) for other in kept):
            kept.append(candidate)
            if len(kept) == _JUDGED:
                break
    return kept


def read_candidates(
    question: str, candidates: list[Candidate], found: Sequence[Found], config: Config, runner: Runner, notices: Notices
) -> list[Candidate]:
    def heading(candidate: Candidate) -> str:
        return " > ".join(filter(None, (found[candidate.place].hit.title, candidate.window.passage.section)))[-200:]

    runner.prepare_reader(config.reader)  # without it, the cross-encoder is not worth its download
    if not reads_only_english(config.reranker) or all(_language(each.window) == ENGLISH for each in candidates):
        try:
            texts = [f"{heading(each)}\n{prose(each.window.text)}" for each in candidates]
            logits = runner.score(config.reranker, question, texts)
            candidates = [each._replace(relevance=logit) for each, logit in zip(candidates, logits, strict=True)]
        except ModelError as error:
            notices.add("rerank_skipped", f"The reranker {label(config.reranker)} is not available: {error}.")
    candidates = sorted(candidates, key=lambda each: -each.value)
    if found[0].shown.result.is_pinned:  # the latest note leads whatever the models say, so it has to be read
        candidates.insert(0, candidates.pop(next((n for n, each in enumerate(candidates) if not each.place), 0)))
    chosen = candidates[:_READ]
    spans = runner.read(config.reader, question, [(heading(each), each.window.text) for each in chosen])
    read = []
    for each, (start, end, margin) in zip(chosen, spans, strict=True):
        evidence = Evidence(margin, each.relevance, found[0].hit.score, each.prior)
        does_answer = start < end and is_answer(question, heading(each), each.window, start, evidence)
        quoted = quotation(each.window, (start, end), margin) if does_answer else None
        read.append(each._replace(margin=margin, answer=quoted))
    return sorted(read, key=lambda each: -each.value) + candidates[_READ:]


def _answers(read: list[Candidate], found: Sequence[Found], config: Config) -> list[Answer]:
    best: dict[int, Candidate | None] = {}
    for candidate in read:
        best.setdefault(candidate.place, candidate)
    best |= {place: None for place in range(len(found)) if place not in best}
    places = list(best)
    # The latest is asked for by date, which no reader knows.
    places.sort(key=lambda place: place if found[place].shown.result.is_pinned else len(found))
    leader = best[places[0]]
    is_answered = bool(leader and leader.answer) and not found[0].hit.weak
    answers = []
    for position, place in enumerate(places):
        hit, scored_as = found[place].hit, found[position].hit  # scores still fall down the list
        answers.append(_scored_as(_at(hit, best[place], is_answered), scored_as))
        if reader_reads_only_english(config.reader) and _language(found[place].shown.windows[0]) != ENGLISH:
            answers[-1] = replace(answers[-1], answers=answers[-1].answers or None)
    return answers


def _at(hit: Hit, candidate: Candidate | None, is_answered: bool) -> Answer:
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
        column=snippet_at(window).column,
        highlights=snippet_at(window).highlights,
    )


def _scored_as(hit: Answer, other: Hit) -> Answer:
    breakdown = {
        route: round(share * other.score / hit.score, 4) for route, share in hit.score_breakdown.items() if hit.score
    }
    return replace(hit, score=other.score, weak=other.weak, score_breakdown=breakdown or other.score_breakdown)


class Evidence(NamedTuple):
    margin: float  # of the reader's best span over "no answer"
    relevance: float  # the cross-encoder's logit
    score: float  # of the search's best hit
    prior: float  # the log of the chance that the search gives the window


def is_answer(question: str, heading: str, window: Window, start: int, evidence: Evidence) -> bool:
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
    return {stems(token, ENGLISH)[0] for token in tokens(text) if token.lower() not in STOP_WORDS[ENGLISH]}


def quotation(window: Window, span: tuple[int, int], margin: float) -> str:
    """Where the reader is unsure, its few words may mislead, so the whole sentence is quoted."""
    start, end = span
    if margin < _SURE_OF_ITS_SPAN:
        start, end = _sentence_at(window, start)[0], _sentence_at(window, end - 1)[1]
    return re.sub(r"^[-*+] +", "", window.text[start:end].strip())


def _sentence_at(window: Window, place: int) -> tuple[int, int]:
    sentences = [each.sentence for each in window.reading.sentences[window.first : window.last + 1]]
    found = next((each for each in sentences if each.end > window.start + place), sentences[-1])
    return found.start - window.start, found.end - window.start


def _is_said_by_another(question: str, window: Window, start: int) -> bool:
    """In a dialogue, what Bo says of himself does not answer a question about Ana. Readers miss that."""
    text = window.reading.stretch.text
    named = {speaker for speaker in re.findall(_SPEAKER, text) if re.search(rf"\b{speaker}\b", question)}
    so_far = re.findall(_SPEAKER, text[: window.start + start + 1])
    if len(named) != 1 or not so_far or so_far[-1] in named:
        return False
    sentence = window.text[slice(*_sentence_at(window, start))]
    is_about_them = re.search(rf"(?<![,!] )\b{named.pop()}(?:['’]s)? |\b(?:[Ss]?[Hh]e|[Yy]ou) ", sentence)
    return not is_about_them or bool(re.search(r"\b(?:I|[Mm]y)\b", sentence))
