"""Who is to do a task and by when, where that is written."""

import re
from collections.abc import Callable, Collection, Sequence
from datetime import date
from typing import NamedTuple

from recall.parsing.inline import readable
from recall.text.analyzer import fold, is_unspaced, one_width
from recall.text.dates import DateStyle, find_date, find_dates, valid_date
from recall.text.lang import ANY

_VALUE = r"([^,;|()\[\]、。]{1,60}?)(?=\s*(?:[,;|()\[\]、。]|\.(?:\s|$)|\s[-–—/]\s|\s\S+:|$))"
_OWNER = rf"(?i)(?<![a-z])(?:{ANY.owner_label})\s?::?\s*{_VALUE}"
_HANDLE = r"(?<![\w/])@([^\W\d_][\w.-]*\w)"
BEFORE_A_NAME = rf"(?:[\[【(]|{ANY.before_owner})?"
_NAME = rf"([^\W\d_][\w .'-]{{0,30}}?)(?:{ANY.honorific})?"
_LEADING_NAME = rf"^{BEFORE_A_NAME}{_NAME}[\]】)]?(?::|{ANY.after_owner}| [-–—] |(?<=[\]】)]))"
CLOSING_NAME = rf"(?:[\[【(]| [-–—] ){_NAME}[\]】)]?[.。]?$"
_BEFORE_A_DUE_DATE = (
    rf"(?:(?<![a-z])(?:{ANY.due_label}|{ANY.due_by})\s?:{{0,2}}|📅)\s*(?:\w+day,? )?$"
)
_MONTH_AND_DAY = r"(?<![\d/])(\d\d?)/(\d\d?)(?![\d/])"
_AFTER_A_DUE_DATE = rf"\s?(?:\(\w\))?\s?(?:{ANY.due_after})"


class TaskFields(NamedTuple):
    """Reads the tasks of one note."""

    people: Collection[str]  # that it lists as present
    style: DateStyle
    date_at: Callable[[int], date | None]  # of a line, if the note states one

    def owner(self, texts: Sequence[str], parents: Sequence[str]) -> str | None:
        plain = [one_width(readable(text)[0]).strip() for text in texts]
        for pattern in (_OWNER, _HANDLE):
            for text in plain[:1] if pattern == _HANDLE else plain:
                if (found := re.search(pattern, text)) and _is_someone(found[1]):
                    return found[1].strip()
        # Any word may open or close a task, so only the name of someone present counts there.
        names = {
            word for person in self.people for word in (fold(person), *fold(person).split()[:1])
        }
        places = [(_LEADING_NAME, plain[0]), (CLOSING_NAME, plain[0])]
        places += [(_LEADING_NAME, f"{readable(each)[0].rstrip(':： ')}:") for each in parents[:1]]
        for pattern, text in places:
            if (found := re.search(pattern, text)) and fold(found[1]) in names:
                return found[1]
        return None

    def due(self, texts: Sequence[str], line: int) -> str | None:
        written = self.date_at(line)
        style = self.style._replace(year=written.year if written else None)
        for text in (fold(readable(each)[0]) for each in texts):
            if any(map(is_unspaced, texts[0])):  # there 3/4 is always the fourth of March
                text = re.sub(_MONTH_AND_DAY, r"\1月\2日", text)
            for found in find_dates(text, style):
                is_due = re.search(_BEFORE_A_DUE_DATE, text[: found.start])
                if found.day and (is_due or re.match(_AFTER_A_DUE_DATE, text[found.end :])):
                    states_its_year = find_date(text[found.start : found.end], self.style)
                    return str(found.day if states_its_year else _next(found.day, written))
        return None


def _is_someone(name: str) -> bool:
    return not re.fullmatch(rf"\W*(?:{ANY.nothing})?\W*", fold(name))


def _next(day: date, written: date | None) -> date:
    """A day with no year that has passed, as January has in December, is next year's."""
    if written and (day.month, day.day) < (written.month, 1):
        return valid_date(day.year + 1, day.month, day.day) or day
    return day
