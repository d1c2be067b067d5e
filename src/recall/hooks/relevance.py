"""Whether notes clearly bear on a prompt.

Most prompts are about the work in hand, and deserve silence.
"""

import re

from recall.results import Hit
from recall.text.analyzer import analyze, character_pairs, fold, is_unspaced, stems, tokens
from recall.text.lang import ANY

_HIRAGANA = "[ぁ-ゟ]"  # it spells endings and particles
# Any session says these, so they are no sign of a subject.
_EVERYDAY = set(analyze(" ".join(ANY.everyday), "english").split())
_MIN_SCORE = 0.35
_SURE_SCORE = 0.6  # by meaning alone
_ENOUGH_WORDS = 3


def subjects(text: str) -> set[str]:
    words = []
    for token in tokens(text):
        if is_unspaced(token):
            words += [
                pair
                for run in re.sub(ANY.particles, " ", token).split()
                for pair in character_pairs(run)
                if not re.search(_HIRAGANA, pair)
            ]
        elif fold(token) not in ANY.stop_words and len(token) > 1:
            words.append(stems(token, "english")[0])
    return {word for word in words if not word.isdecimal()} - _EVERYDAY


def bears_on(hit: Hit, wanted: set[str]) -> bool:
    shared = len(wanted & subjects(f"{hit.title} {hit.section} {hit.snippet}"))
    has_the_words = shared >= _ENOUGH_WORDS or 2 * shared >= len(wanted)
    return hit.score >= _MIN_SCORE and (
        has_the_words or (hit.score >= _SURE_SCORE and len(wanted) > 1)
    )
