"""Dates, weeks, months and quarters, however they are spelled."""

import os
import re
import unicodedata
from collections.abc import Iterator
from datetime import date, timedelta
from functools import cache
from typing import NamedTuple

from recall.errors import UsageError
from recall.text.lang import ANY
from recall.text.numbers import HAN_NUMBER, read_han_digits, read_number

MONTHS = ANY.months
YEAR = r"(?:19|2[01])\d\d"
# A quick test: a text that fails it holds no date. Each branch opens with a plain character,
# which lets the search skip ahead.
MAY_BE_DATE = r"19\d\d|2[01]\d\d|年|１[０９]|２[０９]|1(?<![\d.]1)\d\d[-/._]\d"
_ROC = ANY.eras["民國"]  # the Republic of China's calendar, which Taiwan uses

Days = tuple[date, date]

_YEAR = f"(?P<year>{YEAR})"
# 2024年, 二〇二四年, 令和6年, 民國一一三年; and 113年, which only Taiwan writes.
CJK_YEAR = (
    rf"(?:(?:中[華华])?(?P<era>{'|'.join(ANY.eras)}) ?)?"
    rf"(?P<year>\d{{1,4}}|元|{HAN_NUMBER}) ?(?:\(\d{{4}}\) ?)?[年년](?:\(\d{{4}}年?\))?"
)
_SPAN_SPELLINGS = (
    rf"{_YEAR}[-_ /]?(?:w|week[-_ ]?|年第?)(?P<week>\d\d?)(?:(?<=\d)[周週]|(?![月\d]))",
    rf"(?:week|semana)[-_ ]?(?P<week>\d\d?),?[-_ ]{_YEAR}",
    rf"{_YEAR}[-_ /年]?q(?P<quarter>[1-4])",
    rf"q(?P<quarter>[1-4])[-_ ]{_YEAR}",
    rf"{_YEAR}[-_./](?P<month>\d\d)(?:[-_ .]+(?P<name>{'|'.join(MONTHS)}))?",
    rf"{CJK_YEAR}/?(?P<month>\d\d?)月份?",
    rf"{_YEAR}[-_ /](?P<name>[a-z]{{3,10}})",
    rf"(?P<name>[a-z]{{3,10}})(?:[-_ ]|, | de ){_YEAR}",
)


class DateStyle(NamedTuple):
    """What settles a date that does not say everything."""

    order: str | None = None  # dmy or mdy, for 03/04/2026
    is_chinese: bool = False  # then 113/11/12 counts from 1912
    year: int | None = None  # for "April 9"


UNKNOWN_STYLE = DateStyle()


class FoundDate(NamedTuple):
    day: date | None  # None: day and month could be either way round
    time: str | None
    start: int
    end: int


def today() -> date:
    """Today, or the day that RECALL_NOW names."""
    value = os.environ.get("RECALL_NOW", "").strip()
    if not value:
        return date.today()
    try:
        return date.fromisoformat(value[:10])
    except ValueError:
        raise UsageError("RECALL_NOW is not a date. Write it as 2026-03-04.") from None


@cache
def _spellings(*, is_chinese: bool, has_year: bool, is_ascii: bool) -> list[re.Pattern[str]]:
    day, month, year = r"(?P<day>\d\d?)", r"(?P<month>\d\d?)", _YEAR
    name, ordinal, gap = r"(?P<name>[a-z]{3,10})\.?", r"(?:st|nd|rd|th|o|\.)?", r"[-\s,_/]{1,3}"
    count = rf"\d\d?|{HAN_NUMBER}"
    month_and_day = rf"(?P<month>{count}) ?[月월] ?(?P<day>{count}) ?[日号號일]?"
    marked = rf"(?P<mark>[-_/. ]){month}(?P=mark){day}(?!\d)"
    spellings = [
        f"{year}{marked}",
        rf"{year}(?P<month>\d\d)(?P<day>\d\d)(?=(?:\d{{4}}|\d{{6}})?(?![a-su-z\d]))",
        rf"{day}{ordinal}{gap}(?:de |of )?{name}{gap}(?:del? )?{year}(?!\d)",
        rf"(?<![a-z]){name}{gap}{day}{ordinal}{gap}{year}(?!\d)",
        rf"{year}{gap}{name}{gap}{day}(?!\d)",
        rf"(?P<first>\d\d?)(?P<mark>[-/.])(?P<second>\d\d?)(?P=mark){year}(?!\d)",
    ]
    if not is_ascii:
        spellings.insert(2, rf"{CJK_YEAR} ?{month_and_day}")
    if is_chinese:
        spellings.append(rf"(?<![a-z.])(?P<year>1\d\d){marked}(?!\.\d)")
    if has_year:
        spellings += [
            rf"{day}{ordinal} (?:de |of )?{name}(?![a-z])",
            rf"(?<![a-z]){name} {day}{ordinal}(?![\da-z])",
            month_and_day,
        ]
    return [re.compile(rf"(?<!\d){spelling}", re.ASCII) for spelling in spellings]


