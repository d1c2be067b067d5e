"""The words of some markdown as a reader sees them. Code is seen as it is written."""

import re

_CODE = r"(?ms)(^[ \t>*+-]{0,40}(?:```|~~~).*?(?:\n[ \t>]*+(?:```|~~~)|\Z)|`[^`\n]+`)"
_ATTRIBUTE = r"""\s++[\w:@.-]++(?:\s*+=\s*+(?:"[^"<>]*+"|'[^'<>]*+'|\{[^<>]{0,500}?\}+|[^\s"'<>]++))?"""
# A bare <name> is often a placeholder, so only these count as tags without an attribute or a slash.
_INLINE_TAGS = "b|i|u|s|em|strong|span|mark|sub|sup|small|font|ins|del|kbd|code|wbr"
_BLOCK_TAGS = "p|br|hr|div|ul|ol|li|table|thead|tbody|tr|td|th|details|summary|center|pre|blockquote|h[1-6]"
_INLINE_TAG = rf"</?(?:{_INLINE_TAGS})(?:{_ATTRIBUTE})*+\s*/?>"
_OTHER_TAG = rf"</[\w.-]++>|<(?:{_BLOCK_TAGS})\s*/?>|<(?=[^<>=]{{3,200}}=)[A-Za-z][\w.-]*+(?:{_ATTRIBUTE})++\s*/?>"
# Marks that open or close inside a word. One alone, as in 2*3, is no emphasis.
_EMPHASIS = r"(\*\*|~~|==|\*)(?=[^\W_])([^\W_]{1,40}(?: [^\W_]{1,40}){0,8})\1"
# It opens with one class of characters, which the engine finds quickly.
_ANY_MARKUP = r"[<\\^&*~=](?:(?<=[\\^])|(?<=<)(?!https?://)|(?<=&)[#\w]+;|(?<=[^\W_][*~=])[*~=]?[^\W_])"
_BLOCK_ID = r"(?m)(?<= )\^[A-Za-z0-9-]{4,}$"


def visible(text: str, starts_in_code: bool = False) -> str:
    if not re.search(_ANY_MARKUP, text):
        return text
    pieces = re.split(_CODE, f"```\n{text}" if starts_in_code else text)
    pieces[::2] = map(_outside_code, pieces[::2])
    return "".join(pieces)


def without_tags(text: str) -> str:
    if "<" not in text:
        return text
    return re.sub(_OTHER_TAG, " ", re.sub(_INLINE_TAG, "", text))


def _outside_code(text: str) -> str:
    text = re.sub(_EMPHASIS, _unmarked, without_tags(text))
    text = re.sub(r"\\([!-/:-@\[-`{-~])", r"\1", re.sub(_BLOCK_ID, "", text))
    if "&" in text:
        from html import unescape

        text = re.sub(r"&#?\w{1,32};", lambda entity: unescape(entity[0]), text)
    return text


def _unmarked(match: re.Match[str]) -> str:
    return match[0] if match[2].isdecimal() else match[2]
