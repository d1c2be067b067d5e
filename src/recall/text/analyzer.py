"""The analyzer: text becomes the terms that the index holds and a query looks for."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache, lru_cache

from recall.text import snowball
from recall.text.languages import UNSPACED, stemming_language
from recall.text.variants import unified

# Stored with each note: a change to the analyzer or the stemmer re-reads the notes.
VERSION = f"3/{snowball.VERSION}"
LONGEST_TERM = 80
_MARKS = "\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0981-\u0dff"
_POSSESSIVES = ("'s", "'S", "’s", "’S")
_IDENTIFIER_MARKS = frozenset("-._+#")
_MARKS_AS_SPACES = str.maketrans("-._+#,", " " * 6)
_ONLY_LETTERS = bytes(byte if chr(byte).isalpha() else ord(" ") for byte in range(256))
_CACHED_WORDS = 200_000
# A flag is two letters. Skin tones, from 1F3FB to 1F3FF, are left out.
_EMOJI = (
    "[\U0001f1e6-\U0001f1ff]{2}"
    "|[\u231a-\u23ff\u2600-\u27bf\u2b05-\u2b55\U0001f300-\U0001f3fa\U0001f400-\U0001faff]"
)
_THOUSANDS_COMMA = r"(?<=[0-9]),(?=[0-9]{3}(?![0-9]))"
# Unicode decomposes none of these, but people type them without the stroke.
_PLAIN_LETTERS = str.maketrans(
    {
        "ł": "l",
        "ø": "o",
        "đ": "d",
        "ð": "d",
        "ħ": "h",
        "ŧ": "t",
        "ı": "i",
        "æ": "ae",
        "œ": "oe",
        "þ": "th",
    }
)


@cache
def _token_pattern(ascii_only: bool) -> re.Pattern[str]:
    """Unicode classes take milliseconds to compile, which a plain query need not pay."""
    letter = "[A-Za-z0-9]" if ascii_only else rf"(?:[^\W_{UNSPACED}]|[{_MARKS}])"
    word = (
        rf"{letter}++(?:(?:[-.'’]|_++|{_THOUSANDS_COMMA}){letter}++)*+(?:(?:\+\+|#)(?!{letter}))?"
    )
    return re.compile(word if ascii_only else f"[{UNSPACED}]+|{word}|{_EMOJI}")


def tokens(text: str) -> list[str]:
    """Words, identifiers and unspaced runs as they are written, in one width."""
    if text.isascii():
        return _token_pattern(True).findall(text)
    return _token_pattern(False).findall(one_width(text))


def one_width(text: str) -> str:
    # NFKC would spell ™ as TM and glue it to its word; soft hyphens and joiners sit inside words
    # unseen.
    return unicodedata.normalize(
        "NFKC", re.sub("[\u00ad\u200b-\u200d\ufeff]", "", text).replace("™", " ")
    )


@lru_cache(maxsize=128)  # the wordings of one question mostly find the same passages
def token_spans(text: str) -> Sequence[tuple[int, int, str]]:
    """List each token with its place in `text` itself."""
    return [
        (match.start(), match.end(), match[0] if match[0].isascii() else one_width(match[0]))
        for match in _token_pattern(text.isascii()).finditer(text)
    ]


def is_unspaced(token: str) -> bool:
    return token >= "\u0e00" and re.match(f"[{UNSPACED}]", token) is not None


def fold(text: str) -> str:
    """Remove differences of case, width and accents.

    Kana keep their voicing marks: バス is not パス.
    """
    if text.isascii():
        return text.lower()
    decomposed = unicodedata.normalize("NFKD", text.casefold().replace("’", "'")).lower()
    return unicodedata.normalize("NFC", re.sub("[\u0300-\u036f]", "", decomposed)).translate(
        _PLAIN_LETTERS
    )


def folded_words(text: str) -> list[str]:
    """A quick split for language detection and the spelling list, which need no identifiers."""
    if text.isascii():
        return text.encode().translate(_ONLY_LETTERS).lower().decode().split()
    return re.findall(r"[^\W\d_]+", fold(text))


def name_key(name: str) -> str:
    """What two spellings of one name have in common: `Trip_Plan` and `trip plan`."""
    return " ".join(fold(name).replace("_", " ").replace("-", " ").split())


def stems(word: str, language: str) -> list[str]:
    """The stem of the word without its accents, then that of the word as written where it differs.

    Stemmers rely on accents and people leave them out, so only both together match either way.
    """
    stem = snowball.stemmer(stemming_language(language))
    if word.isascii():
        return [(stem(word.lower()) or word.lower()).replace("'", "")]
    found = [stem(fold(word)) or fold(word)]
    if (written := fold(stem(word.casefold().replace("’", "'")))) not in ("", found[0]):
        found.append(written)
    return [term.replace("'", "") for term in found]


def with_enye(word: str, language: str) -> list[str]:
    """Give a word a term of its own if it has an ñ, which is a letter: campaña is no campana."""
    lower = word.lower()
    if "ñ" not in lower or not lower.isalpha():
        return []
    stem = snowball.stemmer(stemming_language(language))(lower) or lower
    return ["ñ".join(map(fold, stem.split("ñ")))] if "ñ" in stem else []


def pieces(token: str) -> list[str]:
    """The stretches between an identifier's punctuation."""
    if token.isascii() and "'" not in token:
        return token.translate(_MARKS_AS_SPACES).split()
    return [piece for piece in re.split(r"[-._+#,]+|(?<=^[lLdD])['’]", token) if piece]


