"""Dates a note and each of its lines, from its properties, its path, its text or its file."""

import os
import re
from bisect import bisect_right
from collections.abc import Iterable
from datetime import date, datetime
from typing import NamedTuple

from recall.parsing import log_entries
from recall.parsing.body import Body
from recall.parsing.inline import unlink
from recall.parsing.labels import Field, sections_called
from recall.parsing.log_entries import date_alone
from recall.parsing.paths import original_name
from recall.parsing.properties import DATE_KEYS, UPDATED_KEYS, Properties, bare_key
from recall.parsing.records import Heading, NoteFile
from recall.results import PAGE_HEADING
from recall.text.analyzer import fold
from recall.text.dates import (
    MAY_BE_DATE,
    MONTHS,
    YEAR,
    DateStyle,
    Days,
    FoundDate,
    clock_time,
    find_date,
    find_span,
)
from recall.text.lang import ANY
from recall.text.languages import by_script

# `published` may be a switch.
_CERTAIN_KEYS = ("date", "createdat", "created", "startedat", "updatedat", "updated")
_NESTED_DAY = rf"(?:^|/)({YEAR})[-/](\d\d?|[a-z]{{3,10}})(?:[-_ .]+[a-z]{{3,10}})?/(?:\2-)?(\d\d?)(/|$|[ _-](?!\d))"

_DAY_BELOW_YEAR = rf"(?:^|/)({YEAR})/(?:\d\d/)?(\d\d)[-_.](\d\d)(?![\d.-]?\d)[^/]*$"
_INCOMPLETE = r"(?<![\d.])\d{1,3}([-/.])\d\d?\1\d\d?(?![\d.]?\d)|(?<!\d)\d\d?年\d\d?月\d\d?日"

FILE_DATES = ("mtime", "git")
_FIRST_PAGE = f"{PAGE_HEADING}1"
_DATELINE_WITHIN = 12  # lines
_MAX_WARNINGS = 3


class NoteDate(NamedTuple):
    date: str
    time: str | None
    source: str
    end: str | None = None


