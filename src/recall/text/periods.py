"""Periods of time: the one that a question names, and the bounds of --since and --until."""

import re
from collections.abc import Callable, Iterator
from datetime import date, timedelta
from typing import NamedTuple

from recall.errors import UsageError
from recall.text.analyzer import fold, folded_words
from recall.text.dates import MONTHS, WEEKDAYS, YEAR, Days, find_date, valid_date

_YEARS_BACK = 10  # "in March" is any March, since an archive may have ended years ago

_ENGLISH_NUMBERS = """one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
    seventeen eighteen nineteen"""
_SPANISH_NUMBERS = """uno dos tres cuatro cinco seis siete ocho nueve diez once doce trece catorce
    quince dieciseis diecisiete dieciocho diecinueve veinte veintiun veintidos veintitres
    veinticuatro veinticinco veintiseis veintisiete veintiocho veintinueve"""
_ENGLISH_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_SPANISH_TENS = "veinte treinta cuarenta cincuenta sesenta setenta ochenta noventa"

_SMALL = {
    word: n
    for words in (_ENGLISH_NUMBERS, _SPANISH_NUMBERS)
    for n, word in enumerate(words.split(), 1)
}
_SMALL |= {"a": 1, "un": 1, "una": 1, "veintiuna": 21}
_TENS = {
    word: 10 * n
    for words in (_ENGLISH_TENS, _SPANISH_TENS)
    for n, word in enumerate(words.split(), 2)
}
_HAN_DIGITS = {digit: n for n, digit in enumerate("一二三四五六七八九", 1)} | {"两": 2, "兩": 2}

_ANY_SMALL = "|".join(sorted(_SMALL, key=len, reverse=True))
# It takes in a whole run of numerals, so that no part of one that cannot be read is mistaken for a
# number.
NUMBER = (
    rf"\d+|(?:{'|'.join(_TENS)})(?:(?:[- ]| y )(?:{_ANY_SMALL}))?"
    rf"|{_ANY_SMALL}|[{''.join(_HAN_DIGITS)}十百千零几幾数]+"
)


class Period(NamedTuple):
    ranges: list[Days]
    words: str  # the folded words that named it


# Phrase to (unit, how many back). Longer phrases come first where one holds another.
_RELATIVE = {
    "大前天|一昨々日": ("day", 3),
    "day before yesterday|anteayer|antier|前天|一昨日|おととい": ("day", 2),
    "yesterday|last night|ayer|anoche|昨天|昨晚|昨日|昨夜|きのう": ("day", 1),
    "today|this morning|tonight|hoy|esta manana|今天|今日|今朝": ("day", 0),
    "week before last|semana antepasada|上上个?(?:周|星期)|先々週": ("week", 2),
    "last week(?:end)?|semana pasada|上个?(?:周|星期|礼拜)|上週|先週": ("week", 1),
    "this week|esta semana|本周|这个?(?:周|星期)|[本這今]週": ("week", 0),
    "month before last|上上[个個]?月|先々月": ("month", 2),
    "last month|mes pasado|上[个個]?月|先月": ("month", 1),
    "this month|este mes|本月|[这這][个個]月|今月": ("month", 0),
    "year before last|一昨年": ("year", 2),
    "last year|ano pasado|去年|昨年": ("year", 1),
    "this year|este ano|今年": ("year", 0),
}
_UNITS = {
    "day": "d days? dias? 天 日", "week": "w weeks? semanas? 个?星期 周 週間?",
    "month": "mo? months? mes(?:es)? [个個ヶかカ]月", "year": "y years? anos? 年",
}  # fmt: skip
_UNIT = "|".join(f"(?P<{unit}>{'|'.join(names.split()[1:])})" for unit, names in _UNITS.items())
_COUNT = rf"(?P<count>{NUMBER})"
# Beside these, a count is part of a larger amount or of a range: 1.5, 2-3, "half a", "two years and
# three months".
_MORE_BEFORE = (
    r"(?:\d[-.,/~–]|\b(?:half|hundred|thousand|point|(?:half|quarter) of)[ -]|(?:year|month|week|dred)s?,? (?:and )?"
    rf"|(?:{NUMBER})(?: to | or |[-点到至])|[年周])$"
)
_MORE_AFTER = r" (?:y|and) (?:a |un |medi|\d|(?:dos|tres|cuatro|cinco|seis)\b)"
_HAN_MONTHS = "一 二 三 四 五 六 七 八 九 十 十一 十二".split()  # noqa: SIM905
_ALSO_WORDS = {"may", "march", "august", "april", "june", "julio", "abril", "mayo"}
_CUES = {"yesterday", "today", "tonight", "night", "morning", "day", "days", "week", "weeks", "weekend", "month",
         "months", "year", "years", "recently", "lately", "ayer", "anoche", "anteayer", "antier", "hoy", "manana",
         "dia", "dias", "semana", "semanas", "mes", "meses", "ano", "anos", "recientemente",
         *MONTHS, *WEEKDAYS}  # fmt: skip