def parts(token: str) -> list[str]:
    """The words of an identifier, split at punctuation and at changes of case.

    A plain word has none.
    """
    if token.isalpha() and (token[1:].islower() or token.isupper()):
        return []
    humps = r"(?<=[a-z]{2})(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})"
    found = (
        pieces(token)
        if token.islower()
        else [part for piece in pieces(token) for part in re.split(humps, piece)]
    )
    return found if found != [token] else []


def whole_terms(token: str, language: str) -> list[str]:
    """The terms for a token taken as one piece. Identifiers with punctuation are not stemmed."""
    if not token.isalnum():
        token = token[:-2] if token.endswith(_POSSESSIVES) else token
        token = token.replace(",", "")
        if not _IDENTIFIER_MARKS.isdisjoint(token):
            written = fold(token).replace("'", "")
            written = written[1:] if written[:1] == "v" and written[1:2].isdecimal() else written
            return [written, *_joined_terms(token, language)]
    return stems(token, language)


def _joined_terms(token: str, language: str) -> list[str]:
    """Wi-Fi is also written wifi, and 18.400 is also 18400."""
    if re.fullmatch(r"[^\W\d_]+-[^\W_]+|[1-9][0-9]{0,2}(?:\.[0-9]{3})+", token):
        return stems(token.replace("-", "").replace(".", ""), language)[:1]
    return []


def character_pairs(run: str) -> list[str]:
    run = unified(run)
    return [run[start : start + 2] for start in range(len(run) - 1)] or [run]


def stands_alone(character: str) -> bool:
    """Whether one character of an unspaced script can be a word: Han and Hangul can, kana
    cannot.
    """
    return character >= "\u3400"


def _unspaced_terms(run: str) -> list[str]:
    terms = []
    for start, character in enumerate(run):
        if stands_alone(character) or len(run) == 1:
            terms.append(character)
        if start + 1 < len(run):
            terms.append(run[start : start + 2])
    return terms


def token_terms(token: str, language: str) -> list[str]:
    """Every term that a token is indexed under."""
    # Most are.
    if token.isascii() and token.isalpha() and token[1:].islower() and len(token) <= LONGEST_TERM:
        return stems(token, language)
    if is_unspaced(token):
        return _unspaced_terms(unified(token))
    terms = whole_terms(token, language) if len(token) <= LONGEST_TERM else []
    terms += with_enye(token, language) if terms else []
    if finest := parts(token):
        # `load_config.py` also holds `load_config`, `pg-3.11.4` holds `3.11.4`, and `GitHub-hosted`
        # holds `GitHub`.
        inner = [piece for mark in ".-" if mark in token for piece in token.split(mark)] + pieces(
            token
        )
        words = {token, *finest}
        for piece in (*dict.fromkeys(piece for piece in inner if piece not in words), *finest):
            if len(piece) <= LONGEST_TERM:
                terms += _terms_of_piece(piece, language)
    return terms


_terms_of_piece = lru_cache(maxsize=50_000)(whole_terms)


class _TermCache(dict[str, str]):
    """Token to its terms. Most tokens repeat, and a dict lookup is what keeps ingest fast."""

    def __init__(self, language: str) -> None:
        self.language = language

    def __missing__(self, token: str) -> str:
        terms = " ".join(token_terms(token, self.language))
        if len(token) <= 24:
            if len(self) > _CACHED_WORDS:
                self.clear()
            self[token] = terms
        return terms


_term_cache = cache(_TermCache)


def cached_terms(token: str, language: str) -> list[str]:
    return _term_cache(stemming_language(language))[token].split()


def analyze(text: str, language: str) -> str:
    """The terms of `text` in order, separated by spaces."""
    return " ".join(map(_term_cache(stemming_language(language)).__getitem__, tokens(text)))


def phrase_pattern(phrase: str) -> re.Pattern[str]:
    """Matches the phrase in folded, simplified text, whatever spaces, punctuation or markup stand
    between its words.
    """
    words = [unified(fold(token)) for token in tokens(phrase)]
    if not words:
        return re.compile("(?!)")
    edge = "[a-z0-9\u00df-\u052f]"
    body = r"[\W_]*".join(map(re.escape, words))
    before = "" if is_unspaced(words[0]) else f"(?<!{edge})"
    return re.compile(before + body + ("" if is_unspaced(words[-1]) else f"(?!{edge})"))