class DateReader:
    """Reads the dates of one note, and collects warnings about those it will not guess."""

    def __init__(self, style: DateStyle) -> None:
        self.style = style
        self.warnings: list[str] = []

    def from_file_path(self, folders: list[str], stem: str) -> NoteDate | None:
        joined = "/".join([*folders, stem])
        if not re.search(MAY_BE_DATE, joined):
            return None
        return self._day_of_path(folders, stem, joined) or _span_of_path(folders, stem)

    def _day_of_path(self, folders: list[str], stem: str, joined: str) -> NoteDate | None:
        if dated := self.read(find_date(stem, self.style), stem, "its name", "filename"):
            return dated
        time = re.match(r"(\d\d)[-_.]?(\d\d)[-_.]?(\d\d)?(?![^\W_])", stem)
        clock = clock_time(int(time[1]), int(time[2]), int(time[3] or 0)) if time else None
        for folder in reversed(folders):
            if dated := self.read(find_date(folder, self.style), folder, "its folder", "folder"):
                return dated._replace(time=dated.time or clock)
        # 2026年/3月/4日.md
        if (found := find_date(re.sub("(?<=[年月])/", "", joined))) and "月" in joined:
            return self.read(found, stem, "its path", "filename" if "日" in stem else "folder")
        # 2026/03-04.md
        if (short := re.search(_DAY_BELOW_YEAR, joined)) and (
            found := find_date("-".join(short.groups()))
        ):
            return self.read(found, stem, "its name", "filename")
        # 2026/03/04/standup.md, 2026/March/04/standup.md and 2026-03/04.md
        nested = re.search(_NESTED_DAY, joined.lower(), re.ASCII)
        found = (
            find_date(f"{nested[1]}-{MONTHS.get(nested[2], nested[2])}-{nested[3]}")
            if nested
            else None
        )
        if not nested or not found:
            return None
        return (
            NoteDate(str(found.day), clock, "folder")
            if nested[4] == "/"
            else NoteDate(str(found.day), None, "filename")
        )

    def from_creation_keys(
        self, properties: Properties, from_path: NoteDate | None
    ) -> NoteDate | None:
        stated = self._from_keys(properties, DATE_KEYS)
        # Another key, or the path, may have the time of that day.
        if stated and not stated.time:
            others = (DateReader(self.style)._from_keys(properties, DATE_KEYS[1:4]), from_path)
            times = (other.time for other in others if other and other.date == stated.date)
            return stated._replace(time=next(filter(None, times), None))
        return stated

    def from_text(self, fields: list[Field], lines_alone: Iterable[str]) -> NoteDate | None:
        """`lines_alone` are those that count if they hold nothing but a date."""
        if stated := self._from_labels(fields, ANY.date_label):
            return stated
        dated = (
            self.read(date_alone(unlink(line), self.style), line, "its text", "text")
            for line in lines_alone
        )
        return next(filter(None, dated), None)

    def from_dateline(self, lines: list[str]) -> NoteDate | None:
        """Read the date in "Held on 4 March 2026 at the hall"."""
        for line in (fold(each[:300]).strip("*_ ") for each in lines):
            if lead := re.search(ANY.dateline, line):
                found = find_date(line[lead.end() :], self.style)
                if found and found.start == 0:
                    return self.read(found, line, "its text", "text")
        return None

    def from_update_keys(self, properties: Properties, fields: list[Field]) -> NoteDate | None:
        return self._from_keys(properties, UPDATED_KEYS) or self._from_labels(
            fields, ANY.updated_label
        )

    def _from_labels(self, fields: list[Field], label: str) -> NoteDate | None:
        for each in fields:
            # Further down, "When:" is more likely about a plan.
            if re.fullmatch(label, each.label) and (each.is_in_header or each.label != "when"):
                value = unlink(each.value)[:60]
                if dated := self.read(find_date(value, self.style), value, "its text", "text"):
                    return dated
                if days := find_span(re.sub(r"\s*,\s*", " ", value)):
                    return _spanning(days, "text")
                if unclear := re.search(_INCOMPLETE, value):
                    self.warnings.append(
                        f"{unclear[0]} in its text has no full year or era, and was ignored. "
                        "Write the year with four digits."
                    )
        return None

    def _from_keys(self, properties: Properties, keys: tuple[str, ...]) -> NoteDate | None:
        for key, value in properties.find_keys(keys):
            if re.fullmatch(r"1[0-9]{9}(?:[0-9]{3})?", value):  # seconds or milliseconds since 1970
                return _from_timestamp(int(value[:10]), "frontmatter")
            found = find_date(value[:300], self.style)
            if dated := self.read(found, value, f"`{key}`", "frontmatter"):
                return dated
            if not found and len(value) < 20 and (days := find_span(value)):
                return _spanning(days, "frontmatter")
            if not found and not re.fullmatch(r"\d{4}", value) and bare_key(key) in _CERTAIN_KEYS:
                self.warnings.append(
                    f"`{key}: {value[:40]}` is not a date and was ignored. Write it as 2026-03-04."
                )
        return None

    def read(self, found: FoundDate | None, text: str, where: str, source: str) -> NoteDate | None:
        if found and not found.day:
            unclear = re.search(r"\d\d?[-/.]\d\d?[-/.]\d{4}", text)
            self.warnings.append(
                f"{unclear[0] if unclear else text[:40]} in {where} could be day first or month first, "
                "and was ignored. Set date_order: dmy or mdy."
            )
        return NoteDate(str(found.day), found.time, source) if found and found.day else None


def file_date(committed: str | None, mtime: float) -> NoteDate:
    found = find_date(committed) if committed else None
    return NoteDate(str(found.day), found.time, "git") if found else _from_timestamp(mtime, "mtime")


def _span_of_path(folders: list[str], stem: str) -> NoteDate | None:
    """The innermost name that is a period, by itself or below its year, as in 2026/March."""
    names = [*folders, stem]
    for position in reversed(range(len(names))):
        name, above = names[position], names[position - 1] if position else ""
        is_below_year = re.fullmatch(YEAR, above) and re.fullmatch(
            r"(?i)[wq]?\d\d?|(?:\d\d\W+)?[a-z]+", name
        )
        is_numbered_note = (
            re.fullmatch(r"\d\d\W+([a-z]+)", name.lower()) and name.lower()[3:] not in MONTHS
        )
        days = find_span(f"{above}/{name}" if is_below_year and not is_numbered_note else name)
        if days:
            return _spanning(days, "filename" if position == len(folders) else "folder")
    return None


def _spanning(days: Days, source: str) -> NoteDate:
    return NoteDate(str(days[0]), None, source, str(days[1]))


def _from_timestamp(seconds: float, source: str) -> NoteDate:
    try:
        moment = datetime.fromtimestamp(seconds)
    except (ValueError, OverflowError, OSError):
        return NoteDate(str(date(1970, 1, 1)), None, source)
    return NoteDate(str(moment.date()), moment.time().isoformat("seconds"), source)