def find_dates(text: str, style: DateStyle = UNKNOWN_STYLE) -> Iterator[FoundDate]:
    """Yield the real dates in a text, the clearest spelling first."""
    text = text.lower() if text.isascii() else unicodedata.normalize("NFKC", text).lower()
    if not (style.year or re.search(MAY_BE_DATE, text)):
        return
    has_year, is_ascii = bool(style.year), text.isascii()
    for spelling in _spellings(is_chinese=style.is_chinese, has_year=has_year, is_ascii=is_ascii):
        for match in spelling.finditer(text):
            readings = _readings(match.groupdict(), style)
            if readings:
                day = readings.pop() if len(readings) == 1 else None
                time = _time_after(text[match.end() : match.end() + 24])
                yield FoundDate(day, time, *match.span())


def find_date(text: str, style: DateStyle = UNKNOWN_STYLE) -> FoundDate | None:
    return next(find_dates(text, style), None)


def read_year(written: str, era: str | None) -> int | None:
    """Read a year of any calendar. None stands for one that names no era, and needs one."""
    number = int(written) if written.isdecimal() else read_han_digits(written)
    if era:
        return ANY.eras[era] + number if number and number < 1000 else None
    if number and 100 <= number < 200:
        return _ROC + number
    return number if re.fullmatch(YEAR, str(number)) else None


def _readings(fields: dict[str, str], style: DateStyle) -> set[date]:
    year = read_year(fields["year"], fields.get("era")) if "year" in fields else style.year
    if "first" in fields:
        first, second = int(fields["first"]), int(fields["second"])
        by_order = {"dmy": (second, first), "mdy": (first, second)}
        is_settled = style.order and by_order[style.order][0] <= 12
        pairs = [by_order[style.order or ""]] if is_settled else list(by_order.values())
    else:
        month = MONTHS.get(fields["name"]) if "name" in fields else read_number(fields["month"])
        pairs = [(month or 0, read_number(fields["day"]) or 0)]
    return {day for pair in pairs if year and (day := valid_date(year, *pair))}


def valid_date(year: int, month: int, day: int) -> date | None:
    try:
        return date(year, month, day)
    except ValueError:
        return None


def _time_after(text: str) -> str | None:
    match = re.match(
        r"(?:[t\s,_-]{1,3}|\sat\s)(\d\d?):(\d\d)(?::(\d\d))?\s?([ap]m)?", text, re.ASCII
    )
    match = match or re.match(r"[t_-]?(\d\d)[-.]?(\d\d)[-.]?(\d\d)?()(?![a-y\d])", text, re.ASCII)
    if not match:
        return None
    hour = int(match[1]) % 12 + (12 if match[4] == "pm" else 0) if match[4] else int(match[1])
    return clock_time(hour, int(match[2]), int(match[3] or 0))


def clock_time(hour: int, minute: int, second: int) -> str | None:
    return (
        f"{hour:02}:{minute:02}:{second:02}" if hour < 24 and minute < 60 and second < 60 else None
    )


def find_span(name: str) -> Days | None:
    """The period that opens or closes a name.

    In the middle of one, 2024-01 is more likely part of an id.
    """
    if not re.search(MAY_BE_DATE, name):
        return None
    for spelling in _SPAN_SPELLINGS:
        for pattern in (
            rf"^{spelling}(?![a-z\d]|[-_.]\d)",
            rf"(?<![a-z\d])(?<!\d[-_.]){spelling}$",
        ):
            match = re.search(pattern, name.lower(), re.ASCII)
            if match and (days := _days(match.groupdict())):
                return days
    return None


def _days(fields: dict[str, str]) -> Days | None:
    year = read_year(fields["year"], fields.get("era"))
    if not year:
        return None
    if "week" in fields:
        week = int(fields["week"])
        if not 1 <= week <= date(year, 12, 28).isocalendar().week:
            return None
        return date.fromisocalendar(year, week, 1), date.fromisocalendar(year, week, 7)
    if "quarter" in fields:
        last_month = 3 * int(fields["quarter"])
        return date(year, last_month - 2, 1), _end_of_month(date(year, last_month, 1))
    month = int(fields["month"]) if "month" in fields else MONTHS.get(fields["name"], 0)
    first = valid_date(year, month, 1)
    return (first, _end_of_month(first)) if first else None


def _end_of_month(first: date) -> date:
    return (first + timedelta(31)).replace(day=1) - timedelta(1)
