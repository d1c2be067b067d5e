"""Keeps text from driving a terminal, and from being read as markup."""

import re

_UNSAFE = "[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
_CODE_SPAN = r"((?<!`)`[^`]+`(?!`))"


def printable(text: str, keep: str = "") -> str:
    """Control characters and undecodable bytes as visible escapes, except for the characters in
    `keep`.
    """
    if text.isprintable():
        return text
    return re.sub(
        _UNSAFE, lambda match: match[0] if match[0] in keep else _escape(ord(match[0])), text
    )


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
    return re.sub(
        _UNSAFE, lambda match: match[0] if match[0] == "\n" else f"\\u{ord(match[0]):04x}", encoded
    )


def encodable(text: str) -> str:
    """Text that can be encoded: NUL becomes a space and a lone surrogate a replacement
    character.
    """
    if text.isprintable():
        return text
    return re.sub("[\ud800-\udfff]", "\ufffd", text).replace("\0", " ")


def escape_markdown(text: str) -> str:
    """One line. A code span is left alone unless other backticks could unpair it."""
    text = printable(text, keep="\t")
    if "<" not in text and "![" not in text:
        return text
    has_plain_spans = (
        "``" not in text and "\\`" not in text and "|" not in text and text.count("`") % 2 == 0
    )
    pieces = text.split("`") if has_plain_spans else [text]
    pieces[::2] = [
        re.sub(r"(?<!\\)(\\*+)(<(?=[A-Za-z/!?])|(?<=!)\[)", r"\1\1\\\2", piece)
        for piece in pieces[::2]
    ]
    return "`".join(pieces)


def plain_markdown(text: str) -> str:
    """Escape one line so that none of it is markup or a link. A mark such as [1] stays as it is."""
    special = r"(\[\d+\])(?![(:]|\[\D)|[\\`*_~<>\[\]|&]|^[#+=-]|:(?=//)|(?<=www)\."
    return re.sub(special, lambda match: match[1] or f"\\{match[0]}", printable(text))


def plain_with_code(text: str) -> str:
    """Escape one line as `plain_markdown` does, but keep its code spans."""
    pieces = re.split(_CODE_SPAN, printable(text))
    # An underscore inside a word is no markup, and names are full of them.
    pieces[::2] = [
        re.sub(r"(?<=[^\W_])\\_(?=[^\W_])", "_", plain_markdown(each)) for each in pieces[::2]
    ]
    return "".join(pieces)


def without_escapes(text: str) -> str:
    """Take out markdown's backslashes, except in code spans."""
    return re.sub(rf"\\([!-/:-@\[-`{{-~])|{_CODE_SPAN}", lambda match: match[1] or match[2], text)


def without_links(text: str) -> str:
    """Break the marks of links, for a place where a backslash would show."""
    return re.sub(r"(?<=\[)(?=\[)|(?<=\])(?=[(\[])|(?<=:)(?=//)|(?<=\{)(?=\{)", " ", text)


def as_data(text: str, tags: str) -> str:
    """Keep a text from opening or closing one of a prompt's own tags."""
    return re.sub(rf"(?i)<(?=\s*/?\s*(?:{tags}))", "‹", text)


def block_quote(text: str) -> str:
    lines = re.sub(r"\n\s*\n", "\n\n", text).split("\n")
    # A span that one line leaves open could close in the next.
    is_paired = all(line.count("`") % 2 == 0 or line.lstrip().startswith("```") for line in lines)
    if not is_paired and "<" in text:
        lines = [line.replace("`", "\\`") for line in lines]
    return "\n".join(f"> {escape_markdown(line)}".rstrip() for line in lines)


def code_span(text: str) -> str:
    text = printable(text)
    if "`" not in text:
        return f"`{text}`"
    fence = "`" * (max(map(len, re.findall("`+", text))) + 1)
    return f"{fence} {text} {fence}"