def find_period(question: str, now: date, order: str | None = None) -> Period | None:
    """The time that a question asks about, if it names one."""
    text = fold(question)
    # Most questions name none, and need not pay for compiling the patterns.
    if text.isascii() and _CUES.isdisjoint(folded_words(text)) and not re.search(YEAR, text):
        return None
    if (found := find_date(text, order)) and found.day:
        return Period([(found.day, found.day)], text[found.start : found.end])
    readers: tuple[Callable[[str, date], Iterator[Period]], ...] = (
        _months,
        _counted,
        _relative,
        _years,
    )
    return next(
        (period for reader in readers for period in reader(text, now) if period.ranges), None
    )


def _matches(pattern: str, text: str) -> Iterator[re.Match[str]]:
    """Where the pattern is no part of a longer Latin word."""
    for match in re.finditer(pattern, text):
        before, after = (
            text[max(match.start() - 1, 0) : match.start() + 1],
            text[match.end() - 1 : match.end() + 1],
        )
        if not any(
            re.fullmatch("[a-z]{2}", edge) for edge in (before if match.start() else "", after)
        ):
            yield match


def _relative(text: str, now: date) -> Iterator[Period]:
    for pattern, (unit, back) in _RELATIVE.items():
        for match in _matches(pattern, text):
            # "The last week of the project" is the final one.
            if not (match[0].startswith("last") and text.startswith(" of ", match.end())):
                yield Period([_calendar_unit(now, unit, back)], match[0])
    for match in _matches(rf"(?:last|on|el) ({'|'.join(WEEKDAYS)})(?: pasado)?", text):
        day = now - timedelta((now.weekday() - WEEKDAYS[match[1]]) % 7 or 7)
        yield Period([(day, day)], match[0])
    for match in _matches("recently|lately|recientemente|最近", text):
        yield Period([(now - timedelta(30), now)], match[0])


def _counted(text: str, now: date) -> Iterator[Period]:
    amount = rf"{_COUNT} ?(?:{_UNIT})"
    patterns = (
        rf"{amount}(?: ago|前)",
        rf"hace {amount}",
        rf"(?:last|past|ultim[oa]s|过去|過去|最近) ?{amount}",
    )
    for pattern in patterns if re.search(r"\d|ago|hace|[lp]ast|ultim|[^ -~]", text) else ():
        for match in _matches(pattern, text):
            unit = next(unit for unit in _UNITS if match[unit])
            count = read_number(match["count"])
            if count is None or _is_part_of_more(text, match):
                continue
            until_now = pattern.startswith("(?:last")
            yield Period(
                [
                    (_before(now, unit, count), now)
                    if until_now
                    else _calendar_unit(now, unit, count)
                ],
                match[0],
            )


def _is_part_of_more(text: str, match: re.Match[str]) -> bool:
    before = text[max(match.start("count") - 16, 0) : match.start("count")]
    return bool(
        re.search(_MORE_BEFORE, before)
        or re.match(_MORE_AFTER, text[match.end() : match.end() + 16])
    )


