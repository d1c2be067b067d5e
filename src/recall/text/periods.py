"""Periods of time: the one that a question names, and the bounds of --since and --until."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from datetime import date, timedelta
from typing import NamedTuple

from recall.errors import UsageError
from recall.text.analyzer import fold, folded_words
from recall.text.dates import (
    CJK_YEAR,
    MONTHS,
    YEAR,
    DateStyle,
    Days,
    find_date,
    read_year,
    valid_date,
)
from recall.text.lang import ANY
from recall.text.numbers import HAN_NUMBER, NUMBER, read_number

_YEARS_BACK = 10  # "in March" is any March, since an archive may have ended years ago
_RECENT_DAYS = 30
_CUES = {*ANY.time_cues, *ANY.months, *ANY.weekdays}
_WEEKDAY = f"(?P<weekday>{'|'.join(ANY.weekdays)})"
_SHORT_UNITS = {"d": "day", "w": "week", "mo?": "month", "y": "year"}
_HERE = "\0"  # stands for a time that was read, while the words around it are
# Beside these, a count is part of a larger amount or of a range: 1.5, 2-3, "half a".
_MORE_BEFORE = (
    r"(?:\d[-.,/~–]|\b(?:half|hundred|thousand|point|(?:half|quarter) of)[ -]|(?:year|month|week|dred)s?,? (?:and )?"
    rf"|(?:{NUMBER})(?: to | or |[-点到至])|[年周])$"
)
_MORE_AFTER = r" (?:y|and) (?:a |un |medi|\d|(?:dos|tres|cuatro|cinco|seis)\b)"


class Period(NamedTuple):
    ranges: list[Days]  # the likeliest first
    words: str  # the folded words that named it


def find_period(question: str, now: date, order: str | None = None) -> Period | None:
    """Find the time that a question asks about, if it names one."""
    text = fold(question).replace(_HERE, " ")
    has_year = re.search(rf"(?<!\d){YEAR}", text)
    # Most questions name none, and need not pay for compiling the patterns.
    if text.isascii() and _CUES.isdisjoint(folded_words(text)) and not has_year:
        return None
    style = DateStyle(order, is_chinese=not text.isascii())
    if between := _between(text, now, style):
        return between
    period = _simple(text, now, style)
    with suppress(OverflowError):  # at the calendar's very end
        return _in_context(period, text) if period else _week_of_a_day(text, now)
    return period


def _simple(text: str, now: date, style: DateStyle) -> Period | None:
    if (found := find_date(text, style)) and found.day:
        return Period([(found.day, found.day)], text[found.start : found.end])
    readers = (_months, _counted, _relative, _years)
    return next((each for reader in readers for each in reader(text, now) if each.ranges), None)


def _matches(pattern: str, text: str) -> Iterator[re.Match[str]]:
    """Yield the places where a pattern is no part of a longer Latin word."""
    return re.finditer(f"(?:(?<![a-z])|(?![a-z]))(?:{pattern})(?:(?<![a-z])|(?![a-z]))", text)


def _phrases(templates: Iterable[str], inner: str, text: str) -> Iterator[re.Match[str]]:
    for template in templates:
        yield from _matches(template.replace("{}", inner).replace("<>", _WEEKDAY), text)


def _in_context(period: Period, text: str) -> Period:
    """Read the words around a time: its week, a day of it, or all before or after it."""
    first, last = period.ranges[0]
    around = text.replace(period.words, _HERE, 1)

    def named(match: re.Match[str], ranges: list[Days]) -> Period:
        return Period(ranges, match[0].replace(_HERE, period.words))

    for match in _phrases(ANY.week_of if first == last else (), _HERE, around):
        weeks = [_calendar_unit(day, "week", 0) for day, _ in period.ranges]
        return _in_context(named(match, weeks), text)
    if last - first == timedelta(6):
        # In 上周三, the word for a week belongs to the weekday too.
        if joined := re.search(re.escape(period.words) + "[一二三四五六日天](?![次个個])", text):
            day = first + timedelta(ANY.weekdays[f"周{joined[0][-1]}"])
            return _in_context(Period([(day, day)], joined[0]), text)
        for match in _phrases(ANY.day_of_week, _HERE, around):
            day = first + timedelta(ANY.weekdays[match["weekday"]])
            return _in_context(named(match, [(day, day)]), text)
    open_ended = (
        (ANY.before, (date.min, first - timedelta(1))),
        (ANY.after, (last + timedelta(1), date.max)),
        (ANY.since, (first, date.max)),
        (ANY.until, (date.min, last)),
    )
    for templates, days in open_ended:
        for match in _phrases(templates, _HERE, around):
            return named(match, [days])
    return period


def _week_of_a_day(text: str, now: date) -> Period | None:
    """Read "the week of the 9th", which is that of the last 9th."""
    day = "|".join(template.replace("{}", r"\d\d?") for template in ANY.day_of_month)
    for match in _phrases(ANY.week_of, rf"(?<!\d)(?:{day})(?!\d)", text):
        number = int(re.findall(r"\d+", match[0])[0])
        months = (_before(now.replace(day=1), "month", back) for back in range(3))
        for found in (valid_date(month.year, month.month, number) for month in months):
            if found and found <= now:
                return Period([_calendar_unit(found, "week", 0)], match[0])
    return None


def _between(text: str, now: date, style: DateStyle) -> Period | None:
    for template in ANY.between:
        opening, middle, closing = template.split("{}")
        for joint in re.finditer(middle, text[:500]):
            # "In" makes a month of a word such as "may".
            end = _simple(f"in {text[joint.end() :][:40]}", now, style)
            left = text[: joint.start()]
            if opening.isascii() and opening:  # a word, such as "between"
                left = re.split(opening, left)[-1]
            left = left[-40:]
            if not end or not text.startswith(end.words, joint.end()):
                continue
            if day := re.fullmatch(r"(\d\d?)(?:st|nd|rd|th)?", left):  # 3 and 9 March
                start = _simple(
                    "in " + re.sub(r"\b\d\d?(?!\d)", day[1], end.words, count=1), now, style
                )
                start = start and start._replace(words=left)
            else:
                start = _simple(f"in {left}", now, style)
            if not start or not left.endswith(start.words):
                continue
            joined = re.escape(start.words + joint[0] + end.words)
            if whole := re.search(f"{opening}{joined}{closing}", text):
                ranges = _joined(start.ranges, end.ranges, now)
                return Period(ranges, whole[0]) if ranges else None
    return None


def _joined(starts: list[Days], ends: list[Days], now: date) -> list[Days]:
    """Pair each reading of the end with the nearest start before it."""
    if len(starts) == 1:
        ends = [end for end in ends if end[1] >= starts[0][0]][-1:]
    ranges = []
    for _, last in ends:
        ranges += [(first, last) for first, _ in starts if first <= last][:1]
    is_under_way = (len(ends) > 1 and starts[0][0] > ends[0][1]) or not ends
    return [(starts[0][0], now), *ranges] if is_under_way and starts[0][0] <= now else ranges


def _relative(text: str, now: date) -> Iterator[Period]:
    for pattern, (unit, back) in ANY.relative.items():
        for match in _matches(pattern, text):
            yield Period([_calendar_unit(now, unit, back)], match[0])
    for match in _phrases(ANY.last_weekday, _WEEKDAY, text):
        day = now - timedelta((now.weekday() - ANY.weekdays[match["weekday"]]) % 7 or 7)
        yield Period([(day, day)], match[0])
    for match in _matches(ANY.recently, text):
        yield Period([(now - timedelta(_RECENT_DAYS), now)], match[0])


def _counted(text: str, now: date) -> Iterator[Period]:
    amount = f"(?P<count>{NUMBER}) ?(?P<unit>{'|'.join(sorted(ANY.units, key=len)[::-1])})"
    for templates in (ANY.ago, ANY.past):
        for match in _phrases(templates, amount, text):
            count, unit = read_number(match["count"]), _unit(match["unit"], ANY.units)
            if count is None or not unit or _is_part_of_more(text, match):
                continue
            until_now = (_before(now, unit, count), now)
            days = until_now if templates is ANY.past else _calendar_unit(now, unit, count)
            yield Period([days], match[0])


def _unit(written: str, units: Mapping[str, str]) -> str | None:
    return next((unit for name, unit in units.items() if re.fullmatch(name, written)), None)


def _months(text: str, now: date) -> Iterator[Period]:
    ordinal = r"(?:st|nd|rd|th)?"
    named = (
        rf"(?P<cue>\b(?:{ANY.within}|{ANY.before_month}|{ANY.part_of_month}) )?(?P<words>"
        rf"(?:\b(?P<day>\d\d?){ordinal} (?:of |de )?)?\b(?P<name>{'|'.join(MONTHS)})\b"
        rf"(?: (?P<day_after>\d\d?){ordinal}\b)?(?:,? (?:del? |of )?(?P<year>{YEAR})\b)?)"
    )
    for match in re.finditer(named, text, re.ASCII):
        name, day = match["name"], match["day"] or match["day_after"]
        clear = len(name) > 4 and name not in ANY.also_words
        if clear or match["year"] or day or (match["cue"] and (len(name) > 3 or name == "may")):
            year = int(match["year"]) if match["year"] else None
            is_part = re.fullmatch(f"(?:{ANY.part_of_month}) ", match["cue"] or "")
            words = match[0] if is_part else match["words"]
            yield Period(_in_years(now, year, MONTHS[name], int(day) if day else None), words)
    count = rf"\d\d?|{HAN_NUMBER}"
    han = rf"(?:{CJK_YEAR}|(?P<last>[去昨]年)|今年)?(?P<month>{count})月份?(?:(?P<day>{count})[日号號])?"
    for match in re.finditer(han, text) if not text.isascii() else ():
        year = read_year(match["year"], match["era"]) if match["year"] else None
        year = now.year - 1 if match["last"] else year
        number = read_number(match["day"]) if match["day"] else None
        yield Period(_in_years(now, year, read_number(match["month"]) or 0, number), match[0])
    for match in re.finditer(rf"(?<![\w.-])({YEAR})-(\d\d)(?![\w.-])", text):
        yield Period(_in_years(now, int(match[1]), int(match[2]), None), match[0])


def _years(text: str, now: date) -> Iterator[Period]:
    for match in re.finditer(rf"\b(?:{ANY.within}) ({YEAR})\b(?![.-]\d)", text):
        yield Period([_calendar_unit(date(int(match[1]), 1, 1), "year", 0)], match[1])
    for match in re.finditer(rf"(?<!\d){CJK_YEAR}", text) if not text.isascii() else ():
        is_clear = match["era"] or len(match["year"]) == 4  # 100年 is a century
        if is_clear and (year := read_year(match["year"], match["era"])):
            yield Period([_calendar_unit(date(year, 1, 1), "year", 0)], match[0])


def _is_part_of_more(text: str, match: re.Match[str]) -> bool:
    before = text[max(match.start("count") - 16, 0) : match.start("count")]
    return bool(
        re.search(_MORE_BEFORE, before)
        or re.match(_MORE_AFTER, text[match.end() : match.end() + 16])
    )


def _in_years(now: date, year: int | None, month: int, day: int | None) -> list[Days]:
    """That month or day of the given year; with none, of each past year, the latest first."""
    years = [year] if year else range(now.year, now.year - _YEARS_BACK, -1)
    starts = [
        start
        for each in years
        if (start := valid_date(each, month, day or 1)) and (year or start <= now)
    ]
    return [(start, start) if day else _calendar_unit(start, "month", 0) for start in starts]


def _calendar_unit(now: date, unit: str, back: int) -> Days:
    """The whole day, week, month or year that lies `back` of them before now."""
    day = _before(now, unit, back)
    if unit == "week":
        monday = day - timedelta(day.weekday())
        return monday, monday + timedelta(6)
    if unit == "month":
        return day.replace(day=1), (day.replace(day=1) + timedelta(31)).replace(day=1) - timedelta(
            1
        )
    return (date(day.year, 1, 1), date(day.year, 12, 31)) if unit == "year" else (day, day)


def _before(now: date, unit: str, count: int) -> date:
    if unit in ("day", "week"):
        return now - timedelta(min(count * (7 if unit == "week" else 1), now.toordinal() - 7))
    year, month = divmod(
        max(now.year * 12 + now.month - 1 - count * (12 if unit == "year" else 1), 12), 12
    )
    return next(
        found for day in range(now.day, 0, -1) if (found := valid_date(year, month + 1, day))
    )


def read_bound(value: str, option: str, now: date, order: str | None = None) -> Days:
    """Read the first and last day that a --since or --until value stands for."""
    text = fold(value).strip()
    counted = re.fullmatch(r"(\d{1,9}) ?(\D+)", text)
    is_year = re.fullmatch(f"({YEAR})年?", text)
    if is_year:
        return _calendar_unit(date(int(is_year[1]), 1, 1), "year", 0)
    if counted and (unit := _unit(counted[2], {**_SHORT_UNITS, **ANY.units})):
        return (_before(now, unit, int(counted[1])),) * 2
    if (found := find_date(text, DateStyle(order))) and not found.day:
        advice = "Write 2026-03-04, or set date_order."
        raise UsageError(f"{option} {value}: day and month could be either way round. {advice}")
    period = find_period(f"in {text}", now, order)
    # 2026-03-45 is no month.
    if period and (found or not re.search(r"\d", text.replace(period.words, ""))):
        return period.ranges[0]
    advice = "Use a form like 2026-03-04, 2026-03, 7d or yesterday."
    raise UsageError(f"{option} {value} is not a date. {advice}")
