"""Bytes become text, however the file was saved."""

import codecs
import re
import unicodedata

from recall.errors import UnusableFileError

_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"), (codecs.BOM_UTF32_BE, "utf-32"), (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"), (codecs.BOM_UTF16_BE, "utf-16"),
)  # fmt: skip
_CONTROL_BYTES = bytes(set(range(32)) - set(b"\t\n\v\f\r\a\b\x1b"))
# Colour codes and window titles pasted from a terminal, then any other control or direction override.
_CONTROLS = (
    r"\x1b\[[0-9;?]{0,32}[A-Za-z]|\x1b\][^\x07\x1b\n]{0,512}(?:\x07|\x1b\\)"
    r"|([\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ufeff])"
)
_PLAIN_BYTES = bytes([9, 10, 13, *range(32, 127)])


def decode(data: bytes) -> str:
    """Composed Unicode with \\n line ends and no control characters. The number of lines is kept."""
    if not data.translate(None, _PLAIN_BYTES):
        return _one_line_end(data.decode("ascii"))
    text = unicodedata.normalize("NFC", _one_line_end(_decode(data)).lstrip("\ufeff"))
    if "\u00a0" in text:  # pasted from a web page; where markup needs a space, this one would not count
        text = re.sub("(?m)^[ \t\u00a0]+|[#:*-]\u00a0", lambda match: match[0].replace("\u00a0", " "), text)
    return re.sub(_CONTROLS, lambda match: " " if match[1] else "", text)


def _one_line_end(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _decode(data: bytes) -> str:
    for mark, encoding in _BYTE_ORDER_MARKS:
        if data.startswith(mark):
            return data.decode(encoding, "replace")
    sample = data[:8192]
    if b"\0" in sample and (wide := _as_unmarked_utf16(data)):
        return wide
    sample = sample.rstrip(b"\0\x1a")  # padding that a crash or an old editor leaves
    if len(sample) - len(sample.translate(None, _CONTROL_BYTES)) > max(len(sample) // 25, 4):
        raise UnusableFileError("holds binary data, not text; skipped. Rename it or add it to `exclude`.")
    text = data.decode("utf-8", "replace")
    broken = text.count("\ufffd") - data.count("\ufffd".encode())
    sound = len(text) - len(text.encode("ascii", "ignore")) - broken
    # A stray byte or a cut-off last character does not make a file any less UTF-8.
    return text if sound >= broken * 3 else _decode_legacy(data)


def _as_unmarked_utf16(data: bytes) -> str | None:
    even, odd = data[0:8192:2].count(0), data[1:8192:2].count(0)
    if max(even, odd) < 4 * min(even, odd) or len(data) % 2:
        return None
    narrow = data[:8192].rstrip(b"\0")
    if narrow.count(0) * 10 < len(narrow) and _is_utf8(narrow):
        return None
    try:
        text = data.decode("utf-16-be" if even > odd else "utf-16-le")
    except UnicodeDecodeError:
        return None
    return text if re.sub(r"\s", "", text[:4096]).isprintable() else None


def _is_utf8(data: bytes) -> bool:
    return "\ufffd" not in data.decode("utf-8", "replace")[:-1]


def _decode_legacy(data: bytes) -> str:
    """Choose among the encodings that Windows saves in. Short notes defeat statistics, so plain signs come first."""
    western = data.decode("cp1252", "replace")
    sample = "".join(re.findall(r"[^\x00-\x7f]+.?", western)[:2000])
    runs = re.findall(r"[^\x00-\x7f]+", sample)
    in_long_runs = sum(len(run) for run in runs if len(run) > 2) / sum(map(len, runs))
    is_western_text = not re.search("[\ufffdƒ‚„†‡ˆ‰‹›˜Ž¤¦¨¬¯¸]", sample)
    if is_western_text and in_long_runs < 0.4:
        return western
    readings = {encoding: text for encoding in ("cp932", "gb18030") if (text := _strictly(data, encoding))}
    best = max(readings, key=lambda encoding: _everyday_share(readings[encoding], encoding), default=None)
    if best and _everyday_share(readings[best], best) > 0.85:
        return readings[best]
    from charset_normalizer import from_bytes

    guess = from_bytes(data[:200_000], cp_isolation=["cp932", "gb18030", "big5", "cp1251", "cp1252"]).best()
    return data.decode(guess.encoding, "replace") if guess else western


def _strictly(data: bytes, encoding: str) -> str | None:
    try:
        return codecs.getincrementaldecoder(encoding)().decode(data)
    except UnicodeDecodeError:
        return None


def _everyday_share(text: str, encoding: str) -> float:
    """The share of wide characters from the encoding's block of punctuation, kana and common ideographs."""
    first, last = (b"\x81\x40", b"\x98\x72") if encoding == "cp932" else (b"\xa1\xa1", b"\xd7\xf9")
    wide = [character.encode(encoding, "replace") for character in re.sub(r"[\x00-\x7f]", "", text)[:2000]]
    return sum(first <= code <= last and len(code) == 2 for code in wide) / max(len(wide), 1)
