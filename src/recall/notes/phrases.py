"""Finds exact wording: the keyword index narrows the passages down, and their text decides."""

import re
from collections.abc import Iterator

from recall.parsing.markup import visible
from recall.store import fulltext
from recall.store.fulltext import PassageText
from recall.store.index import Index
from recall.store.selection import Selection
from recall.text.analyzer import (
    LONGEST_TERM,
    character_pairs,
    fold,
    is_unspaced,
    phrase_pattern,
    pieces,
    stems,
    tokens,
)
from recall.text.variants import unified

_MAX_TERMS = 24


def candidates(
    index: Index, wording: str, selection: Selection, limit: int = -1
) -> list[PassageText]:
    """Find the passages that hold these words near one another."""
    by_language = (list(_terms(wording, language))[:_MAX_TERMS] for language in index.stemmers())
    expression = " OR ".join(dict.fromkeys(fulltext.near(terms) for terms in by_language if terms))
    return fulltext.texts_matching(index, expression, selection, limit) if expression else []


def with_phrase(index: Index, phrase: str, selection: Selection) -> list[PassageText]:
    pattern = phrase_pattern(phrase)
    return [row for row in candidates(index, phrase, selection) if _holds(pattern, row.text)]


def _holds(pattern: re.Pattern[str], text: str) -> bool:
    """As it is written, or as a reader sees it."""
    return any(pattern.search(unified(fold(reading))) for reading in {text, visible(text)})


def _terms(wording: str, language: str) -> Iterator[str]:
    for token in tokens(wording):
        if is_unspaced(token):
            yield from character_pairs(token)
        else:
            yield from (
                stems(piece, language)[0] for piece in pieces(token) if len(piece) <= LONGEST_TERM
            )
