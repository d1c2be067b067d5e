"""Gives the variants of a Chinese or Japanese character one form, for matching."""

from functools import cache
from typing import Any

_HAN = range(0x3400, 0xA000)
_KATAKANA = range(0x30A1, 0x30F7)
_TO_HIRAGANA = -0x60


@cache
def _converter() -> Any:
    from opencc import OpenCC

    return OpenCC("t2s")


@cache
def _old_forms() -> dict[str, str]:
    """Map each kanji that Japan simplified to its old form, which is mostly the traditional one."""
    from joyokanji import convert

    every = "".join(map(chr, _HAN))
    return {new: old for old, new in zip(every, convert(every), strict=True) if new != old}


def _simplified(character: str) -> str:
    from joyokanji import convert

    simple: str = _converter().convert(character)[0]
    modern: str = convert(simple, variants=True)
    return str(_converter().convert(_old_forms().get(modern, modern))[0])


class _Unified(dict[int, str]):
    """It goes a character at a time, so that a word converts alike whatever stands around it."""

    def __missing__(self, code: int) -> str:
        if code in _KATAKANA:
            self[code] = chr(code + _TO_HIRAGANA)
        else:
            self[code] = _simplified(chr(code)) if code in _HAN or code > 0x1FFFF else chr(code)
        return self[code]


_UNIFIED = _Unified()


def unified(text: str) -> str:
    """Read katakana as hiragana, and Han characters as simplified Chinese. The length is kept."""
    return text if text.isascii() else text.translate(_UNIFIED)
