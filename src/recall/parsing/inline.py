"""Separates what a note says from the markup and machine data around it."""

import re
from collections.abc import Sequence
from html import unescape

from recall.results import Span

WIKILINK = r"\[\[([^\[\]\n]{1,300})\]\]"
MARKDOWN_LINK = r"\[([^\[\]\n]{0,300})\]\(\s*(<[^<>\n]{1,1000}>|[^\s()]{1,2000})[^()\n]{0,300}\)"
IMAGE_NAME = r"(?i)\.(?:png|jpe?g|gif|svg|webp|avif|bmp)$"
TOOL_CALL = "- ⚙ "  # opens such a line of an imported session
BLOCK_ID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
LOGSEQ_PROPERTY = r"[ \t]*(?:- )?([\w.-]{1,80})::(?: +(.*))?"
_LOGSEQ_NOISE = r"(?i)id|collapsed|heading|(?:created|updated)[-_]at|background-color|(?:logseq|card|query|hl|ls)[.-].*"

_ATTRIBUTE = (
    r"""\s++[\w:@.-]++(?:\s*+=\s*+(?:"[^"<>]*+"|'[^'<>]*+'|\{[^<>]{0,500}?\}+|[^\s"'<>]++))?"""
)
# A bare <name> is often a placeholder, so only these count as tags without an attribute or a slash.
_INLINE_TAGS = "b|i|u|s|em|strong|span|mark|sub|sup|small|font|ins|del|kbd|code|wbr"
_BLOCK_TAGS = (
    "p|br|hr|div|ul|ol|li|table|thead|tbody|tr|td|th|details|summary|center|pre|blockquote|h[1-6]"
)
_INLINE_TAG = rf"</?(?:{_INLINE_TAGS})(?:{_ATTRIBUTE})*+\s*/?>"
_OTHER_TAG = rf"</[\w.-]++>|<(?:{_BLOCK_TAGS})\s*/?>|<(?=[^<>=]{{3,200}}=)[A-Za-z][\w.-]*+(?:{_ATTRIBUTE})++\s*/?>"
_NOT_FOR_READING = (
    r"(?P<code>(?s:```.*?```)|`[^`\n]+`)"  # which stays as it is
    r"|\\(?P<escaped>[*_#\[\]<>|`~-])|(?P<entity>&(?:[a-z]{2,8}|#x?\w{1,6});)"
    rf"|<(?:r[tp])>[^<]*</r[tp]>|</?(?:ruby|rb)>|{_INLINE_TAG}|(?P<block>{_OTHER_TAG})|(?s:<!--.*?-->)"
    r"|!\[[^\[\]\n]*\]\([^()\n]*\)"  # a picture
    r"|\[(?=[^\[\]\n]*\]\([^()\n]*\))|\]\([^()\n]*\)"  # all of a link but its words
    r"|(?<!\*)\*\*(?=[^\s*])(?<![\d/]\*\*)|(?<=[^\s*/])\*\*(?![*\d])"
)


def is_machine_line(line: str) -> bool:
    """Block ids, fold states and clocks, which Logseq keeps among the user's own lines."""
    match = re.fullmatch(LOGSEQ_PROPERTY, line) if "::" in line else None
    if match:
        return re.fullmatch(_LOGSEQ_NOISE, match[1]) is not None
    return line.lstrip().startswith((":LOGBOOK:", "CLOCK: [", ":END:"))


def block_ids(text: str) -> list[str]:
    """List the ids that Logseq gave a note's blocks."""
    return re.findall(rf"(?m)^[ \t-]*id:: ({BLOCK_ID})", text) if "id:: " in text else []


def without_blobs(text: str) -> str:
    """Drop base64, hex dumps and the like. Hashes and ids are short enough to stay."""
    if max(map(len, text.split()), default=0) < 60:
        return text
    wrapped = r"(?m)(?:^[ \t]*[A-Za-z0-9+/]{60,}={0,2}\n){3,}(?:[ \t]*[A-Za-z0-9+/]+={1,2}$)?"
    text = re.sub(
        wrapped,
        lambda match: "\n" * match[0].count("\n") if _is_dense(match[0]) else match[0],
        text,
    )
    run = r"(?<![\w+/=~%-])[\w+/=~%-]{160,}"
    return re.sub(run, lambda match: "…" if _is_dense(match[0]) else match[0], text, flags=re.ASCII)


