"""Whether what the reader marked is an answer, and which words of it to quote."""

import re
from typing import NamedTuple

from recall.analysis import cues
from recall.analysis.languages import ENGLISH, STOP_WORDS
from recall.analysis.words import stems, tokens
from recall.search.windows.window import Window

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


class Evidence(NamedTuple):
    margin: float  # of the reader's best span over "no answer"
    relevance: float  # the cross-encoder's logit
    score: float  # of the search's best hit
    prior: float  # the log of the chance that the search gives the window


def answers(question: str, heading: str, window: Window, start: int, evidence: Evidence) -> bool:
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
