"""How a search is to be run."""

import unicodedata
from typing import NamedTuple

from recall import limits
from recall.errors import UsageError
from recall.results import Mode, Values
from recall.search.parameters import WEAK_BELOW
from recall.system.escaping import encodable


class Options(NamedTuple):
    mode: Mode = "hybrid"
    top: int = 10
    also: tuple[str, ...] = ()  # other wordings of the question
    dedupe: bool = True
    rerank: bool = False
    low_score_threshold: float = WEAK_BELOW
    min_score: float = 0
    explain: bool = False
    regex: bool = False
    # No question: its new names count against no note, and it asks for no order.
    is_statement: bool = False
    drops_copies: bool = False  # of files with the same bytes and date, all but the first
    waits_for_models: bool = True  # that `ask` has to download
    passages_read: int = 4  # of each note, in looking for its window


def checked_query(text: str) -> str:
    if len(text) > limits.QUERY_CHARS:
        raise UsageError(
            f"The query has {len(text):,} characters; the limit is {limits.QUERY_CHARS:,}. Shorten it."
        )
    if not text.strip():
        raise UsageError(
            'The query is empty. Say what to look for, as in: recall search "why did we choose Postgres"'
        )
    return unicodedata.normalize("NFC", encodable(text)).strip() or "?"


def checked_budget(tokens: int) -> int:
    """In characters."""
    if not 10 <= tokens <= limits.CONTEXT_TOKENS:
        raise UsageError(
            f"--tokens must be between 10 and {limits.CONTEXT_TOKENS:,}, not {tokens}."
        )
    return tokens * limits.CHARACTERS_PER_TOKEN


def without_syntax(text: str) -> str:
    """Make a query of text whose quotes and dashes were not meant as phrases and exclusions."""
    return " ".join(word.lstrip("-") for word in text.replace('"', " ").split())


def checked_wordings(also: Values) -> tuple[str, ...]:
    """Check the other wordings of a question, and drop the blank and the repeated ones."""
    given = [also] if isinstance(also, str) else also
    wordings = tuple(dict.fromkeys(checked_query(text) for text in given if text.strip()))
    if len(wordings) > limits.WORDINGS:
        advice = "Two or three are enough."
        raise UsageError(f"--also takes at most {limits.WORDINGS} wordings. {advice}")
    return wordings
