"""Reads what a question asks for, by the cue words of each language."""

import re
from typing import NamedTuple

from recall.text.analyzer import fold
from recall.text.lang import ANY


class Asks(NamedTuple):
    is_question: bool
    why: bool
    decision: bool
    whether: bool
    form: str | None  # a pattern for the amount or the time that is asked for


def read_question(question: str) -> Asks:
    text = fold(question)

    def says(pattern: str) -> bool:
        return re.search(pattern, text) is not None

    form = ANY.amount if says(ANY.asks_amount) else ANY.time if says(ANY.asks_time) else None
    return Asks(
        is_question=says(ANY.question),
        why=says(ANY.asks_why),
        decision=says(ANY.asks_decision),
        whether=says(ANY.asks_whether),
        form=form,
    )


def find_direction(question: str) -> tuple[int, str]:
    """Return 1 for the latest, -1 for the first, else 0; and the words that say so."""
    if len(question.split()) == 1 and question.isascii():
        return 0, ""
    for direction, pattern in ((1, ANY.latest), (-1, ANY.first)):
        match = re.search(pattern, question, re.IGNORECASE)
        if not match:
            continue
        is_part_of_a_name = match.start() > 0 and match[0].istitle()
        only_describes = re.search(ANY.only_describes, question[: match.start()].lower())
        is_all = len(match[0]) >= len(question.strip("?？ "))
        if not (is_part_of_a_name or only_describes or is_all):
            return direction, match[0]
    return 0, ""
