"""Finds a model's quotation in the text that it was sent, whatever its spacing and markup."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache

from recall.results import Span
from recall.text.analyzer import is_unspaced

# Markup that has letters or digits of its own, which a model may copy or leave out.
_MARKUP = (
    r"\]\([^()\s]*\)"  # a link's address
    r"|\[\[[^\[\]|\n]*\|"  # the target of a wikilink that has a label
    r"|</?[A-Za-z]\w*(?: [^<>=\n]*=[^<>\n]*)? ?/?>"
    r"|&#?\w+;"
    r"|(?m:^[ \t>]*+(?:[-*+] |\d+[.)] ))"
)
# Punctuation that changes what is said: 1.5, 2-3, -5, < 5, C++.
_SIGNIFICANT = r"(?<=\d)[.,:/-](?=\d)|(?<!\w)-(?=\d)|(?<!\n)(?<!^)[<>≤≥](?==? ?\d)|(?<=[\w+])[+#]"
_INSIDE_A_WORD = (
    r"(?<=[^\W_])(?:[^\W_]|['’][^\W\d_])|(?<=\d)[.,]\d|(?<=\d[.,])\d|(?<=\w-)\d|(?<=[ (]-)\d"
)
_OPENING_MARKS = "*_`~["
_CLOSING_MARKS = "*_`~]"


def find_quotation(quotation: str, text: str) -> Span | None:
    """Return where the text holds the quotation, by choice letter for letter. None if nowhere."""
    spans = list(_matches(quotation, text))
    exact = [span for span in spans if text[slice(*span)] == quotation.strip()]
    return next(iter(exact or spans), None)


def _matches(quotation: str, text: str) -> Iterator[Span]:
    for skips_markup in (False, True):
        wanted, own_places = _comparable(quotation, skips_markup)
        letters, places = _comparable(text, skips_markup)
        at = letters.find(wanted) if wanted else -1
        while at >= 0:
            start, end = places[at], places[at + len(wanted) - 1] + 1
            if not _is_inside_a_word(text, start) and not _is_inside_a_word(text, end):
                before, after = quotation[: own_places[0]], quotation[own_places[-1] + 1 :]
                yield _widened(text, (start, end), before, after)
            at = letters.find(wanted, at + 1)


@lru_cache(maxsize=256)  # each passage is searched for each quotation
def _comparable(text: str, skips_markup: bool) -> tuple[str, list[int]]:
    """Reduce a text to the characters that carry meaning, each with its place in the text."""
    if skips_markup:
        text = re.sub(_MARKUP, lambda match: " " * len(match[0]), text)
    text = re.sub("[−–]", "-", text)
    significant = {match.start() for match in re.finditer(_SIGNIFICANT, text)}
    letters = []
    places = []
    for place, character in enumerate(text):
        category = unicodedata.category(character)
        if category[0] in "LNM" or category == "Sc" or character == "%" or place in significant:
            for letter in unicodedata.normalize("NFKD", character).casefold():
                letters.append(letter)
                places.append(place)
    return "".join(letters), places


def _is_inside_a_word(text: str, place: int) -> bool:
    """Tell whether a cut here would make "safe" of "unsafe", "can" of "can't" or 1 of 1,500."""
    if any(map(is_unspaced, text[max(place - 1, 0) : place + 1].replace("’", "'"))):
        return False
    return re.compile(_INSIDE_A_WORD).match(text, place) is not None


def _widened(text: str, span: Span, before: str, after: str) -> Span:
    """Take in the marks around the words, and the punctuation that the model quoted with them."""
    start, end = span
    opening = _OPENING_MARKS + "".join(before.split())
    closing = _CLOSING_MARKS + "".join(after.split())
    while start and text[start - 1] in opening:
        start -= 1
    while end < len(text) and text[end] in closing:
        end += 1
    return start, end
