"""Opens a note of the corpus, or a part of one."""

import re
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

from recall.config import Config
from recall.corpus import Corpus
from recall.errors import NotFoundError, UsageError
from recall.notes.excerpts import note_fields
from recall.notes.resolve import find_note, linking_notes
from recall.notes.supersession import read_supersession
from recall.notes.text import text_of
from recall.parsing.note import read_outline
from recall.parsing.records import Outline
from recall.results import Notice
from recall.store import notes
from recall.store.index import Index
from recall.text.analyzer import fold

_MAX_MARKS = 4
_HEADINGS_LISTED = 12
_WITH_LINES = r"(?s)(?P<name>.+):(?P<first>[0-9]{1,9})(?:-(?P<last>[0-9]{1,9}))?"


class OutlineEntry(NamedTuple):
    level: int
    text: str
    line: int


@dataclass(frozen=True, kw_only=True)
class Document:
    """A note, or some of its lines, as it is on disk now."""

    path: str
    line: int
    end_line: int
    total_lines: int
    body_line: int  # the first line after the frontmatter
    slug: str
    title: str
    date: str
    date_source: str
    kind: str
    scope: str | None
    status: str
    tags: list[str]
    frontmatter: dict[str, Any]
    text: str
    replaces: list[str]
    superseded_by: str | None
    backlinks: list[str]
    amended_by: list[str] = field(default_factory=list)
    date_end: str | None = None
    replaces_more: int = 0
    outline: list[OutlineEntry] = field(default_factory=list)
    notices: list[Notice] = field(default_factory=list, compare=False)

    def to_dict(self) -> dict[str, Any]:
        outline = [entry._asdict() for entry in self.outline]
        return asdict(self) | {
            "outline": outline,
            "notices": [notice._asdict() for notice in self.notices],
        }


def show(corpus: Corpus, reference: str) -> Document:
    """Read a note, or the part of it that the reference names, from its file."""
    index, config = corpus.index, corpus.config
    note_id, place, anchor = _located(index, config, reference.strip())
    supersession = read_supersession(index)
    fields = note_fields(index, supersession, note_id, supersession.predecessors(note_id))
    del fields["time"]
    text = text_of(index, fields["path"], redact=config.redact)
    lines = text.removesuffix("\n").split("\n")
    outline = read_outline(text)
    first, last = _lines_asked_for(place, lines, outline) if place else (1, len(lines))
    if anchor:
        first, last = _lines_at(anchor, lines, outline)
    cited_line = int(place["first"]) if place else first
    if (place or anchor) and (passage := notes.passage_at(index, note_id, cited_line)):
        # A log's entry has its own date.
        fields |= {
            "date": passage.date,
            "date_end": passage.date_end,
            "date_source": passage.date_source,
        }
    return Document(
        **fields,
        line=first,
        end_line=last,
        total_lines=len(lines),
        body_line=outline.body_start + 1,
        text="\n".join(lines[first - 1 : last]),
        backlinks=sorted(notes.paths_in_order(index, linking_notes(index, note_id))),
        outline=[
            OutlineEntry(each.level, each.text, outline.body_start + each.line + 1)
            for each in outline.headings
        ],
        notices=list(corpus.notices),
    )


def _located(index: Index, config: Config, reference: str) -> tuple[int, re.Match[str] | None, str]:
    """A file's own name may end in a colon and a number, or hold a #, so the whole reference is
    tried first.
    """
    starts = [*config.roots, str(config.base)]
    is_link_to_a_part = reference.startswith("[[") and "#" in reference
    if not is_link_to_a_part and (note_id := find_note(index, reference, starts)):
        return note_id, None, ""
    place = re.fullmatch(_WITH_LINES, reference)
    if place and (note_id := find_note(index, place["name"], starts)):
        return note_id, place, ""
    inner = (
        reference[2:-2].partition("|")[0] if re.fullmatch(r"\[\[.+\]\]", reference) else reference
    )
    for mark in list(re.finditer("#", inner))[:_MAX_MARKS]:
        if note_id := find_note(index, inner[: mark.start()], starts):
            return note_id, None, inner[mark.end() :]
    raise NotFoundError(
        f"No note in {config.origin} is called {reference}. Use a path or an id that recall printed."
    )


def _lines_asked_for(place: re.Match[str], lines: list[str], outline: Outline) -> tuple[int, int]:
    first = int(place["first"])
    if place["last"] and int(place["last"]) < first:
        raise UsageError(f"{place[0]} ends before it starts. Give the lower line first.")
    if not 1 <= first <= len(lines):
        raise UsageError(f"{place[0]} is out of range: the note has lines 1-{len(lines)}.")
    if place["last"]:
        return first, min(int(place["last"]), len(lines))
    return _section(lines, outline, first)


def _lines_at(anchor: str, lines: list[str], outline: Outline) -> tuple[int, int]:
    line = anchor_line(anchor, lines, outline)
    if not line:
        known = ", ".join(heading.text for heading in outline.headings[:_HEADINGS_LISTED]) or "none"
        raise NotFoundError(f"That note has no heading {anchor}. Its headings are: {known}.")
    return (line, line) if anchor.startswith("^") else _section(lines, outline, line, is_whole=True)


def anchor_line(anchor: str, lines: list[str], outline: Outline) -> int | None:
    """Find the line of a heading, by its words or as in an address, of a ^block, or of L12.

    In A#B, the heading B follows A.
    """
    if anchor.startswith("^"):
        return next(
            (number for number, line in enumerate(lines, 1) if line.rstrip().endswith(anchor)), None
        )
    for steps in ([anchor], anchor.split("#")):
        headings = iter(outline.headings)
        found = [
            next((each for each in headings if _bare(each.text) == _bare(step)), None)
            for step in steps
        ]
        if found[-1]:
            return outline.body_start + found[-1].line + 1
    numbered = re.fullmatch(r"L([1-9]\d{0,8})", anchor)
    return min(int(numbered[1]), len(lines)) if numbered else None


def _bare(heading: str) -> str:
    return "".join(filter(str.isalnum, fold(heading)))


def _section(
    lines: list[str], outline: Outline, line: int, is_whole: bool = False
) -> tuple[int, int]:
    """The first and last line of the section that holds the line, with its subsections unless that
    is everything.
    """
    body_start, headings = outline
    if line <= body_start:
        return 1, body_start
    body = lines[body_start:]
    above = [heading for heading in headings if body_start + heading.line < line]
    ending = headings[len(above) :]
    if above:
        own = above[-1]
        peers = [heading for heading in ending if heading.level <= own.level]
        spans_the_note = len(above) == 1 and not peers and not is_whole
        own_text = body[own.line + 1 : ending[0].line if ending else None]
        if not (spans_the_note and "".join(own_text).strip()):
            ending = peers
    last = body_start + ending[0].line if ending else len(lines)
    while last > line and not lines[last - 1].strip():
        last -= 1
    return body_start + (above[-1].line if above else 0) + 1, last
