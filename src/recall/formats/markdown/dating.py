"""When a note was written, from its properties, its path, its text or its file."""

import re
from collections.abc import Iterable
from datetime import date, datetime
from typing import NamedTuple

from recall.analysis.dates import MONTHS, YEAR, FoundDate, clock_time, find_date
from recall.analysis.markup import unlink
from recall.analysis.spans import Days, find_span
from recall.formats.markdown.entries import date_alone
from recall.formats.markdown.labels import Labelled
from recall.formats.markdown.properties import DATE_KEYS, UPDATED_KEYS, Properties, squashed

DATE_LABEL = (
    r"(?:(?:meeting|decision|creation|publication|session) )?dated?(?: (?:created|decided|(?:and|&|/) time|of \w+))?"
    r"|date/time|(?:created|written|published|decided|posted|held|recorded)(?: on| at)?|when"
    r"|fecha(?: de (?:la )?(?:reunion|creacion|decision|publicacion))?"
    r"|(?:会议|會議|创建|開催|作成)?(?:日期|时间|時間|日付|日時)|作成日|開催日"
)
_UPDATED_LABEL = (
    r"(?:last )?(?:updated?|modified|edited|revised)(?: on| at)?|(?:ultima )?actualiza\w+|最?[後后終]?更新\w{0,2}"
)
_CERTAIN_KEYS = ("date", "createdat", "created", "startedat", "updatedat", "updated")  # `published` may be a switch
_NESTED_DAY = rf"(?:^|/)({YEAR})[-/](\d\d?|[a-z]{{3,10}})(?:[-_ .]+[a-z]{{3,10}})?/(?:\2-)?(\d\d?)(/|$|[ _-](?!\d))"


class Dated(NamedTuple):
    date: str
    time: str | None
    source: str
    end: str | None = None


class Dating:
    """Reads the dates of one note, and collects warnings about those it will not guess."""

    def __init__(self, order: str | None) -> None:
        self.order = order
        self.warnings: list[str] = []

    def of_path(self, folders: list[str], stem: str) -> Dated | None:
        joined = "/".join([*folders, stem])
        if not re.search(YEAR, joined):
            return None
        return self._day_of_path(folders, stem, joined) or _span_of_path(folders, stem)

    def _day_of_path(self, folders: list[str], stem: str, joined: str) -> Dated | None:
        if dated := self.read(find_date(stem, self.order), stem, "its name", "filename"):
            return dated
        time = re.match(r"(\d\d)[-_.]?(\d\d)[-_.]?(\d\d)?(?![^\W_])", stem)
        clock = clock_time(int(time[1]), int(time[2]), int(time[3] or 0)) if time else None
        for folder in reversed(folders):
            if dated := self.read(find_date(folder, self.order), folder, "its folder", "folder"):
                return dated._replace(time=dated.time or clock)
        # 2026/03/04/standup.md, 2026/March/04/standup.md and 2026-03/04.md
        nested = re.search(_NESTED_DAY, joined.lower(), re.ASCII)
        found = find_date(f"{nested[1]}-{MONTHS.get(nested[2], nested[2])}-{nested[3]}") if nested else None
        if not nested or not found:
            return None
        return Dated(str(found.day), clock, "folder") if nested[4] == "/" else Dated(str(found.day), None, "filename")

    def of_creation(self, properties: Properties, from_path: Dated | None) -> Dated | None:
        stated = self._of_keys(properties, DATE_KEYS)
        # Another key, or the path, may have the time of that day.
        if stated and not stated.time:
            others = (Dating(self.order)._of_keys(properties, DATE_KEYS[1:4]), from_path)
            times = (other.time for other in others if other and other.date == stated.date)
            return stated._replace(time=next(filter(None, times), None))
        return stated

    def of_text(self, labelled: list[Labelled], lines_alone: Iterable[str]) -> Dated | None:
        """`lines_alone` are those that count if they hold nothing but a date."""
        if stated := self._of_labels(labelled, DATE_LABEL):
            return stated
        dated = (self.read(date_alone(unlink(line), self.order), line, "its text", "text") for line in lines_alone)
        return next(filter(None, dated), None)

    def of_update(self, properties: Properties, labelled: list[Labelled]) -> Dated | None:
        return self._of_keys(properties, UPDATED_KEYS) or self._of_labels(labelled, _UPDATED_LABEL)

    def _of_labels(self, labelled: list[Labelled], label: str) -> Dated | None:
        for each in labelled:
            # Further down, "When:" is more likely about a plan.
            if re.fullmatch(label, each.label) and (each.is_in_header or each.label != "when"):
                value = unlink(each.value)[:60]
                if dated := self.read(find_date(value, self.order), value, "its text", "text"):
                    return dated
                if days := find_span(re.sub(r"\s*,\s*", " ", value)):
                    return _spanning(days, "text")
        return None

    def _of_keys(self, properties: Properties, keys: tuple[str, ...]) -> Dated | None:
        for key, value in properties.however_spelled(keys):
            if re.fullmatch(r"1[0-9]{9}(?:[0-9]{3})?", value):  # seconds or milliseconds since 1970
                return _from_timestamp(int(value[:10]), "frontmatter")
            found = find_date(value[:300], self.order)
            if dated := self.read(found, value, f"`{key}`", "frontmatter"):
                return dated
            if not found and len(value) < 20 and (days := find_span(value)):
                return _spanning(days, "frontmatter")
            if not found and not re.fullmatch(r"\d{4}", value) and squashed(key) in _CERTAIN_KEYS:
                self.warnings.append(f"`{key}: {value[:40]}` is not a date and was ignored. Write it as 2026-03-04.")
        return None

    def read(self, found: FoundDate | None, text: str, where: str, source: str) -> Dated | None:
        if found and not found.day:
            unclear = re.search(r"\d\d?[-/.]\d\d?[-/.]\d{4}", text)
            self.warnings.append(
                f"{unclear[0] if unclear else text[:40]} in {where} could be day first or month first, "
                "and was ignored. Set date_order: dmy or mdy."
            )
        return Dated(str(found.day), found.time, source) if found and found.day else None


def of_file(committed: str | None, mtime: float) -> Dated:
    found = find_date(committed) if committed else None
    return Dated(str(found.day), found.time, "git") if found else _from_timestamp(mtime, "mtime")


def _span_of_path(folders: list[str], stem: str) -> Dated | None:
    """The innermost name that is a period, by itself or below its year, as in 2026/March."""
    names = [*folders, stem]
    for position in reversed(range(len(names))):
        name, above = names[position], names[position - 1] if position else ""
        is_below_year = re.fullmatch(YEAR, above) and re.fullmatch(r"(?i)[wq]?\d\d?|(?:\d\d\W+)?[a-z]+", name)
        is_numbered_note = re.fullmatch(r"\d\d\W+([a-z]+)", name.lower()) and name.lower()[3:] not in MONTHS
        days = find_span(f"{above}/{name}" if is_below_year and not is_numbered_note else name)
        if days:
            return _spanning(days, "filename" if position == len(folders) else "folder")
    return None


def _spanning(days: Days, source: str) -> Dated:
    return Dated(str(days[0]), None, source, str(days[1]))


def _from_timestamp(seconds: float, source: str) -> Dated:
    try:
        moment = datetime.fromtimestamp(seconds)
    except (ValueError, OverflowError, OSError):
        return Dated(str(date(1970, 1, 1)), None, source)
    return Dated(str(moment.date()), moment.time().isoformat("seconds"), source)
