"""Weeks, months and quarters, as the names of periodic notes spell them."""

import re
from datetime import date, timedelta

from recall.analysis.dates import MONTHS, YEAR, valid_date

Days = tuple[date, date]

_YEAR = f"(?P<year>{YEAR})"
_SPELLINGS = (
    rf"{_YEAR}[-_ /]?(?:w|week[-_ ]?|年第?)(?P<week>\d\d?)(?:(?<=\d)[周週]|(?![月\d]))",
    rf"(?:week|semana)[-_ ]?(?P<week>\d\d?),?[-_ ]{_YEAR}",
    rf"{_YEAR}[-_ /年]?q(?P<quarter>[1-4])",
    rf"q(?P<quarter>[1-4])[-_ ]{_YEAR}",
    rf"{_YEAR}[-_./](?P<month>\d\d)(?:[-_ .]+(?P<name>{'|'.join(MONTHS)}))?",
    rf"{_YEAR}年(?P<month>\d\d?)月",
    rf"{_YEAR}[-_ /](?P<name>[a-z]{{3,10}})",
    rf"(?P<name>[a-z]{{3,10}})(?:[-_ ]|, | de ){_YEAR}",
)


def find_span(name: str) -> Days | None:
    """The period that opens or closes a name. In the middle of one, 2024-01 is more likely part of an id."""
    if not re.search(YEAR, name):
        return None
    for spelling in _SPELLINGS:
        for pattern in (rf"^{spelling}(?![a-z\d]|[-_.]\d)", rf"(?<![a-z\d])(?<!\d[-_.]){spelling}$"):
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
