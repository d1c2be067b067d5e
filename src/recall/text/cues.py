"""Words that tell what a question asks for, and where a note gives that.

All are matched in lower case.
"""

import re
from functools import lru_cache

from recall.text.analyzer import folded_words

# A question's form, and what its answer is likely to hold.
_ASKS_WHY = r"\bwhy\b|\breasons?\b|\brationale\b|por qu[eé]|为什么|為什麼|なぜ|理由"
_OPEN_QUESTION = r"^\W*(?:wh|how|qu[eéi]|cu[aá]|d[oó]nde)|什么|谁|哪|多少|何|誰|どこ|いつ"
_OUTCOME_WORDS = r"decid|decisi[oó]n|resolv|happened|outcome|acord|决定|決定|结论|結論"
_ASKS_OUTCOME = rf"{_OUTCOME_WORDS}|agree|position|conclu|\bcho+se|\bpick|\b(?:did|are) we\b"
_ASKS_WHETHER = r"^(?:can|could|do|does|did|is|are|will|was|were|should|has|have)\b|吗|嗎|是否"
_ASKS_AMOUNT = r"\bhow (?:many|much|long|often|big|old)\b|cu[aá]nt[oa]|多少|いくつ|いくら"
_ASKS_TIME = r"^when\b|\bwhat (?:date|day|year|time)\b|cu[aá]ndo|什么时候|いつ"
_AMOUNT = r"(?<![\w#/.-])\d|\b(?:two|three|four|five|six|ten|once|twice)\b"
_TIME = r"\b(?:\d{4}|\d\d?(?:st|nd|rd|th)|yesterday|tomorrow|ago|\w+day|week|weekend|month|year|night)\b|\d[月日年]"

_QUESTION_WORDS = {"what", "how", "who", "when", "where", "que", "como", "quien", "cuando", "donde"}
_WHY_NAMED = 0.4
_OTHER_WAYS = "alternativ|option|rejected|considered|备选|代替"
# A question's form, and the heading that answers it. The first that fits counts.
_ASKED_HEADINGS = {
    r"\bwhy\b.*(?:n['’]t|\bnot\b|\bnever\b)|\b(?:instead|rather than|versus|vs|alternatives?|options?|reject\w*)\b"
    r"|\b(?:turn\w* down|rul\w+ out|discard\w*)\b|por qu[eé] no|为什么不": _OTHER_WAYS,
    r"\b(?:downsides?|drawbacks?|risks?|dangers?|consequences?|trade-?offs?)\b": "conse[qc]uenc|risk|drawback",
    _ASKS_WHY: r"\bwhy\b|por qu[eé]|rationale|motiva|reason|context|理由|背景|原因",
    r"\bwho (?:was|were|came|attended)\b": r"attend|present|participant",
}
REASON = r"\b(?:because|since|due to|so that|reason|in order to|to avoid|porque|debido a)\b|因为|因為|ため|ので"
DENIAL = r"\b(?:not|no|never|cannot|only|instead|against|nunca|solo)\b|n['’]t|不|没|ない|ません"
DECISION_WORD = (
    r"\b(?:we(?: will|'ll|’ll| are going to| chose| should)|decid\w+|decisi[oó]n|agreed?|consensus|conclu\w+|resolved"
    r"|resolution|outcome|approved|settled|acord\w+)\b|决定|決定|结论|結論|合意"
)
DECISION_HEADING = (
    r"decisi[oó]n|outcome|conclusi|resolution|consensus|proposal|solution"
    r"|acuerdo|决定|決定|决议|结论|結論"
)
BOILERPLATE_HEADING = (
    r"^(?:status|attend\w+|references?|reviews?|links?|see also|related"
    r"|(?:table of )?contents|agenda)\W*$"
)

_NEWS = r"(?: (?:status|state|position|update|news|word|thinking|time|mention)s?\b)?"
# "How long did it last" and "which comes first" end on the word; a last name and first aid are
# other things.
_ORDINAL = (
    r"(?= (?!names?\b|aid\b|class\b|quarter|half|floor|for\b|in\b|when\b|long|and\b|of\b|to\b)\w)"
)
_LATEST = (
    rf"\b(?:latest|newest|most recent(?:ly)?|currently|(?<!at )last{_ORDINAL}|current{_ORDINAL}){_NEWS}"
    r"|\b(?:lo )?[uú]ltim[oa]\b|\bm[aá]s reciente\b|\bactualmente\b|\bestado actual\b|最新|最后一次|目前|現在の|最後に"
)
_FIRST = (
    rf"\b(?:earliest|originally|(?<!-)first{_ORDINAL}){_NEWS}"
    r"|\b(?:por )?primera vez\b|最早|最初|第一次|初めて"
)
_DIRECTION_CUES = (
    "last",
    "latest",
    "newest",
    "recent",
    "current",
    "first",
    "earliest",
    "original",
    "ultim",
    "actual",
    "primera",
)


def names_heading(question: str, heading: str) -> float:
    """A record's What and How sections answer no more of the questions with those words than of
    others.

    Its Why section does: a little for a question that opens with the word, and not at all for why
    not.
    """
    words = folded_words(question)
    if heading == "why" and words[:1] == ["why"]:
        return _WHY_NAMED if asked_heading(question) == _ASKED_HEADINGS[_ASKS_WHY] else 0
    return heading in words and heading not in _QUESTION_WORDS


@lru_cache(maxsize=1)
def asks_why(question: str) -> bool:
    return re.search(_ASKS_WHY, question.lower()) is not None


def asks_outcome(question: str) -> bool:
    return not asks_why(question) and re.search(_ASKS_OUTCOME, question.lower()) is not None


def asks_a_fact(question: str) -> bool:
    """Such as a name, a number or a place; not a reason, an outcome, or a yes or no."""
    lower = question.lower()
    return (
        bool(re.search(_OPEN_QUESTION, lower))
        and not asks_why(lower)
        and not re.search(_OUTCOME_WORDS, lower)
    )


def asks_whether(question: str) -> bool:
    return re.search(_ASKS_WHETHER, question.lower()) is not None


@lru_cache(maxsize=1)
def asked_heading(question: str) -> str | None:
    return next(
        (heading for form, heading in _ASKED_HEADINGS.items() if re.search(form, question.lower())),
        None,
    )


def expected_form(question: str) -> str | None:
    """A pattern for the amount or the time that the question asks for."""
    if re.search(_ASKS_AMOUNT, question.lower()):
        return _AMOUNT
    return _TIME if re.search(_ASKS_TIME, question.lower()) else None


def find_direction(question: str) -> tuple[int, str]:
    """1 for the latest, -1 for the first, else 0; and the words that say so."""
    if question.isascii() and not any(cue in question.lower() for cue in _DIRECTION_CUES):
        return 0, ""
    for direction, pattern in ((1, _LATEST), (-1, _FIRST)):
        match = re.search(pattern, question, re.IGNORECASE)
        is_part_of_a_name = match and match.start() > 0 and match[0].istitle()
        # "In the first version" says which one is meant, and asks for no order.
        only_describes = match and re.search(
            r"(?i)^why\b|\b(?:in|of|for|from|to|on) (?:the|a|our) $", question[: match.start()]
        )
        if (
            match
            and not is_part_of_a_name
            and not only_describes
            and len(match[0]) < len(question.strip("?？ "))
        ):
            return direction, match[0]
    return 0, ""
