"""Small numbers, in digits, words or Han numerals."""

import re
import unicodedata

from recall.text.lang import ANY

HAN_NUMBER = "[〇○零一二三四五六七八九十百两兩]{1,5}"
_SMALL = "|".join(sorted((word for word, n in ANY.numbers.items() if n < 30), key=len)[::-1])
_TENS = "|".join(word for word, n in ANY.numbers.items() if n >= 20 and n % 10 == 0)
# It takes in a whole run of numerals, so that no part of a vague one is mistaken for a number.
NUMBER = rf"\d+|(?:{_TENS})(?:(?:[- ]| y )(?:{_SMALL}))?|{_SMALL}|[一二三四五六七八九两兩十百千零几幾数]+"


def read_number(text: str) -> int | None:
    """Read folded text that matches NUMBER. None stands for a vague one, as 两三 is, or a large."""
    if text.isdecimal():
        return int(text) if len(text) <= 3 else None
    if text.isascii():
        return sum(ANY.numbers.get(word, 0) for word in re.split("[- ]", text))
    digit = "([一二三四五六七八九两兩])"
    match = re.fullmatch(f"(?:{digit}(百)[零〇]?)?(?:{digit}?(十))?{digit}?", text)
    if not match:
        return None
    hundreds, _, tens, has_tens, ones = match.groups()
    return 100 * _value(hundreds) + (10 * (_value(tens) or 1) if has_tens else 0) + _value(ones)


def read_han_digits(text: str) -> int | None:
    """Read a year, which is spelled digit by digit (二〇二四) or as a number (三十一). 元 is 1."""
    if text == "元":
        return 1
    if "十" in text or "百" in text:
        return read_number(text)
    return int("".join(str(_value(digit)) for digit in text))


def _value(digit: str | None) -> int:
    if digit in ("两", "兩"):
        return 2
    return int(unicodedata.numeric(digit, 0)) if digit else 0
