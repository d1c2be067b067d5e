"""Puts a note together from its path and its text."""

import os
import unicodedata
from bisect import bisect_right
from collections.abc import Iterator
from datetime import date
from functools import partial

from recall.config import Source
from recall.formats import is_extracted
from recall.parsing import item, links, paths, session
from recall.parsing.blocks import read_structure
from recall.parsing.body import Body, read_body
from recall.parsing.dates import FILE_DATES, NoteDate, Timeline, read_timeline, style_of
from recall.parsing.frontmatter import Frontmatter, read_frontmatter
from recall.parsing.inline import block_ids, unlink
from recall.parsing.labels import inline_fields
from recall.parsing.marked import marked_in
from recall.parsing.markup import visible
from recall.parsing.names import listed_people
from recall.parsing.passages import chunk, cut_text
from recall.parsing.paths import kind_key, kind_of_folder
from recall.parsing.properties import ALIAS_KEYS, Properties, linked_name, normal_key, scalars
from recall.parsing.records import (
    SHORT_ID,
    UNDATED,
    Marked,
    Mention,
    Note,
    NoteFile,
    Outline,
    ParsedNote,
    Passage,
)
from recall.parsing.status import own_numbers, read_status
from recall.parsing.task_fields import TaskFields
from recall.system.escaping import printable
from recall.system.masking import redact
from recall.text.analyzer import fold

_LONGEST_TITLE = 300
_LONGEST_FACET = 300


def read_outline(text: str) -> Outline:
    body_start = read_frontmatter(text).body_start
    body = "".join(text.split("\n", body_start)[body_start:])
    return Outline(body_start, read_structure(body, with_blocks=False).headings)


def parse_note(file: NoteFile, date_order: str | None) -> ParsedNote:
    inside = file.path[len(file.source.root) :].lstrip(os.sep)
    inside = redact(inside) if file.masks else inside
    *folders, name = printable(unicodedata.normalize("NFC", inside)).split(os.sep)
    stem = paths.stem_of(name)
    page = printable(paths.page_name(stem))
    frontmatter = read_frontmatter(file.text)
    properties = Properties(frontmatter.values)
    body = read_body(file.text, frontmatter.body_start)
    stated_title = " ".join(unlink(properties.first("title") or "").split())[:_LONGEST_TITLE]
    title = stated_title or (body.opening.text if body.opening else page)
    roles = session.Roles([], [])
    if is_item := item.is_item(properties):
        title = stated_title or item.sentence_of(body.lines)[:_LONGEST_TITLE] or page
        body = session.session_body(body, [])
        timeline = session.session_timeline(file, properties, body)
    elif session.is_imported(properties):
        parts = session.parts_of(body.lines, properties.first("agent") or "")
        roles = session.Roles(parts, body.lines)
        body = session.session_body(body, parts)
        timeline = session.session_timeline(file, properties, body)
    else:
        timeline = read_timeline(file, folders, stem, title, properties, body, date_order)
    is_quoted = is_item or session.is_imported(properties)  # its body is data, and sets nothing
    status, successions = read_status(
        properties, body.fields, body.prose_lines, body.structure.headings
    )

    is_recalls = "recall_digest" in properties.values
    described = properties
    if is_recalls:  # the rest of its properties are bookkeeping
        described = Properties({"summary": properties.values.get("summary")})
    passages = list(_property_passages(frontmatter, described, timeline.outside_entries))
    passages += _body_passages(body, frontmatter.body_start, title, timeline, roles)
    # A note with no words is still found by its name.
    passages = passages or [Passage("", 1, "", *timeline.note_date)]

    prose = session.without_markup(body.prose()) if is_quoted else body.prose()
    tags = _distinct([*properties.tags(), *links.inline_tags(prose)])
    kinds = properties.all("kind") or properties.all("type") or properties.all("metadata.type")
    kinds = kinds or [_inherited_kind(file.source, folders)]
    scopes = [*properties.all("project", "scope_hash"), *_scope_folder(file.source, folders)]
    note = Note(
        path=file.path,
        slug=properties.first("slug") or stem,
        title=title,
        kind=kind_of_folder(kinds[0]) or kinds[0].lower(),
        scope=scopes[0] if scopes else None,
        status=status,
        date=timeline.note_date.date,
        time=timeline.note_date.time,
        date_source=timeline.note_date.source,
        date_end=timeline.note_date.end,
        tags=tags,
        frontmatter=frontmatter.values,
    )
    aliases = properties.items(*ALIAS_KEYS)
    keywords = properties.items("keywords")
    if is_recalls and note.kind != "session":
        keywords += properties.all("project")
    named_folders = [folder for folder in folders if any(map(str.isalpha, folder))]
    people = list(listed_people(body))
    marked = []
    if note.kind != "session":
        present = [*people, *properties.items("attendees", "participants", "people")]
        fields = TaskFields(
            present,
            style_of(file.text, date_order),
            partial(_stated_date, passages, frontmatter.body_start),
        )
        marked = marked_in(body, fields, timeline.log_lines(), is_record=note.kind == "decision")
    return ParsedNote(
        note=note,
        passages=passages,
        readings=_readings(passages, body, frontmatter.body_start),
        names=[
            *_names(note, page, folders, paths.without_extension(name)[len(stem) :]),
            *((alias, "alias") for alias in aliases),
            *((block, "number") for block in block_ids(file.text)),
            *((note_id, "slug") for note_id in _ids(properties)),
        ],
        labels=_distinct([title, page, *aliases, *tags, *keywords, *named_folders])[1:],
        facets={*_facets(note, kinds, scopes, properties), *_field_facets(prose)},
        mentions=links.mentions(prose, properties, tags)
        | {Mention(person, "declared") for person in people}
        | successions,
        warnings=frontmatter.warnings + timeline.warnings,
        marked=_by_passage(marked, passages, frontmatter.body_start, title),
        extracted=file.text if is_extracted(file.path) else None,
    )


