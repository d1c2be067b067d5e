"""Opens a note of the corpus, or a part of one."""

import re

from recall.config import Config
from recall.corpus.excerpts import note_fields
from recall.corpus.namesakes import resolve_usages
from recall.corpus.references import find_note
from recall.corpus.supersession import read_supersession
from recall.errors import NotFoundError, RecallError, UnusableFileError, UsageError
from recall.formats import Outline, format_of
from recall.reporting import Notices
from recall.sources.files import read_bytes, to_text
from recall.store import graph, notes
from recall.store.index import Index
from recall.views import Document

_WITH_LINES = r"(?s)(?P<name>.+):(?P<first>[0-9]{1,9})(?:-(?P<last>[0-9]{1,9}))?"


def show(index: Index, config: Config, reference: str, notices: Notices) -> Document:
    note_id, place = _located(index, config, reference.strip())
    supersession = read_supersession(index)
    fields = note_fields(index, supersession, note_id, supersession.predecessors(note_id))
    del fields["time"]
    text = _text_of(fields["path"], config.redact)
    lines = text.removesuffix("\n").split("\n")
    outline = format_of(fields["path"]).outline(text)
    first, last = _lines_asked_for(place, lines, outline) if place else (1, len(lines))
    if place and (passage := notes.passage_at(index, note_id, int(place["first"]))):
        # A log's entry has its own date.
        fields |= {"date": passage.date, "date_end": passage.date_end, "date_source": passage.date_source}
    return Document(
        **fields,
        line=first,
        end_line=last,
        total_lines=len(lines),
        body_line=outline.body_start + 1,
        text="\n".join(lines[first - 1 : last]),
        backlinks=_backlinks(index, note_id),
        notices=list(notices),
    )


def _located(index: Index, config: Config, reference: str) -> tuple[int, re.Match[str] | None]:
    """A file's own name may end in a colon and a number, so the whole reference is tried first."""
    starts = [*config.roots, str(config.base)]
    if note_id := find_note(index, reference, starts):
        return note_id, None
    place = re.fullmatch(_WITH_LINES, reference)
    if place and (note_id := find_note(index, place["name"], starts)):
        return note_id, place
    raise NotFoundError(f"No note in {config.origin} is called {reference}. Use a path that search printed.")


def _text_of(path: str, redact: bool) -> str:
    try:
        data, _ = read_bytes(path)
        return to_text(data, redact)
    except (OSError, UnusableFileError) as error:
        reason = error.strerror if isinstance(error, OSError) else error
        raise RecallError(f"Cannot read {path} ({reason}). Check that its source is mounted.") from None


def _lines_asked_for(place: re.Match[str], lines: list[str], outline: Outline) -> tuple[int, int]:
    first = int(place["first"])
    if place["last"] and int(place["last"]) < first:
        raise UsageError(f"{place[0]} ends before it starts. Give the lower line first.")
    if not 1 <= first <= len(lines):
        raise UsageError(f"{place[0]} is out of range: the note has lines 1-{len(lines)}.")
    if place["last"]:
        return first, min(int(place["last"]), len(lines))
    return _section(lines, outline, first)


def _section(lines: list[str], outline: Outline, line: int) -> tuple[int, int]:
    """The first and last line of the section that holds the line, with its subsections unless that is everything."""
    body_start, headings = outline
    if line <= body_start:
        return 1, body_start
    body = lines[body_start:]
    above = [heading for heading in headings if body_start + heading.line < line]
    ending = headings[len(above) :]
    if above:
        own = above[-1]
        peers = [heading for heading in ending if heading.level <= own.level]
        spans_the_note = len(above) == 1 and not peers
        own_text = body[own.line + 1 : ending[0].line if ending else None]
        if not (spans_the_note and "".join(own_text).strip()):
            ending = peers
    last = body_start + ending[0].line if ending else len(lines)
    while last > line and not lines[last - 1].strip():
        last -= 1
    return body_start + (above[-1].line if above else 0) + 1, last


def _backlinks(index: Index, note_id: int) -> list[str]:
    keys = [name.key for name in graph.names_of(index, [note_id])]
    links = [usage for usage in graph.mentions_with(index, keys) if usage.how != "name"]
    linking = {usage.note_id for usage, meant in resolve_usages(index, links).items() if meant == note_id}
    return sorted(notes.paths_in_order(index, linking - {note_id}))
