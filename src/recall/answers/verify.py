"""Finds a model's quotation in the text that it was sent, whatever its spacing and markup."""

import re
import unicodedata
from functools import lru_cache

from recall.results import Span
from recall.text.analyzer import is_unspaced

# Markup that has letters or digits of its own, which a model may copy or leave out.
_MARKUP = (
    r"\]\([^()\s]*\)"  # a link's address
    r"|\[\[[^\[\]|\n]*\|"  # the target of a wikilink that has a label
    r"|</?[A-Za-z]\w*(?: [^<>=\n]*=[^<>\n]*)? ?/?>"
    r"|&#?\w+;"
    r"|(?m:^[ \t>]*+(?:[-*+] \[[ xX]\]|[-*+] |\d+[.)] ))"
)
_OPENING_MARKS = "*_`~["
_CLOSING_MARKS = "*_`~]"


def find_quotation(quotation: str, text: str) -> Span | None:
    """Return where the text holds the quotation, or None if it does not."""
    for skips_markup in (False, True):
        wanted, own_places = _comparable(quotation, skips_markup)
        letters, places = _comparable(text, skips_markup)
        at = letters.find(wanted) if wanted else -1
        while at >= 0:
            start, end = places[at], places[at + len(wanted) - 1] + 1
            if not _is_inside_a_word(text, start) and not _is_inside_a_word(text, end):
                before, after = quotation[: own_places[0]], quotation[own_places[-1] + 1 :]
                return _widened(text, (start, end), before, after)
            at = letters.find(wanted, at + 1)
    return None


@lru_cache(maxsize=256)  # each passage is searched for each quotation
def _comparable(text: str, skips_markup: bool) -> tuple[str, list[int]]:
    """Reduce a text to the characters that carry meaning, each with its place in the text."""
    if skips_markup:
        text = re.sub(_MARKUP, lambda match: " " * len(match[0]), text)
    letters = []
    places = []
    for place, character in enumerate(text):
        if _carries_meaning(text, place):
            for letter in unicodedata.normalize("NFKD", character).casefold():
                letters.append(letter)
                places.append(place)
    return "".join(letters), places


def _carries_meaning(text: str, place: int) -> bool:
    character = text[place]
    category = unicodedata.category(character)
    if category[0] in "LNM" or category == "Sc" or character == "%":
        return True
    # 1.5 is not 15, and -5 is not 5.
    if not text[place + 1 : place + 2].isdigit():
        return False
    previous = text[place - 1 : place] if place else ""
    if character in ".,":
        return previous.isdigit()
    return character == "-" and not previous.isalnum()


def _is_inside_a_word(text: str, place: int) -> bool:
    """Tell whether a cut here would make "safe" of "unsafe"."""
    pair = text[max(place - 1, 0) : place + 1]
    return len(pair) == 2 and pair.isalnum() and not any(map(is_unspaced, pair))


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
