"""Which language a text is in, and which of its words carry no subject."""

import re
from collections.abc import Iterable
from functools import cache

from recall.text.lang import LANGUAGES, others

ENGLISH = "english"
# Unspaced scripts are indexed as character pairs and need no stemmer. Latin words inside them are
# read as English.
UNSTEMMED = ("chinese", "japanese", "korean", "other")
CODES = {
    "en": "english", "es": "spanish", "fr": "french", "de": "german", "pt": "portuguese", "it": "italian",
    "nl": "dutch", "ru": "russian", "zh": "chinese", "ja": "japanese", "ko": "korean",
}  # fmt: skip

HAN = "\u3005-\u3007\u3400-\u4dbf\u4e00-\u9fff\U00020000-\U0003134f"
KANA = "\u3041-\u3096\u309d\u309e\u30a1-\u30fa\u30fc-\u30fe"
HANGUL = "\uac00-\ud7a3"
UNSPACED = f"{HAN}{KANA}{HANGUL}\u0e01-\u0e4e"

STOP_WORDS = {name: words.stop_words for name, words in LANGUAGES.items() if words.stop_words}
STOP_WORDS |= others.STOP_WORDS


_ANY_STOP_WORD = frozenset[str]().union(*STOP_WORDS.values())


@cache
def _script(characters: str) -> re.Pattern[str]:
    return re.compile(f"[{characters}]")


def detect(text: str, words: Iterable[str], least: int = 2) -> str | None:
    """The language of `text`, whose folded words are `words`; None with fewer than `least` of its
    stop words.
    """
    if not text.isascii() and (language := by_script(text)):
        return language
    distinct = set(words)
    common = distinct & _ANY_STOP_WORD
    votes = {language: len(common & stop_words) for language, stop_words in STOP_WORDS.items()}
    best = max(votes, key=votes.__getitem__)  # ties go to the earlier, commoner language
    if best == ENGLISH:
        return ENGLISH if votes[best] >= least else None
    # Letters and short words turn up in any language as flags, names and abbreviations.
    distinctive = sum(len(word) > 1 for word in (distinct & STOP_WORDS[best]) - STOP_WORDS[ENGLISH])
    if distinctive >= least and votes[best] * 16 >= min(len(distinct), 80):
        return best
    if ("¿" in text or "ñ" in text) and not votes[ENGLISH]:
        return "spanish"
    return ENGLISH if votes[ENGLISH] >= least else None


def by_script(text: str) -> str | None:
    sample = text[:2000]
    latin = len(_script("A-Za-zÀ-ɏ").findall(sample))
    other = sum(map(str.isalpha, sample)) - latin
    if not other:
        return None
    han, kana, hangul = (len(_script(script).findall(sample)) for script in (HAN, KANA, HANGUL))
    if (han + kana + hangul) * 6 > latin:  # one such character says as much as several letters
        return "korean" if hangul > han + kana else "japanese" if kana * 10 > han else "chinese"
    if other > latin:
        return "russian" if _script("а-я").search(sample) else "other"
    return None


def stemming_language(language: str) -> str:
    return ENGLISH if language in UNSTEMMED else language