class Timeline(NamedTuple):
    note_date: NoteDate
    outside_entries: NoteDate
    by_heading: dict[Heading, NoteDate]
    cuts: list[int]  # the lines at which an entry without a heading starts or ends
    after_cut: list[NoteDate | None]
    warnings: list[str]

    def log_lines(self) -> set[int]:
        """List the lines at which a running log's entries start. Any other note has none."""
        if self.note_date.source != "heading":
            return set()
        lines = {cut for cut, dated in zip(self.cuts, self.after_cut, strict=True) if dated}
        return lines | {heading.line for heading in self.by_heading}

    def at(self, line: int, path: tuple[Heading, ...]) -> NoteDate:
        position = bisect_right(self.cuts, line)
        under_headings = (
            self.by_heading[heading] for heading in reversed(path) if heading in self.by_heading
        )
        return (self.after_cut[position - 1] if position else None) or next(
            under_headings, self.outside_entries
        )


def read_timeline(
    file: NoteFile,
    folders: list[str],
    stem: str,
    title: str,
    properties: Properties,
    body: Body,
    order: str | None,
) -> Timeline:
    reader = DateReader(style_of(file.text, order))
    from_path = reader.from_file_path(
        [os.path.basename(file.source.root), *folders], original_name(stem) or stem
    )
    is_of_one_day = from_path and not from_path.end
    may_hold_dates = not is_of_one_day and (
        from_path or re.search(MAY_BE_DATE, f"{title} {file.text}")
    )
    by_heading: dict[Heading, NoteDate] = {}
    by_line: dict[int, NoteDate | None] = {}
    in_text = None
    if may_hold_dates:
        by_heading, by_line = _dated_entries(body, stem, reader, from_path)
        in_text = _in_text(title, body, bool(by_heading or by_line), reader)
    # The text may say which day of its month a note is from.
    if from_path and not (in_text and from_path.date <= in_text.date <= (from_path.end or "")):
        in_text = from_path
    own = (
        reader.from_creation_keys(properties, from_path)
        or in_text
        or reader.from_update_keys(properties, body.fields)
    )
    dated_entries = [*by_heading.values(), *filter(None, by_line.values())]
    # A running log is as new as its newest entry, and its preamble is no newer.
    newest = max(dated_entries, key=lambda entry: (entry.date, entry.time or ""), default=None)
    outside = own or (
        newest._replace(time=None) if newest else file_date(file.committed, file.mtime)
    )
    warnings = reader.warnings[:_MAX_WARNINGS]
    return Timeline(
        newest or outside, outside, by_heading, list(by_line), list(by_line.values()), warnings
    )


def style_of(text: str, order: str | None) -> DateStyle:
    """Say how to read the dates of a note with this text."""
    return DateStyle(order, is_chinese=not text.isascii() and by_script(text) == "chinese")


def _dated_entries(
    body: Body, stem: str, reader: DateReader, from_path: NoteDate | None
) -> tuple[dict[Heading, NoteDate], dict[int, NoteDate | None]]:
    headings = body.structure.headings
    by_heading = {}
    # In the file of a month or a week, a heading need not give the year.
    style = reader.style._replace(year=int(from_path.date[:4]) if from_path else None)
    dated_headings = log_entries.dated_headings(headings, style)
    for heading, found in log_entries.heading_entries(headings, dated_headings).items():
        if dated := reader.read(found, heading.text, "a heading", "heading"):
            by_heading[heading] = dated
    by_line: dict[int, NoteDate | None] = {}
    # Under dated headings, a line that opens with a date only mentions it.
    for entry in (
        log_entries.line_entries(body.prose_lines, headings, stem, reader.style)
        if not by_heading
        else ()
    ):
        by_line[entry.start] = reader.read(entry.found, entry.text, "an entry", "heading")
        by_line[entry.end] = None
    return by_heading, by_line


def _in_text(title: str, body: Body, is_log: bool, reader: DateReader) -> NoteDate | None:
    headings = body.structure.headings
    top = body.opening or next((each for each in headings[:1] if each.text == _FIRST_PAGE), None)
    below_title = body.prose_lines[top.line + 1 :] if top else body.prose_lines
    first_line = next((line for line in below_title if line.strip(" \t=")), "#")
    alone = [] if is_log or first_line.startswith("#") else [first_line]
    sections = sections_called(ANY.date_label, body.prose_lines, headings)
    if len(sections) == 1:
        alone += sections[0][:1]
    if stated := reader.from_text(body.fields, alone):
        return stated
    if is_log:
        return None
    if stated := reader.from_dateline(body.prose_lines[:_DATELINE_WITHIN]):
        return stated
    dated = log_entries.dated_headings(headings, reader.style)
    found = log_entries.date_of_heading(title, reader.style) or (
        dated.popitem()[1] if len(dated) == 1 else None
    )
    # An unclear date in a file's name has had its warning.
    return (
        reader.read(found, title, "its title", "text")
        if found and (found.day or headings)
        else None
    )
