"""Bytes become text, however the file was saved."""

import codecs
import re
import unicodedata
from collections.abc import Callable
from functools import cache
from itertools import groupby, islice

from recall.errors import UnusableFileError

# Colour codes and window titles pasted from a terminal, then any other control or direction
# override.
_CONTROLS = (
    r"\x1b\[[0-9;?]{0,32}[A-Za-z]|\x1b\][^\x07\x1b\n]{0,512}(?:\x07|\x1b\\)"
    r"|([\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ufeff])"
    r"|(?<![\U0001f3f4\U000e0020-\U000e007e])[\U000e0000-\U000e007f]+"  # invisible, outside a flag
)
_MAX_MARKS = 30


def decode(data: bytes) -> str:
    """Read bytes as text, in whichever encoding they were saved."""
    # chardet names no encoding for terminal output with colour codes, which is text all the same.
    decoder = codecs.getincrementaldecoder(_detector()(data) or "utf-8")()
    try:
        return normalize(decoder.decode(data))
    except UnicodeDecodeError:
        advice = "Rename it or add it to `exclude`."
        raise UnusableFileError(f"holds binary data, not text; skipped. {advice}") from None


@cache
def _detector() -> Callable[[bytes], str | None]:
    """Return `chardet.detect` without its guess at the language, which is most of its time."""
    from chardet import EncodingEra
    from chardet._request import DetectionRequest
    from chardet.pipeline.orchestrator import _run_pipeline_core

    request = DetectionRequest(prefer_superset=True)

    def detect(data: bytes) -> str | None:
        ranked = _run_pipeline_core(data, EncodingEra.ALL, max_bytes=len(data) + 1)
        return request.render(ranked, data)[0]["encoding"]

    return detect


def _without_mark_piles(text: str) -> str:
    """Sorting a run of combining marks costs its square, and no script needs more than thirty."""

    def trimmed(run: re.Match[str]) -> str:
        groups = groupby(
            run[0], key=lambda character: unicodedata.category(character).startswith("M")
        )
        return "".join(
            "".join(islice(characters, _MAX_MARKS if are_marks else None))
            for are_marks, characters in groups
        )

    return re.sub(rf"[^\w\x00-\xff]{{{_MAX_MARKS + 1},}}", trimmed, text)


def normalize(text: str) -> str:
    """Compose Unicode, end lines in \\n and drop control characters.

    The number of lines is kept.
    """
    if text.isascii() and text.replace("\n", "").isprintable():
        return text
    text = text.replace("\r\n", "\n").replace("\r", "\n").lstrip("\ufeff")
    text = unicodedata.normalize("NFC", _without_mark_piles(text))
    # Pasted from a web page; where markup needs a space, this one would not count.
    if "\u00a0" in text:
        text = re.sub(
            "(?m)^[ \t\u00a0]+|[#:*-]\u00a0", lambda match: match[0].replace("\u00a0", " "), text
        )
    if text.replace("\n", "").replace("\t", "").isprintable():
        return text
    return re.sub(_CONTROLS, lambda match: " " if match[1] else "", text)