def _passage_at(passages: list[Passage], line: int) -> int:
    return max(bisect_right(passages, line, key=lambda passage: passage.line) - 1, 0)


def _stated_date(passages: list[Passage], body_start: int, line: int) -> date | None:
    passage = passages[_passage_at(passages, body_start + line + 1)]
    return None if passage.date_source in FILE_DATES else date.fromisoformat(passage.date)


def _by_passage(
    marked: list[Marked], passages: list[Passage], body_start: int, title: str
) -> dict[int, list[Marked]]:
    by_passage: dict[int, list[Marked]] = {}
    for each in marked:
        line = body_start + each.line + 1
        place = _passage_at(passages, line)
        inside = each._replace(line=max(line - passages[place].line, 0), text=each.text or title)
        by_passage.setdefault(place, []).append(inside)
    return by_passage


def _body_passages(
    body: Body, body_start: int, title: str, timeline: Timeline, roles: session.Roles
) -> Iterator[Passage]:
    # The title need not head every section's path as well.
    is_only_h1 = sum(heading.level == 1 for heading in body.structure.headings) == 1
    unnamed = body.opening if body.opening and body.opening.text == title and is_only_h1 else None
    for piece in chunk(body.lines, body.structure, timeline.cuts or roles.cuts):
        last_line = piece.line + piece.text.count("\n")
        when = timeline.at(last_line, piece.path)
        role = roles.of_lines(piece.line, last_line)
        section = " > ".join(heading.text for heading in piece.path if heading is not unnamed)
        yield Passage(piece.text, body_start + piece.line + 1, section, *when, role=role)


def _readings(passages: list[Passage], body: Body, body_start: int) -> list[str]:
    inside_fences = {body_start + line + 1 for block in body.structure.code for line in block[1:]}
    return [
        visible(session.without_times(passage.text), starts_in_code=passage.line in inside_fences)
        for passage in passages
    ]


def _names(note: Note, page: str, folders: list[str], extension: str) -> Iterator[tuple[str, str]]:
    """List what a note answers to. `extension` is empty for markdown."""
    yield page, "page"
    file = page + extension
    if extension:
        yield file, "path"
    # A link may give any tail of the path.
    yield from (("/".join([*folders[start:], file]), "path") for start in range(len(folders)))
    yield from (
        (name, how) for name, how in ((note.slug, "slug"), (note.title, "title")) if name != page
    )
    yield from (
        (number, "number") for number in own_numbers(page, note.title) if note.kind != "session"
    )


def _ids(properties: Properties) -> list[str]:
    return [name for whole in properties.all("recall_id") for name in (whole, whole[:SHORT_ID])]


def _scope_folder(source: Source, folders: list[str]) -> list[str]:
    path = [os.path.basename(source.root), *folders]
    return [path[path.index("scopes") + 1]] if "scopes" in path[:-1] else []


def _property_passages(
    frontmatter: Frontmatter, properties: Properties, dated: NoteDate
) -> Iterator[Passage]:
    """Descriptive values as `key: value`, each on the line of its key."""
    lines = [""] * frontmatter.body_start
    for key, value in properties.descriptions():
        line = frontmatter.key_lines.get(key.lower(), 0)
        lines[line] = f"{lines[line]} {' '.join(key.split())}: {value}".lstrip()
    text = "\n".join(lines)
    for start, end in cut_text(text) if text.strip() else ():
        start = end - len(text[start:end].lstrip())
        if start < end:
            # A list's items stand on the lines below its key, so the last key reaches to the next
            # one.
            last = text.count("\n", 0, start) + text[start:end].rstrip().count("\n")
            following = [line for line in frontmatter.key_lines.values() if line > last]
            below = min(following, default=frontmatter.body_start - 1) - last - 1
            yield Passage(
                text[start:end].rstrip() + "\n" * below,
                text.count("\n", 0, start) + 1,
                "",
                *dated,
                True,
            )


def _inherited_kind(source: Source, folders: list[str]) -> str:
    kinds = map(kind_of_folder, (*folders, os.path.basename(source.root)))
    return source.kind or next(filter(None, kinds), "note")


def _distinct(names: list[str]) -> list[str]:
    first_spellings: dict[str, str] = {}
    for name in names:
        first_spellings.setdefault(fold(name), name)
    return list(first_spellings.values())


def _facets(
    note: Note, kinds: list[str], scopes: list[str], properties: Properties
) -> Iterator[tuple[str, str]]:
    yield from (("kind", kind_key(kind)) for kind in kinds)
    yield from (("scope", fold(scope)) for scope in scopes)
    yield from (("project", fold(project)) for project in properties.all("project") or scopes)
    yield from (("tag", fold(tag)) for tag in note.tags)
    if note.date_source in FILE_DATES:
        yield UNDATED
    for key, value in properties.values.items():
        texts = scalars(value)
        yield from (
            (f"={normal_key(fold(key))}", fold(linked_name(text))[:_LONGEST_FACET])
            for text in texts
        )


def _field_facets(prose: str) -> Iterator[tuple[str, str]]:
    for key, value in inline_fields(prose):
        key = normal_key(fold(key))
        for written in {
            linked_name(value.strip()),
            *Properties({key: value[: 10 * _LONGEST_FACET]}).items(key),
        }:
            wanted = fold(written)[:_LONGEST_FACET]
            yield f"={key}", wanted
            if key == "project":
                yield from (("project", wanted), ("scope", wanted))
