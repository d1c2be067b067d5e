"""What a note says of itself in its text: `Date: …`, a `Status` section, a row of a table."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice, takewhile
from typing import NamedTuple

from recall.parsing.records import Heading
from recall.text.analyzer import fold

_NEAR_THE_TOP = 25  # lines that are not blank
_LONGEST_LINE = 2000
_LONGEST_SECTION = 12
_MARKS = "*_` \t"
_LABEL = r"(?=[^:：]{1,34}+[:：])([^\W\d_][\w /()-]{0,30}?)"
_LINE = re.compile(
    rf"(?:> ?)?(?:[-*+] +)?[*_]{{0,2}}{_LABEL}[*_]{{0,2}} ?(?:::?|：)[*_]{{0,2}}(?!//)(.*)"
)
# Several may share a line: **Date:** 4 March | **Status:** Accepted
_BETWEEN_PAIRS = r" [|·•] |<br ?/?>| (?=\*\*[\w ]{1,30}(?::\*\*|\*\*:))"
# 1. , 2.1 , (3) , 一、 , （二） , ■
NUMBERING = (
    r"(?:\d{1,2}(?:\.\d{1,2})*(?:[.)] |[．、] ?|\s)|[(（][\d一二三四五六七八九十]{1,3}[)）]"
    r"|[一二三四五六七八九十壹貳參肆伍陸柒捌玖拾]{1,3}[、．.]|[■□◆◇●○◎▼・])\s*"
)
_BULLET_AND_NUMBER = re.compile(rf" ?(?:[-*+] +)?(?:{NUMBERING})?")
# 【日時】… and 1　日　時　…, as formal minutes in Japanese and Chinese have it.
_FORMAL = (
    rf"(?:[-*+] +)?(?:{NUMBERING})?\**"
    r"(?:【([^【】]{1,12})】|((?:[一-鿿]\s{0,2}){2,5}?)(?=\**\s))[*\s:：]*(\S.*)"
)
_TABLE_RULE = r"[\s|:-]+"


class Field(NamedTuple):
    label: str  # folded
    value: str
    line: int
    is_in_header: bool  # above the first section


def header_fields(lines: list[str], headings: list[Heading]) -> list[Field]:
    """`lines` have their code blanked."""
    top = list(
        islice(
            (number for number, line in enumerate(lines) if line and not line.isspace()),
            _NEAR_THE_TOP,
        )
    )
    below_title = headings[1:] if headings and headings[0].level == 1 else headings
    sections = (heading.line for heading in below_title if heading.line not in top[:1])
    header_ends = next(sections, len(lines))
    found = []
    for number in top:
        line = lines[number]
        for label, value in (
            _pairs(lines, number) if ":" in line or "|" in line or not line.isascii() else ()
        ):
            found.append(
                Field(folded_label(label), value.strip(_MARKS), number, number < header_ends)
            )
    return found


def _pairs(lines: list[str], number: int) -> Iterator[tuple[str, str]]:
    line = lines[number][:_LONGEST_LINE]
    if line.lstrip().startswith("|"):
        yield from _table_pairs(lines, number)
    elif not line.isascii() and (formal := re.fullmatch(_FORMAL, line.strip())):
        yield formal[1] or formal[2], formal[3]
    elif ":" in line or "：" in line:
        line = _BULLET_AND_NUMBER.sub("", line, 1)
        is_one = line.isascii() and "|" not in line and "<b" not in line and "**" not in line
        for part in [line] if is_one else re.split(_BETWEEN_PAIRS, line):
            if match := _LINE.fullmatch(part):
                yield match[1], match[2]


def _table_pairs(lines: list[str], number: int) -> Iterator[tuple[str, str]]:
    cells = cells_of(lines[number])
    if len(cells) == 2:
        yield cells[0], cells[1]
    rule, row, further = (*lines[number + 1 : number + 4], "", "", "")[:3]
    heads_one_row = re.fullmatch(_TABLE_RULE, rule) and "|" in row and "|" not in further
    if heads_one_row:  # with more rows, the table lists other things
        yield from zip(cells, cells_of(row), strict=False)


def cells_of(row: str) -> list[str]:
    return re.split(r"(?<!\\)\|", row[:_LONGEST_LINE].strip().strip("|"))


@lru_cache(maxsize=1024)
def folded_label(label: str) -> str:
    """Reduce a label or a heading to its words, without marks or numbering."""
    words = " ".join(fold(label).replace("-", " ").replace("_", " ").strip(_MARKS + ":").split())
    words = re.sub(f"^{NUMBERING}", "", words).strip("【】* ")
    return unpadded(words)


def unpadded(text: str) -> str:
    """Remove the spaces that align the labels of formal minutes, as in 決 議."""
    return text if text.isascii() else re.sub("(?<=[一-鿿]) +(?=[一-鿿])", "", text)


def sections_called(pattern: str, lines: list[str], headings: list[Heading]) -> list[list[str]]:
    """The first lines of each section with such a heading.

    `## Status: Accepted` has its value as the first.
    """
    found = []
    for position, heading in enumerate(headings):
        label, _, value = heading.text.replace("：", ":").partition(":")
        if len(label) < 40 and re.fullmatch(pattern, folded_label(label).lstrip("0123456789. ")):
            end = headings[position + 1].line if position + 1 < len(headings) else len(lines)
            below = (lines[number][:_LONGEST_LINE] for number in range(heading.line + 1, end))
            written = (line.strip() for line in (value, *below) if line.strip(" \t=-"))
            found.append(list(islice(written, _LONGEST_SECTION)))
    return found


def items_below(lines: list[str], number: int) -> list[str]:
    """The list that follows a label with no value of its own."""
    below = (line for line in lines[number + 1 : number + 60] if line.strip())
    is_bullet = lines[number].lstrip().startswith(("- ", "* ", "+ "))
    return list(takewhile(re.compile(r"\s+[-*+] " if is_bullet else r"\s*[-*+] ").match, below))


def inline_fields(text: str) -> Iterator[tuple[str, str]]:
    """Dataview's and Logseq's `key:: value`, on a line of its own or in brackets.

    `text` is without its code.
    """
    if "::" not in text:
        return
    key = r"[*_]{0,2}([^\W\d_][\w ./-]{0,40}?)[*_]{0,2}"
    yield from re.findall(rf"(?m)^[ \t>]*+(?:[-*+] +)?{key}::[*_]{{0,2}} +(.+)", text)
    yield from re.findall(
        rf"\[{key}:: *((?:\[\[[^\[\]\n]{{1,300}}\]\]|[^\[\]\n]){{1,300}})\]", text
    )
    yield from re.findall(rf"\({key}:: +([^()\n]{{1,300}})\)", text)
