"""Keeps file names and messages from driving a terminal."""

import re

_UNSAFE = "[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]"


def printable(text: str, keep: str = "") -> str:
    """Control characters and undecodable bytes as visible escapes, except for the characters in `keep`."""
    if text.isprintable():
        return text
    return re.sub(_UNSAFE, lambda match: match[0] if match[0] in keep else _escape(ord(match[0])), text)


def _escape(code: int) -> str:
    if 0xDC80 <= code <= 0xDCFF:  # a byte of a name that is not UTF-8
        return f"\\x{code - 0xDC00:02x}"
    return f"\\x{code:02x}" if code < 0x80 else f"\\u{code:04x}"


def unescape(text: str) -> str:
    """The name that `printable` wrote this way."""

    def original(match: re.Match[str]) -> str:
        code = int(match[0][2:], 16)
        return chr(code + 0xDC00 if match[0][1] == "x" and code >= 0x80 else code)

    return re.sub(r"\\x[0-9a-f]{2}|\\u[0-9a-f]{4}", original, text)


def json_safe(encoded: str) -> str:
    """JSON text with the unsafe characters that `json.dumps` leaves as they are escaped too."""
    if encoded.replace("\n", "").isprintable():
        return encoded
    return re.sub(_UNSAFE, lambda match: match[0] if match[0] == "\n" else f"\\u{ord(match[0]):04x}", encoded)


def well_formed(text: str) -> str:
    """Text that can be encoded: NUL becomes a space and a lone surrogate a replacement character."""
    if text.isprintable():
        return text
    return re.sub("[\ud800-\udfff]", "\ufffd", text).replace("\0", " ")
