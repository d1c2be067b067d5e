"""Dates, weeks, months and quarters, however they are spelled."""

import os
import re
import unicodedata
from collections.abc import Iterator
from datetime import date, timedelta
from functools import cache
from typing import NamedTuple

from recall.errors import UsageError

_MONTH_NAMES = (
    "january jan enero ene", "february feb febrero", "march mar marzo", "april apr abril abr", "may mayo",
    "june jun junio", "july jul julio", "august aug agosto ago", "september sept sep septiembre setiembre",
    "october oct octubre", "november nov noviembre", "december dec diciembre dic",
)  # fmt: skip
MONTHS = {name: number for number, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}
_WEEKDAY_NAMES = (
    "monday lunes", "tuesday martes", "wednesday miercoles", "thursday jueves", "friday viernes",
    "saturday sabado", "sunday domingo",
)  # fmt: skip
WEEKDAYS = {name: number for number, names in enumerate(_WEEKDAY_NAMES) for name in names.split()}
YEAR = r"(?:19|2[01])\d\d"

Days = tuple[date, date]

_YEAR = f"(?P<year>{YEAR})"
_SPAN_SPELLINGS = (
    rf"{_YEAR}[-_ /]?(?:w|week[-_ ]?|年第?)(?P<week>\d\d?)(?:(?<=\d)[周週]|(?![月\d]))",
    rf"(?:week|semana)[-_ ]?(?P<week>\d\d?),?[-_ ]{_YEAR}",
    rf"{_YEAR}[-_ /年]?q(?P<quarter>[1-4])",
    rf"q(?P<quarter>[1-4])[-_ ]{_YEAR}",
    rf"{_YEAR}[-_./](?P<month>\d\d)(?:[-_ .]+(?P<name>{'|'.join(MONTHS)}))?",
    rf"{_YEAR}年(?P<month>\d\d?)月",
    rf"{_YEAR}[-_ /](?P<name>[a-z]{{3,10}})",
    rf"(?P<name>[a-z]{{3,10}})(?:[-_ ]|, | de ){_YEAR}",
)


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
def _spellings() -> list[re.Pattern[str]]:
    day, month, year = r"(?P<day>\d\d?)", r"(?P<month>\d\d?)", f"(?P<year>{YEAR})"
    name, ordinal, gap = r"(?P<name>[a-z]{3,10})\.?", r"(?:st|nd|rd|th|o|\.)?", r"[-\s,_/]{1,3}"
    spellings = (
        rf"{year}(?P<mark>[-_/. ]){month}(?P=mark){day}(?!\d)",
        rf"{year}(?P<month>\d\d)(?P<day>\d\d)(?=(?:\d{{4}}|\d{{6}})?(?![a-su-z\d]))",
        rf"{year} ?[年년] ?{month} ?[月월] ?{day} ?[日号號일]?",
        rf"{day}{ordinal}{gap}(?:de |of )?{name}{gap}(?:del? )?{year}(?!\d)",
        rf"(?<![a-z]){name}{gap}{day}{ordinal}{gap}{year}(?!\d)",
        rf"{year}{gap}{name}{gap}{day}(?!\d)",
        rf"(?P<first>\d\d?)(?P<mark>[-/.])(?P<second>\d\d?)(?P=mark){year}(?!\d)",
    )
    return [re.compile(rf"(?<!\d){spelling}", re.ASCII) for spelling in spellings]


def find_dates(text: str, order: str | None = None) -> Iterator[FoundDate]:
    """The real dates in `text`, clearest spelling first.

    `order` (dmy or mdy) settles 03/04/2026.
    """
    text = text.lower() if text.isascii() else unicodedata.normalize("NFKC", text).lower()
    if not re.search(YEAR, text):
        return
    for spelling in _spellings():
        for match in spelling.finditer(text):
            readings = _readings(match.groupdict(), order)
            if readings:
                day = readings.pop() if len(readings) == 1 else None
                yield FoundDate(
                    day, _time_after(text[match.end() : match.end() + 24]), *match.span()
                )


def find_date(text: str, order: str | None = None) -> FoundDate | None:
    return next(find_dates(text, order), None)


def _readings(fields: dict[str, str], order: str | None) -> set[date]:
    if "first" in fields:
        first, second = int(fields["first"]), int(fields["second"])
        by_order = {"dmy": (second, first), "mdy": (first, second)}
        pairs = [by_order[order]] if order and by_order[order][0] <= 12 else list(by_order.values())
    else:
        pairs = [
            (
                MONTHS.get(fields["name"], 0) if "name" in fields else int(fields["month"]),
                int(fields["day"]),
            )
        ]
    return {day for pair in pairs if (day := valid_date(int(fields["year"]), *pair))}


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
    if not re.search(YEAR, name):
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
    year = int(fields["year"])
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