def _is_dense(run: str) -> bool:
    """Long paths and slugs break into words at their punctuation; encoded data does not."""
    sample = run[:4000]
    return sum(map(sample.count, "/-_")) * 11 < len(sample) and not re.fullmatch(
        r"(?:[0-9a-f]{64}\s+)+\w*", sample
    )


def opening_headings(text: str) -> int:
    """The length of the headings and comments that the text starts with."""
    match = re.match(r"(?:\s*+(?:(?:- )?#{1,6} .*+|(?s:<!--.*?-->)))*+\s*", text)
    return match.end() if match else 0


def is_only_headings(text: str) -> bool:
    return opening_headings(text) == len(text)


def has_no_words(text: str) -> bool:
    """Whether it holds only headings, embedded files and punctuation, such as an empty bullet."""
    rest = text[opening_headings(text) :]
    return not any(
        map(
            str.isalnum,
            re.sub(f"!(?:{WIKILINK}|{MARKDOWN_LINK})", "", rest) if "![" in rest else rest,
        )
    )


def link_target(inner: str) -> str:
    """The page that the inside of a wikilink names. The # of C# opens no heading."""
    return re.split(r"\\?\||(?<![A-Za-z])#|#(?=[^\s|#\\])", inner)[0].strip()


def unlink(text: str) -> str:
    """Links read as their visible words."""
    if "[" not in text:
        return text
    text = re.sub(WIKILINK, lambda match: match[1].rpartition("|")[2], text)
    return re.sub(f"!?{MARKDOWN_LINK}", r"\1", text)


def without_link_text(text: str) -> str:
    """Drop the links of a text that is nothing else. In a sentence, they are some of its words."""
    rest = re.sub(rf"!?(?:{WIKILINK}|{MARKDOWN_LINK})|https?://\S+|^\W*\[[^\[\]]*\]:", "", text)
    return text if any(map(str.isalnum, rest)) else ""


def prose(text: str) -> str:
    """The words of some markdown on one line, as a model should read them."""
    text = re.sub(
        r"https?://[^\s)\]>]+|\(\([0-9a-f-]{36}\)\)|#\+(?:BEGIN|END)_\w+", "", unlink(text)
    )
    text = re.sub(
        r"(?m)^[ \t>*+-]*+(?:#{1,6} )?|\*\*|`+|\{\{|\}\}|</?[a-z]{0,10}(?: [^<>\n]{0,200}=[^<>\n]{0,200})?>",
        "",
        text,
    )
    return " ".join(text.split())


def without_tags(text: str) -> str:
    if "<" not in text:
        return text
    return re.sub(_OTHER_TAG, " ", re.sub(_INLINE_TAG, "", text))


def readable(text: str, spans: Sequence[Span] = ()) -> tuple[str, list[Span]]:
    """Take out the markup that a person would not want to read. `spans` move with their words."""
    pieces = []
    places = [0] * (len(text) + 1) if spans else []  # in the result, of each place in the text
    length = done = 0
    for match in (*re.finditer(_NOT_FOR_READING, text), None):
        start, end = match.span() if match else (len(text), len(text))
        kept = text[done:start]
        if spans:
            places[done : start + 1] = range(length, length + len(kept) + 1)
            places[start + 1 : end + 1] = [length + len(kept)] * (end - start)
        shown = _shown_for(match) if match else ""
        pieces += [kept, shown]
        length += len(kept) + len(shown)
        done = end
    return "".join(pieces), [(places[start], places[end]) for start, end in spans]


def _shown_for(match: re.Match[str]) -> str:
    if match["entity"]:
        return unescape(match[0]).replace("\xa0", " ")
    return match["escaped"] or match["code"] or (" " if match["block"] else "")
