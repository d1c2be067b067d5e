"""Whether what the reader marked is an answer, and which words of it to quote."""

import re

from recall.search.windows.window import Window

# In logits, beside the reader's margin over "no answer".
_RELEVANCE_WEIGHT = 0.3
_SCORE_WEIGHT = 16
_WORDS_WEIGHT = -4  # a reader doubts any paraphrase, so its doubt says more where the question's own words stand
_ANSWERS_FROM = -1.5
_SURE_OF_ITS_SPAN = 0
_SPEAKER = r"(?m)^\W{0,4}([A-Z]\w+)\W{0,2}:"


def answers(question: str, window: Window, start: int, margin: float, relevance: float, score: float) -> bool:
    words = max(each.features.passage_words for each in window.reading.sentences[window.first : window.last + 1])
    certainty = margin + _RELEVANCE_WEIGHT * relevance + _SCORE_WEIGHT * score + _WORDS_WEIGHT * words
    return certainty > _ANSWERS_FROM and not _is_said_by_another(question, window, start)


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
