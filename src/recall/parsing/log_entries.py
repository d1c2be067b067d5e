"""The dated entries of a running log: headings, or lines that open with a date."""

import re
from collections import Counter
from datetime import timedelta
from typing import NamedTuple

from recall.parsing.records import Heading
from recall.text.analyzer import fold
from recall.text.dates import MAY_BE_DATE, DateStyle, FoundDate, find_date, today
from recall.text.lang import ANY

_RELATIVE_TO = rf"\b(?:{ANY.relative_to})\W*$"
_TIME_ZONE = r"\b(?:utc|gmt|[a-z]{1,2}[sde]t)\b|(?<=\d)[tz](?![a-z])"
_BESIDE_A_DATE = rf"\b(?:{'|'.join(ANY.weekdays)})\b|{ANY.beside_a_date}|{_TIME_ZONE}"
_ENTRY_LINE = rf"(?:[-*+] +)?(\*\*|__|\[\[?)?(?=[^\n]{{0,32}}(?:{MAY_BE_DATE}))"
_MIN_SHARE = 1 / 3  # of a note's lines that its entries must take, unless it calls itself a log


class Entry(NamedTuple):
    start: int  # lines from 0 at the top of the body
    end: int
    found: FoundDate
    text: str


def _is_filler(text: str) -> bool:
    """Whether there is only a weekday, a time or punctuation."""
    return not re.search(r"[^\W\d_]", re.sub(_BESIDE_A_DATE, "", text))


def date_alone(line: str, style: DateStyle) -> FoundDate | None:
    text = fold(line[:200]).strip("_* ")
    found = find_date(text, style)
    return found if found and _is_filler(f"{text[: found.start]} {text[found.end :]}") else None


def date_of_heading(heading: str, style: DateStyle) -> FoundDate | None:
    """The date that opens or closes a heading.

    A deadline, or a date in mid-sentence, is only mentioned.
    """
    found = find_date(text := fold(heading), style)
    if not found:
        return None
    before, after = text[: found.start], text[found.end :]
    if _is_filler(before):
        return None if re.match(rf"\W*(?:{ANY.not_yet})\W*$", after) else found
    closes = _is_filler(after) or re.match(r"\s*[-–—:|()\]]", after)
    return found if closes and not re.search(f"{ANY.not_yet}|{_RELATIVE_TO}", before) else None


def dated_headings(headings: list[Heading], style: DateStyle) -> dict[Heading, FoundDate]:
    return {
        heading: found for heading in headings if (found := date_of_heading(heading.text, style))
    }


def heading_entries(
    headings: list[Heading], dated: dict[Heading, FoundDate]
) -> dict[Heading, FoundDate]:
    """The dated headings that have a dated sibling."""
    families: dict[Heading, tuple[int, int]] = {}
    above: list[Heading] = []
    for heading in headings if len(dated) > 1 else ():
        above = [*(parent for parent in above if parent.level < heading.level), heading]
        if heading in dated:
            # Entries grouped under undated headings, such as months, are siblings all the same.
            parent_line = next(
                (parent.line for parent in reversed(above[:-1]) if parent in dated), -1
            )
            families[heading] = (heading.level, parent_line)
    sizes = Counter(families.values())
    return {heading: dated[heading] for heading, family in families.items() if sizes[family] > 1}


def line_entries(
    lines: list[str], headings: list[Heading], name: str, style: DateStyle
) -> list[Entry]:
    """Entries that open with a bold date, a bullet or `[2026-03-04 09:00]`.

    `lines` have their code blanked.
    """
    heading_at = {heading.line: fold(heading.text) for heading in headings}
    opens_entry = re.compile(_ENTRY_LINE).match
    entries: list[Entry] = []
    current: Entry | None = None
    heading = fold(name)
    calls_itself_a_log = False
    for number, line in enumerate(lines):
        opening = opens_entry(line) if number not in heading_at else None
        found = (
            _opening_date(line, opening, style)
            if opening and not re.search(ANY.not_yet, heading)
            else None
        )
        leaves_list = current and current.text[:2] in ("- ", "* ", "+ ") and line[:1].strip()
        if current and (found or leaves_list or number in heading_at):
            entries.append(current._replace(end=number))
            current = None
        heading = heading_at.get(number, heading)
        if found:
            current = Entry(number, len(lines), found, line)
            calls_itself_a_log = calls_itself_a_log or bool(
                re.search(ANY.log, f"{heading} {fold(name)}")
            )
    if current:
        entries.append(current)
    share = sum(entry.end - entry.start for entry in entries) / len(lines)
    return entries if len(entries) > 1 and (calls_itself_a_log or share >= _MIN_SHARE) else []


def _opening_date(line: str, opening: re.Match[str], style: DateStyle) -> FoundDate | None:
    text = fold(line[opening.end() : opening.end() + 80])
    found = find_date(text, style)
    # "]" closes a task's box.
    if not found or "]" in text[: found.start] or not _is_filler(text[: found.start]):
        return None
    if found.day and found.day > today() + timedelta(1):  # a plan, not a record
        return None
    # With no mark before it, a date may just open a sentence.
    is_set_off = opening[0] or found.time or re.match(r"\s*(?:$|[-–—:])", text[found.end :])
    return found if is_set_off else None
