"""Proper names in running text, and the people that minutes list."""

import re
from collections.abc import Iterator

from recall.parsing.body import Body
from recall.parsing.inline import unlink
from recall.parsing.labels import items_below, sections_called
from recall.text.analyzer import fold
from recall.text.lang import ANY

_WORD = r"[A-ZÀ-ÞА-Я][^\W_]++"
_CAPITALISED = re.compile(
    rf"{_WORD}(?:(?: | of | of the | de | del | de la | de los | van | van der | von |-){_WORD}){{0,3}}"
)
_HONORIFIC = rf"(?<![一-鿿])([一-鿿]{{2,3}}|[ァ-ヺー]{{2,12}})(?:{ANY.honorific})"
_NOT_NAMES = {*ANY.stop_words, *ANY.months, *ANY.weekdays, *ANY.small_talk}
# Headings, table heads and labels are capitalised whatever they say.
_CAPITALISED_ANYWAY = re.compile(r"(?m)\n(?:[ \t>-]*+#{1,6} .*|\|.*\n\|[-:| ]+$)")
_ADDRESS = re.compile(r"https?://\S+")
_IN_SENTENCE = re.compile(r"(?:[^\W\d_]|[,，、])(?: [*_(]{0,2})?\Z")

_PARTICLES = ("de", "del", "la", "van", "von", "der", "da", "di", "bin", "al")


def proper_names(text: str) -> Iterator[str]:
    """Capitalised words inside a sentence.

    Any word may open one, so there a capital says nothing.
    """
    text = _ADDRESS.sub("", _CAPITALISED_ANYWAY.sub("\n", f"\n{text}"))
    for match in _CAPITALISED.finditer(text):
        start, end = match.span()
        # Most: one word that opens a line.
        if text[start - 2 : start] in ("- ", "> ") and " " not in match[0]:
            continue
        opens = not _IN_SENTENCE.search(text, max(start - 4, 0), start)
        is_inside_word = start and text[start - 1].isalnum() and text[start - 1] < "\u2e80"
        if (
            is_inside_word
            or (opens and " " not in match[0])
            or re.match("['’][tlmvrd]", text[end : end + 2])
        ):
            continue
        words = match[0].split(" ")
        kept = [position for position, word in enumerate(words) if fold(word) not in _NOT_NAMES]
        is_speaker = text.startswith((":**", "**:"), end)
        is_boilerplate = all(fold(words[position]) in ANY.form_words for position in kept)
        if not is_boilerplate and (kept[0] or not opens or is_speaker):
            yield " ".join(words[kept[0] : kept[-1] + 1])
    if not text.isascii():
        yield from re.findall(_HONORIFIC, text)


def listed_people(body: Body) -> Iterator[str]:
    lines = [
        line
        for section in sections_called(ANY.people_label, body.prose_lines, body.structure.headings)
        for line in section
    ]
    for each in body.fields:
        if re.fullmatch(ANY.people_label, each.label):
            lines += [each.value] if each.value else items_below(body.prose_lines, each.line)
    for line in lines:
        # "Team members: Ana (chair), Bo"
        listed = (
            re.sub(r"[(（<][^()<>]*[)）>]", "", unlink(line)).replace("：", ":").rpartition(":")[2]
        )
        for piece in re.split(r"[,;、，/&]| (?:and|y) ", listed):
            name = re.split(r" [-–—] ", piece.strip(" \t*_+-.@[]`\\"))[0]
            if _is_name(name):
                yield name


def _is_name(text: str) -> bool:
    """One word, such as a handle, or a few that are capitalised."""
    words = [word for word in text.split() if word not in _PARTICLES]
    if (
        not 1 <= len(words) <= 4
        or not re.fullmatch(r"[^\W\d_][\w .'’-]{1,40}", text)
        or re.fullmatch(ANY.nobody, text.lower())
    ):
        return False
    return len(words) == 1 or not any(word[0].islower() for word in words)
