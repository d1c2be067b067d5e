"""Divides a note's lines into headings, bullets, table rows and paragraphs, as minutes use them.

Minutes from a text file, a PDF or Word are not markdown, so any bullet or numbering counts.
"""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from recall.parsing.labels import NUMBERING, cells_of, folded_label
from recall.parsing.records import Heading
from recall.text.analyzer import is_unspaced
from recall.text.sentences import WRAPPED_FROM

_BULLET = rf"[-*+] +|[-*+]$|[•◦▪‣–] *|[a-z][.)] |(?=[☐☑☒✅])|(?!\d{{1,2}}\s){NUMBERING}"
_LABEL = (
    r"[^\w【\[]{0,6}(?:【(?P<bracketed>[^【】]{1,20})】[*_\s:：]*"
    r"|(?P<label>[^\W\d_][^:：\n]{0,40}?)[*_]{0,2} ?(?:::?|：|\.-)(?!//)[*_]{0,2}\s*)"
)
_LINE_END = r"(?:<br ?/?>|\\)$"
_TABLE_RULE = r"[\s|:]*-[\s|:-]*"
_LONGEST_LINE = 2000


class Entry(NamedTuple):
    kind: Literal["heading", "bullet", "row", "paragraph"]
    line: int
    text: str
    depth: int = 0  # a heading's level, or a bullet's indentation
    columns: tuple[str, ...] = ()  # of a row's table, folded
    mark: str = ""  # a bullet's, with 1 for any number and 一 for any numeral

    def labelled(self) -> tuple[str, str]:
        """Split the text into its folded label, if it opens with one, and the rest."""
        match = re.match(_LABEL, self.text)
        if not match:
            return "", self.text
        return folded_label(match["bracketed"] or match["label"]), self.text[match.end() :]


def entries_in(lines: list[str], headings: list[Heading]) -> Iterator[Entry]:
    """`lines` have their code blanked."""
    heading_at = {heading.line: heading for heading in headings}
    current: Entry | None = None  # which the next line may continue
    columns: tuple[str, ...] = ()
    for number, written in enumerate(lines):
        line = re.sub(r"^(?:> ?)+", "", written[:_LONGEST_LINE]).expandtabs(4)
        text = re.sub(_LINE_END, "", line.strip()).strip()
        entry = Entry("paragraph", number, text, len(line) - len(line.lstrip()))
        following = lines[number + 1] if number + 1 < len(lines) else ""
        if "|" not in text:
            columns = ()
        if number in heading_at:
            entry = Entry("heading", number, heading_at[number].text, heading_at[number].level)
        elif "|" in following and re.fullmatch(_TABLE_RULE, following) and "|" in text:
            columns = tuple(map(folded_label, cells_of(text)))
            entry = entry._replace(text="")
        elif columns:
            entry = entry._replace(kind="row", columns=columns)
        elif bullet := re.match(_BULLET, text):
            entry = entry._replace(
                kind="bullet", text=text[bullet.end() :], mark=_kind_of(bullet[0])
            )
        elif current and text and not entry.labelled()[0] and _goes_on(current, text):
            current = current._replace(text=_joined(current.text, text))
            continue
        if current:
            yield current
        is_empty = not entry.text or re.fullmatch(_TABLE_RULE, entry.text)
        current = None if is_empty else entry
    if current:
        yield current


def _kind_of(mark: str) -> str:
    mark = re.sub("[a-z]", "a", re.sub(r"\d+", "1", mark.strip()))
    return re.sub("[一二三四五六七八九十]+", "一", mark).translate({ord("*"): "-", ord("+"): "-"})


def _goes_on(entry: Entry, text: str) -> bool:
    """Tell a wrapped line from a new one, where no blank line parts them."""
    if entry.kind in ("heading", "row") or len(entry.text) > _LONGEST_LINE:
        return False
    has_ended = entry.text.rstrip("*_").endswith((".", "。", "!", "！"))
    is_wrapped = len(entry.text.encode()) >= WRAPPED_FROM - 20 and not has_ended
    awaits_its_text = not entry.labelled()[1].strip()
    return text[0].islower() or is_wrapped or awaits_its_text


def _joined(first: str, second: str) -> str:
    return f"{first}{'' if is_unspaced(second[0]) and is_unspaced(first[-1]) else ' '}{second}"
