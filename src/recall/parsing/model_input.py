"""What a model is given to read for a passage."""

import re

from recall.parsing.inline import opening_headings, prose
from recall.parsing.markup import visible
from recall.parsing.session import without_times

_NOT_DIGITS = bytes(set(range(256)) - set(b"0123456789"))
_NOT_LETTERS = bytes(code for code in range(128) if not chr(code).isalpha())


def embedded_parts(title: str, section: str, text: str) -> tuple[str, str]:
    """The heading and the body that decide a passage's vector.

    A date or an id as a title says nothing.
    """
    is_named = re.search(r"[^\W\d_a-fA-F]|[a-fA-F]{2}(?![\w-]*\d)", title) is not None
    heading = " > ".join(filter(None, (title if is_named else "", section)))
    # The headings that open the passage are in its heading already.
    body = text[opening_headings(text) :] if heading else text
    return heading, "" if _is_figures(body) else without_times(body)


def embedded_text(title: str, section: str, text: str) -> str:
    heading, body = embedded_parts(title, section, text)
    return f"{heading}\n{prose(visible(body))}".strip()


def _is_figures(text: str) -> bool:
    """Hex dumps and columns of numbers mean nothing to a model."""
    data = text.encode()
    digits = len(data.translate(None, _NOT_DIGITS))
    return digits > 200 and digits > 1.4 * len(data.translate(None, _NOT_LETTERS))
