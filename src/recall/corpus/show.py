"""Opens a note of the corpus, or a part of one. No other file can be reached this way."""

import os
import re

from recall.analysis.words import fold, name_key
from recall.corpus.context import Context
from recall.errors import NotFoundError, RecallError, UnusableFileError, UsageError
from recall.formats.markdown.frontmatter import read_frontmatter
from recall.formats.markdown.links import page_name, without_extension
from recall.formats.markdown.properties import linked_name
from recall.formats.markdown.structure import read_structure
from recall.plumbing.printable import printable, unescape, well_formed
from recall.sources.files import read_bytes, to_text
from recall.store import graph, notes
from recall.views import Document


def show(context: Context, reference: str) -> Document:
    reference = reference.strip()
    place = re.fullmatch(r"(.+):([0-9]{1,9})(?:-([0-9]{1,9}))?", reference, re.DOTALL)
    note_id = _find(context, reference)
    if note_id or not place:
        place = None
    else:
        note_id = _find(context, place[1])
    if not note_id:
        raise NotFoundError(
            f"No note in {context.config.origin} is called {reference}. Use a path that search printed."
        )
    note = notes.notes(context.index, [note_id])[note_id]
    try:
        text = to_text(read_bytes(note.path)[0], context.config.redact)
    except (OSError, UnusableFileError) as error:
        reason = error.strerror if isinstance(error, OSError) else error
        raise RecallError(f"Cannot read {note.path} ({reason}). Check that its source is mounted.") from None
    lines = text.removesuffix("\n").split("\n")
    body_start = read_frontmatter(text).body_start
    first, last = 1, len(lines)
    if place:
        first = int(place[2])
        if place[3] and int(place[3]) < first:
            raise UsageError(f"{reference} ends before it starts. Give the lower line first.")
        if not 1 <= first <= len(lines):
            raise UsageError(f"{reference} is out of range: {note.path} has lines 1-{len(lines)}.")
        first, last = (first, min(int(place[3]), last)) if place[3] else _section(lines, body_start, first)
    supersession = context.lifecycle.supersession
    successor = supersession.successor(note_id)
    fields = note._asdict()
    del fields["time"]
    if place and (passage := notes.passage_at(context.index, note_id, int(place[2]))):  # a log's entry has its own date
        fields |= {"date": passage.date, "date_source": passage.date_source}
    return Document(
        **fields,
        line=first,
        end_line=last,
        total_lines=len(lines),
        body_line=body_start + 1,
        text="\n".join(lines[first - 1 : last]),
        replaces=context.paths(supersession.predecessors(note_id)),
        superseded_by=context.paths([successor])[0] if successor else None,
        backlinks=_backlinks(context, note_id),
    )


def _find(context: Context, name: str) -> int | None:
    index, config = context.index, context.config
    starts = [*dict.fromkeys(source.root for source in config.sources), str(config.base)]
    for spelling in dict.fromkeys((well_formed(name) if "\0" in name else name, unescape(name))):
        given = os.path.expanduser(spelling)
        try:
            paths = [os.path.abspath(given), *(os.path.normpath(os.path.join(start, given)) for start in starts)]
            for path in (*paths, os.path.realpath(given)):
                if note_id := notes.by_path(index, path):
                    return note_id
        except (ValueError, OSError):  # not a path that any file could have
            continue
    bare = printable(without_extension(linked_name(name)))
    folder, stem = os.path.split(bare)
    answering = graph.names_with(index, {name_key(page_name(bare)), name_key(stem)})
    note_paths = notes.paths(index, [usage.note_id for usage in answering])
    inside = [
        usage
        for usage in answering
        if usage.key == name_key(page_name(bare))
        or fold(os.path.dirname(note_paths[usage.note_id])).endswith(fold(f"/{folder}"))
    ]
    exact = [usage for usage in inside if usage.name == bare and usage.how in ("slug", "page")]
    found = {usage.note_id for usage in exact or [usage for usage in inside if usage.how in ("slug", "page")] or inside}
    if len(found) > 1:
        listed = ", ".join(sorted(note_paths[note] for note in found)[:8])
        raise UsageError(f"{len(found)} notes are called {name}. Give one's path: {listed}")
    return found.pop() if found else None


def _section(lines: list[str], body_start: int, line: int) -> tuple[int, int]:
    """The first and last line of the section that holds the line, with its subsections unless that is everything."""
    if line <= body_start:
        return 1, body_start
    headings = read_structure("\n".join(lines[body_start:]), with_blocks=False).headings
    own = next((heading for heading in reversed(headings) if heading.line < line - body_start), None)
    later = [heading for heading in headings if heading.line >= line - body_start]
    peers = [heading for heading in later if own and heading.level <= own.level]
    is_outermost = not own or (own is headings[0] and not peers)
    has_text = (
        not own or "".join(lines[body_start + own.line + 1 : body_start + later[0].line if later else None]).strip()
    )
    following = later if is_outermost and has_text else peers
    last = body_start + following[0].line if following else len(lines)
    while last > line and not lines[last - 1].strip():
        last -= 1
    return body_start + (own.line if own else 0) + 1, last


def _backlinks(context: Context, note_id: int) -> list[str]:
    usages = graph.mentions_with(context.index, [name.key for name in graph.names_of(context.index, [note_id])])
    return sorted(context.paths({usage.note_id for usage in usages if usage.how != "name"} - {note_id}))
