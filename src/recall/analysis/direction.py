"""Whether a question asks for the latest on its subject, or for the first."""

import re

_NEWS = r"(?: (?:status|state|position|update|news|word|thinking|time|mention)s?\b)?"
# "How long did it last" and "which comes first" end on the word; a last name and first aid are other things.
_ORDINAL = r"(?= (?!names?\b|aid\b|class\b|quarter|half|floor|for\b|in\b|when\b|long|and\b|of\b|to\b)\w)"
_LATEST = (
    rf"\b(?:latest|newest|most recent(?:ly)?|currently|(?<!at )last{_ORDINAL}|current{_ORDINAL}){_NEWS}"
    r"|\b(?:lo )?[uú]ltim[oa]\b|\bm[aá]s reciente\b|\bactualmente\b|\bestado actual\b|最新|最后一次|目前|現在の|最後に"
)
_FIRST = (
    rf"\b(?:earliest|originally|(?<!-)first{_ORDINAL}){_NEWS}"
    r"|\b(?:por )?primera vez\b|最早|最初|第一次|初めて"
)
_CUES = ("last", "latest", "newest", "recent", "current", "first", "earliest", "original", "ultim", "actual", "primera")


def find_direction(question: str) -> tuple[int, str]:
    """1 for the latest, -1 for the first, else 0; and the words that say so."""
    if question.isascii() and not any(cue in question.lower() for cue in _CUES):
        return 0, ""
    for direction, pattern in ((1, _LATEST), (-1, _FIRST)):
        match = re.search(pattern, question, re.IGNORECASE)
        is_part_of_a_name = match and match.start() > 0 and match[0].istitle()
        # "In the first version" says which one is meant, and asks for no order.
        only_describes = match and re.search(
            r"(?i)^why\b|\b(?:in|of|for|from|to|on) (?:the|a|our) $", question[: match.start()]
        )
        if match and not is_part_of_a_name and not only_describes and len(match[0]) < len(question.strip("?？ ")):
            return direction, match[0]
    return 0, ""
