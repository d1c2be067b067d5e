"""Bytes become text, however the file was saved."""

import re
import unicodedata
from contextlib import suppress
from itertools import groupby, islice

from recall.errors import UnusableFileError

# Those of the supported languages. With more to choose from, short notes are misread more often.
_ENCODINGS = (
    "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32",
    "cp1252", "cp932", "euc_jis_2004", "gb18030", "big5hkscs",
)  # fmt: skip
# Colour codes and window titles pasted from a terminal, then any other control or direction override.
_CONTROLS = (
    r"\x1b\[[0-9;?]{0,32}[A-Za-z]|\x1b\][^\x07\x1b\n]{0,512}(?:\x07|\x1b\\)"
    r"|([\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ufeff])"
)
_MAX_MARKS = 30
_PLAIN_BYTES = bytes([9, 10, *range(32, 127)])


def decode(data: bytes) -> str:
    """Composed Unicode with \\n line ends and no control characters. The number of lines is kept."""
    if not data.translate(None, _PLAIN_BYTES):
        return data.decode("ascii")
    return normalize(_as_text(data))


def _as_text(data: bytes) -> str:
    # Sound UTF-8 needs no guess, and loading chardet takes longer than a whole search.
    if b"\0" not in data.rstrip(b"\0"):
        with suppress(UnicodeDecodeError):
            return data.decode()
    import chardet

    guess = chardet.detect(data, include_encodings=_ENCODINGS, no_match_encoding="utf-8", compat_names=False)
    encoding = guess["encoding"]
    if not encoding:
        raise UnusableFileError("holds binary data, not text; skipped. Rename it or add it to `exclude`.")
    return data.decode(encoding, "replace")


def _without_mark_piles(text: str) -> str:
    """Sorting a run of combining marks costs its square, and no script needs more than thirty."""

    def trimmed(run: re.Match[str]) -> str:
        groups = groupby(run[0], key=lambda character: unicodedata.category(character).startswith("M"))
        return "".join(
            "".join(islice(characters, _MAX_MARKS if are_marks else None)) for are_marks, characters in groups
        )

    return re.sub(rf"[^\w\x00-\xff]{{{_MAX_MARKS + 1},}}", trimmed, text)


def normalize(text: str) -> str:
    text = text.replace("\r\n", "\n").replace("\r", "\n").lstrip("\ufeff")
    text = unicodedata.normalize("NFC", _without_mark_piles(text))
    if "\u00a0" in text:  # pasted from a web page; where markup needs a space, this one would not count
        text = re.sub("(?m)^[ \t\u00a0]+|[#:*-]\u00a0", lambda match: match[0].replace("\u00a0", " "), text)
    return re.sub(_CONTROLS, lambda match: " " if match[1] else "", text)
