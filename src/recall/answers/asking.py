"""A cross-encoder picks among a search's best windows, and a reader marks the words that answer, if any do."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from recall.analysis.languages import ENGLISH, detect
from recall.analysis.markup import prose
from recall.analysis.words import folded_words
from recall.answers import verdict
from recall.answers.chances import note_chances
from recall.answers.quotes import quote_of
from recall.config import Config
from recall.errors import ModelError
from recall.models.catalog import label, reader_reads_only_english, reads_only_english
from recall.models.runner import Runner
from recall.records import Answer, Hit
from recall.reporting import Notices
from recall.search.citing import snippet_at
from recall.search.pipeline import Found
from recall.search.windows.window import Window

NOTES_CONSIDERED = 10
PASSAGES_OF_A_NOTE = 6
_JUDGED = 28  # windows that the cross-encoder sees
_READ = 8  # and the reader
_LONGEST_QUESTION = 400
# Weights beside the log of the search's own chance. Both models give logits.
_RELEVANCE_WEIGHT = 0.5
_MARGIN_WEIGHT = 0.3


class Candidate(NamedTuple):
    place: int  # of its note among the hits
    window: Window
    prior: float  # the log of the chance that the search gives it
    relevance: float = 0
    margin: float | None = None  # of the reader's best span over "no answer"; None if it was not read
    answer: str | None = None

    @property
    def value(self) -> float:
        return self.prior + _RELEVANCE_WEIGHT * self.relevance + _MARGIN_WEIGHT * (self.margin or 0)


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
        evidence = verdict.Evidence(margin, each.relevance, found[0].hit.score, each.prior)
        does_answer = start < end and verdict.answers(question, heading(each), each.window, start, evidence)
        quoted = verdict.quotation(each.window, (start, end), margin) if does_answer else None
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
