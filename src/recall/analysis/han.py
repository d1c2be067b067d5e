"""Traditional and simplified Chinese characters are indexed as one."""

from functools import cache
from typing import Any


@cache
def _converter() -> Any:
    from opencc import OpenCC

    return OpenCC("t2s")


class _Simplified(dict[int, str]):
    """A character at a time, so that a word converts alike whatever stands around it, and keeps its length."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        is_han = 0x3400 <= code <= 0x9FFF
        self[code] = _converter().convert(character)[0] if is_han else character
        return self[code]


_SIMPLIFIED = _Simplified()


def simplified(text: str) -> str:
    return text if text.isascii() else text.translate(_SIMPLIFIED)