def _months(text: str, now: date) -> Iterator[Period]:
    ordinal = r"(?:st|nd|rd|th)?"
    named = (
        rf"(?P<cue>\b(?:in|on|of|since|during|last|this|early|late|mid|from|en|de|desde) )?"
        rf"(?:\b(?P<day>\d\d?){ordinal} (?:of |de )?)?\b(?P<name>{'|'.join(MONTHS)})\b"
        rf"(?: (?P<day_after>\d\d?){ordinal}\b)?(?:,? (?:del? |of )?(?P<year>{YEAR})\b)?"
    )
    for match in re.finditer(named, text, re.ASCII):
        name, day = match["name"], match["day"] or match["day_after"]
        clear = len(name) > 4 and name not in _ALSO_WORDS
        if clear or match["year"] or day or (match["cue"] and (len(name) > 3 or name == "may")):
            yield Period(_in_years(now, match["year"], MONTHS[name], day), match[0])
    han = (
        rf"(?:(?P<year>{YEAR})年|(?P<last>[去昨]年))?"
        r"(?P<month>\d\d?|十[一二]?|[一二三四五六七八九])月份?(?:(?P<day>\d\d?)[日号])?"
    )
    for match in re.finditer(han, text):
        month = (
            _HAN_MONTHS.index(match["month"]) + 1
            if match["month"] in _HAN_MONTHS
            else int(match["month"])
        )
        year = str(now.year - 1) if match["last"] else match["year"]
        yield Period(_in_years(now, year, month, match["day"]), match[0])
    for match in re.finditer(rf"(?<![\w.-])({YEAR})-(\d\d)(?![\w.-])", text):
        yield Period(_in_years(now, match[1], int(match[2]), None), match[0])


def _years(text: str, now: date) -> Iterator[Period]:
    for match in re.finditer(rf"\b(?:in|during|en|durante) ({YEAR})\b|(?<!\d)({YEAR})年", text):
        yield Period([_calendar_unit(date(int(match[1] or match[2]), 1, 1), "year", 0)], match[0])


def _in_years(now: date, year: str | None, month: int, day: str | None) -> list[Days]:
    """That month or day of the given year; with none, of each past year, the latest first."""
    years = [int(year)] if year else range(now.year, now.year - _YEARS_BACK, -1)
    starts = [
        start
        for each in years
        if (start := valid_date(each, month, int(day or 1))) and (year or start <= now)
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
    """The first and last day that a --since or --until value stands for."""
    text = fold(value).strip()
    for unit, names in _UNITS.items():
        if match := re.fullmatch(rf"(\d{{1,9}}) ?(?:{'|'.join(names.split())})", text):
            return (_before(now, unit, int(match[1])),) * 2
    if re.fullmatch(YEAR, text):
        return _calendar_unit(date(int(text), 1, 1), "year", 0)
    if (found := find_date(text, order)) and not found.day:
        raise UsageError(
            f"{option} {value}: day and month could be either way round. Write 2026-03-04, or set date_order."
        )
    period = find_period(f"in {text}", now, order)
    # 2026-03-45 is no month.
    if period and (found or not re.search(r"\d", f"in {text}".replace(period.words, ""))):
        return period.ranges[0]
    raise UsageError(
        f"{option} {value} is not a date. Use a form like 2026-03-04, 2026-03, 7d or yesterday."
    )


def read_number(text: str) -> int | None:
    """The value of folded text that matches NUMBER; None if it is vague, as 两三 is, or above 999."""
    if text.isdecimal():
        return int(text) if len(text) <= 3 else None
    if text.isascii():
        return sum(_TENS.get(word) or _SMALL.get(word, 0) for word in re.split("[- ]", text))
    match = re.fullmatch("(?:([^十])?(十))?([^十])?", text)
    if not match or not set(text) <= {*_HAN_DIGITS, "十"}:
        return None
    tens = _HAN_DIGITS.get(match[1], 1) if match[2] else 0
    return 10 * tens + _HAN_DIGITS.get(match[3], 0)
