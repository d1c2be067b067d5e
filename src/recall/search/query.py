"""Reads a query: plain words, "phrases" and -exclusions.

Nothing else is syntax, and nothing is an error.
"""

import re
from datetime import date
from typing import NamedTuple

from recall.search.parameters import PERIOD_BOOST
from recall.store.index import moment
from recall.text import languages
from recall.text.analyzer import folded_words, one_width, tokens
from recall.text.cues import Asks, find_direction, read_question
from recall.text.periods import find_period

_SYNTAX = (
    r'(?<=\s)-(?:["“”](?P<unwanted>[^"“”]+)["“”]|(?P<word>[^\W\d_]\S*|\d+[^\W\d]\S*))'
    r'|["“”](?P<phrase>[^"“”]+)["“”]'
)


class Query(NamedTuple):
    text: str  # without its exclusions and quotes
    phrases: list[str]
    excluded: list[str]
    language: str | None  # if its words tell
    likely_language: str
    period: list[tuple[int, int]]  # first and last moments, the likeliest reading first
    period_words: str
    asks: Asks
    direction: int = 0  # 1 asks for the latest, -1 for the first
    direction_words: str = ""

    @property
    def subject(self) -> str:
        """The text without "the latest on", which no note about the subject needs to say."""
        return self.text.replace(self.direction_words, " ") if self.direction else self.text

    def is_in_period(self, when: int) -> bool:
        return any(first <= when <= last for first, last in self.period)

    def period_boost(self, when: int) -> float:
        return PERIOD_BOOST if self.period and self.is_in_period(when) else 1


def parse_query(text: str, today: date, date_order: str | None, usual_language: str) -> Query:
    phrases: list[str] = []
    excluded: list[str] = []

    def take(match: re.Match[str]) -> str:
        words = match["phrase"] or match["unwanted"] or match["word"]
        if tokens(words):
            (phrases if match["phrase"] else excluded).append(words.strip())
        return f" {words} " if match["phrase"] else ""

    text = text if text.isascii() else one_width(text)
    plain = " ".join(
        (re.sub(_SYNTAX, take, text) if re.search(r'["“”]|\s-', text) else text).split()
    )
    period = find_period(plain, today, date_order)
    ranges = (
        [(moment(str(first)), moment(str(last), "23:59:59")) for first, last in period.ranges]
        if period
        else []
    )
    language = languages.detect(plain, folded_words(plain))
    period_words = period.words if period else ""
    direction, direction_words = (0, "") if period or phrases else find_direction(plain)
    likely_language = language or usual_language
    return Query(
        plain,
        phrases,
        excluded,
        language,
        likely_language,
        ranges,
        period_words,
        read_question(plain),
        direction,
        direction_words,
    )
