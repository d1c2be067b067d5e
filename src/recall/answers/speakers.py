"""Who says a sentence, in a note that records talk as `Ana: …`."""

import re
from collections import Counter

from recall.notes.entities import mention_pattern
from recall.search.snippets.windows import ScoredSentence, Segment

_SPEAKER = r"(?m)^[ \t]*(?:[-*+] +)?[*_]*([^\W\d_][\w .'-]{0,30}?)[*_]*[:：]"


def is_said_by_another(question: str, segment: Segment, sentence: ScoredSentence) -> bool:
    """Tell whether the question names a speaker who neither says the sentence nor is named in it."""
    labels = list(re.finditer(_SPEAKER, segment.text))
    # A label that stands once, as "Note:" does, is no one taking turns.
    speakers = [name for name, turns in Counter(each[1] for each in labels).items() if turns > 1]
    asked_about = [name for name in speakers if _names(question, name)]
    earlier = [each for each in labels if each.start() <= sentence.start]
    if not (asked_about and earlier):
        return False
    turn = earlier[-1]
    has_ended = "\n\n" in segment.text[turn.end() : sentence.start]
    if has_ended or turn[1] not in speakers or turn[1] in asked_about:
        return False
    words = segment.text[sentence.start : sentence.end]
    return not any(_names(words, name) for name in asked_about)


def _names(text: str, name: str) -> bool:
    return mention_pattern([name], any_case=True).search(text) is not None
