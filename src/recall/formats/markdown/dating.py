"""When a note, or an entry in it, was written."""

import re
from collections import Counter
from datetime import date, datetime
from typing import NamedTuple

from recall.analysis.dates import FoundDate, clock_time, find_date
from recall.formats import Heading
from recall.formats.markdown.properties import DATE_KEYS, UPDATED_KEYS, Properties


class Dated(NamedTuple):
    date: str
    time: str | None
    source: str


class Dating:
    """Reads the dates of one note, and collects warnings about those it will not guess."""

    def __init__(self, order: str | None) -> None:
        self.order = order
        self.warnings: list[str] = []

    def of_path(self, folders: list[str], stem: str) -> Dated | None:
        if found := self._find(stem, "its name"):
            return _dated(found, "filename")
        time = re.match(r"(\d\d)[-_.]?(\d\d)[-_.]?(\d\d)?(?![^\W_])", stem)
        clock = clock_time(int(time[1]), int(time[2]), int(time[3] or 0)) if time else None
        for folder in reversed(folders):
            if found := self._find(folder, "its folder"):
                return _dated(found._replace(time=found.time or clock), "folder")
        # 2026/03/04/standup.md and 2026-03/04.md
        joined = "/".join([*folders, stem])
        nested = re.search(r"(?:^|/)(\d{4})[-/](\d\d?)/(?:\2-)?(\d\d?)(/|$|[ _-](?!\d))", joined, re.ASCII)
        if nested and (found := find_date("-".join(nested.groups()[:3]))):
            return _dated(found._replace(time=clock), "folder") if nested[4] == "/" else _dated(found, "filename")
        return None

    def of_note(self, properties: Properties, from_path: Dated | None, mtime: float) -> Dated:
        if stated := self._of_keys(properties, DATE_KEYS):
            same_day = from_path and from_path.date == stated.date
            return stated._replace(time=stated.time or (from_path.time if from_path and same_day else None))
        return from_path or self._of_keys(properties, UPDATED_KEYS) or _from_timestamp(mtime, "mtime")

    def of_entries(self, headings: list[Heading]) -> dict[Heading, Dated]:
        """The dated headings of a running log: those with a sibling that is dated too."""
        if len(headings) < 2:
            return {}
        found: dict[Heading, tuple[FoundDate, int]] = {}
        above: list[Heading] = []
        for heading in headings:
            above = [*(parent for parent in above if parent.level < heading.level), heading]
            if day := find_date(heading.text, self.order):
                # Entries grouped under undated headings, such as months, are siblings all the same.
                found[heading] = (day, next((parent.line for parent in reversed(above[:-1]) if parent in found), -1))
        siblings = Counter((heading.level, parent) for heading, (_, parent) in found.items())
        entries = [heading for heading, (_, parent) in found.items() if siblings[heading.level, parent] > 1]
        if unclear := next((heading for heading in entries if not found[heading][0].day), None):
            self._warn_of_order(unclear.text, "a heading")
        return {heading: _dated(found[heading][0], "heading") for heading in entries if found[heading][0].day}

    def _of_keys(self, properties: Properties, keys: tuple[str, ...]) -> Dated | None:
        for key in keys:
            if not (value := properties.first(key)):
                continue
            if re.fullmatch(r"1[0-9]{9}(?:[0-9]{3})?", value):  # seconds or milliseconds since 1970
                return _from_timestamp(int(value[:10]), "frontmatter")
            if found := self._find(value, f"`{key}`"):
                return _dated(found, "frontmatter")
            if not find_date(value) and not re.fullmatch(r"\d{4}(?:-\d\d)?", value):
                self.warnings.append(f"`{key}: {value[:40]}` is not a date and was ignored. Write it as 2026-03-04.")
        return None

    def _find(self, text: str, where: str) -> FoundDate | None:
        found = find_date(text[:300], self.order)
        if found and not found.day:
            self._warn_of_order(text[found.start : found.end], where)
            return None
        return found

    def _warn_of_order(self, text: str, where: str) -> None:
        self.warnings.append(
            f"{text[:40]} in {where} could be day first or month first, and was ignored. Set date_order: dmy or mdy."
        )


def _dated(found: FoundDate, source: str) -> Dated:
    return Dated(str(found.day), found.time, source)


def _from_timestamp(seconds: float, source: str) -> Dated:
    try:
        moment = datetime.fromtimestamp(seconds)
    except (ValueError, OverflowError, OSError):
        return Dated(str(date(1970, 1, 1)), None, source)
    return Dated(str(moment.date()), moment.time().isoformat("seconds"), source)
