"""Reads a query: plain words, "phrases" and -exclusions. Nothing else is syntax, and nothing is an error."""

import re
from datetime import date
from typing import NamedTuple

from recall.analysis import languages
from recall.analysis.periods import find_period
from recall.analysis.words import fold, folded_words, one_width, tokens
from recall.store.index import moment

_SYNTAX = (
    r'(?<=\s)-(?:["“”](?P<unwanted>[^"“”]+)["“”]|(?P<word>[^\W\d_]\S*|\d+[^\W\d]\S*))|["“”](?P<phrase>[^"“”]+)["“”]'
)


class Query(NamedTuple):
    text: str  # without its exclusions and quotes
    phrases: list[str]
    excluded: list[str]
    language: str | None  # if its words tell
    likely_language: str
    period: list[tuple[int, int]]  # first and last moments, the likeliest reading first
    period_words: str

    @property
    def is_question(self) -> bool:
        return re.search(languages.QUESTION_WORDS, fold(self.text)) is not None

    def period_fit(self, when: int) -> float:
        """1 inside the time that the question names, less in an earlier year's, 0 outside."""
        for number, (first, last) in enumerate(self.period):
            if first <= when <= last:
                return 0.85**number
        return 0


def parse_query(text: str, today: date, date_order: str | None, usual_language: str) -> Query:
    phrases: list[str] = []
    excluded: list[str] = []

    def take(match: re.Match[str]) -> str:
        words = match["phrase"] or match["unwanted"] or match["word"]
        if tokens(words):
            (phrases if match["phrase"] else excluded).append(words.strip())
        return f" {words} " if match["phrase"] else ""

    text = text if text.isascii() else one_width(text)
    plain = " ".join((re.sub(_SYNTAX, take, text) if re.search(r'["“”]|\s-', text) else text).split())
    period = find_period(plain, today, date_order)
    ranges = [(moment(str(first)), moment(str(last), "23:59:59")) for first, last in period.ranges] if period else []
    language = languages.detect(plain, folded_words(plain))
    return Query(plain, phrases, excluded, language, language or usual_language, ranges, period.words if period else "")
