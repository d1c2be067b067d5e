"""A long diary that only grew is read at its top and its end, and keeps the rows that lie between.

The short text is parsed as it was and as it is. Unless the first gives exactly what the index
holds, and the second takes nothing away, the note is read whole.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from recall.config import Config
from recall.errors import UnusableFileError
from recall.formats import type_of
from recall.index.plan import Job
from recall.index.read import prepare, state_of
from recall.parsing.note import parse_note
from recall.parsing.records import NoteFile, Passage
from recall.sources.files import content_digest, read_bytes, to_text
from recall.store import append, notes
from recall.store.append import Growth
from recall.store.documents import Analyzed, Entry, FileState
from recall.store.index import Index
from recall.store.notes import StoredPassage

MIN_BYTES = 200_000  # below this, reading it all takes no time worth saving
_TOP_PASSAGES = 8
_END_PASSAGES = 16
_SETTLING = 4  # passages after the gap, in which the cuts may fall elsewhere


class Shortened(NamedTuple):
    data: bytes
    top_lines: int
    lines_left_out: int


def growth_of(index: Index, job: Job, old: FileState, config: Config) -> Growth | None:
    """None if the note has to be read whole."""
    note_id = notes.by_path(index, job.path)
    old_size = int(old.stamp.partition(" ")[0] or 0)
    if type_of(job.path) != "md":  # only markdown has the lines of its file
        return None
    if not note_id or old.recipe != job.recipe or not MIN_BYTES <= old_size < job.size:
        return None
    with suppress(OSError, UnusableFileError):  # the whole reading reports it
        data, status = read_bytes(job.path)
        top, end = append.outer_passages(index, note_id, _TOP_PASSAGES, _END_PASSAGES)
        if content_digest(data[:old_size]) != old.digest or top[-1].id >= end[0].id:
            return None
        if shortened := _shortened(data, top[-1].passage.line - 1, end[0].passage.line - 1):
            state = state_of(job, data, status)
            was = shortened._replace(data=shortened.data[: old_size - len(data)])
            before, after = (
                _entry(job, text, status.st_mtime, state, config) for text in (was, shortened)
            )
            return _growth(index, note_id, before, after, top[:-_SETTLING], end[_SETTLING:])
    return None


def _shortened(data: bytes, top_lines: int, end_start: int) -> Shortened | None:
    """The top, the headings that the end stands under, and the end."""
    lines = data.split(b"\n")
    middle = lines[top_lines:end_start]
    left_out = b"\n".join(middle)
    # A link's definition, or a fence that is left open, bears on what follows.
    defines_links = b"]:" in left_out and re.search(
        rb"(?m)^ {0,3}\[[^\[\]^\n][^\[\]\n]*\]:", left_out
    )
    if defines_links or left_out.count(b"```") % 2:
        return None

    headings: list[bytes] = []
    level = 7
    for line in reversed(middle):
        if (
            line.startswith(b"#")
            and (marks := re.match(rb"(#{1,6}) ", line))
            and len(marks[1]) < level
        ):
            level = len(marks[1])
            headings[:0] = [b"", line, b""]
    kept = [*lines[:top_lines], *headings, *lines[end_start:]]
    return Shortened(b"\n".join(kept), top_lines, len(lines) - len(kept))


def _entry(job: Job, shortened: Shortened, mtime: float, state: FileState, config: Config) -> Entry:
    """Its passages have the lines of the whole file."""
    file = NoteFile(
        job.path,
        job.source,
        to_text(job.path, shortened.data, config.redact),
        mtime,
        masks=config.redact,
    )
    parsed = parse_note(file, config.date_order)
    passages = [
        each._replace(line=each.line + shortened.lines_left_out)
        if each.line > shortened.top_lines
        else each
        for each in parsed.passages
    ]
    return prepare(parsed._replace(passages=passages), state, config.language)


def _growth(
    index: Index,
    note_id: int,
    before: Entry,
    after: Entry,
    top: list[StoredPassage],
    end: list[StoredPassage],
) -> Growth | None:
    stored = notes.notes(index, [note_id])[note_id]
    is_faithful = (
        before.parsed.note._replace(tags=stored.tags) == stored
        and _parsed_passages(before.passages[: len(top)]) == _stored_passages(top)
        and _parsed_passages(before.passages[-len(end) :]) == _stored_passages(end)
    )
    if (
        not is_faithful
        or not _only_adds(before, after)
        or not set(after.parsed.note.tags) <= set(stored.tags)
    ):
        return None

    # All from the start of the last entry is written anew, so that its passages stay neighbours.
    first = next(each.id for each in end[1:] if each.moment == end[-2].moment)
    replaced = [each.id for each in end if each.id >= first]
    kept = len(before.passages) - len(replaced)
    redated = {}
    for position, (was, now) in enumerate(
        zip(before.passages[:kept], after.passages, strict=False)
    ):
        if was != now:
            # The preamble of a log has the date of the newest entry.
            if position >= len(top) or now != was._replace(
                passage=was.passage._replace(date=now.passage.date)
            ):
                return None
            redated[top[position].id] = now.passage
    # A passage that was left out, and has the note's old date, may have to follow it too.
    following = (
        append.passages_dated(index, note_id, stored.date)
        if after.parsed.note.date != stored.date
        else []
    )
    if any(top[-1].id < passage < end[0].id for passage in following):
        return None

    parsed = after.parsed._replace(note=after.parsed.note._replace(tags=stored.tags))
    entry = after._replace(parsed=parsed, passages=after.passages[kept:])
    return Growth(note_id, entry, replaced, redated)


def _parsed_passages(passages: Sequence[Analyzed]) -> list[tuple[Passage, str]]:
    return [(each.passage, each.language) for each in passages]


def _stored_passages(passages: Sequence[StoredPassage]) -> list[tuple[Passage, str]]:
    return [(each.passage, each.language) for each in passages]


def _only_adds(before: Entry, after: Entry) -> bool:
    was, now = before.parsed, after.parsed
    return (
        not now.warnings
        and now.note._replace(date=was.note.date, time=was.note.time, tags=was.note.tags)
        == was.note
        and was.facets <= now.facets
        and was.mentions <= now.mentions
        and set(before.words.split()) <= set(after.words.split())
    )
