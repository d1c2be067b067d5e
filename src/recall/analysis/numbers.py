"""Whole numbers, in digits or in English, Spanish, Chinese or Japanese words."""

import re

_ENGLISH = """one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
    seventeen eighteen nineteen"""
_SPANISH = """uno dos tres cuatro cinco seis siete ocho nueve diez once doce trece catorce quince dieciseis diecisiete
    dieciocho diecinueve veinte veintiun veintidos veintitres veinticuatro veinticinco veintiseis veintisiete
    veintiocho veintinueve"""
_ENGLISH_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_SPANISH_TENS = "veinte treinta cuarenta cincuenta sesenta setenta ochenta noventa"

_SMALL = {word: n for words in (_ENGLISH, _SPANISH) for n, word in enumerate(words.split(), 1)}
_SMALL |= {"a": 1, "un": 1, "una": 1, "veintiuna": 21}
_TENS = {word: 10 * n for words in (_ENGLISH_TENS, _SPANISH_TENS) for n, word in enumerate(words.split(), 2)}
_HAN_DIGITS = {digit: n for n, digit in enumerate("一二三四五六七八九", 1)} | {"两": 2, "兩": 2}

_ANY_SMALL = "|".join(sorted(_SMALL, key=len, reverse=True))
# It takes in a whole run of numerals, so that no part of one that cannot be read is mistaken for a number.
NUMBER = (
    rf"\d+|(?:{'|'.join(_TENS)})(?:(?:[- ]| y )(?:{_ANY_SMALL}))?|{_ANY_SMALL}|[{''.join(_HAN_DIGITS)}十百千零几幾数]+"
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
