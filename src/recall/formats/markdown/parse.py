"""Puts a note together from its path and its text."""

import os
import re
import unicodedata
from collections.abc import Iterator

from recall.analysis.kinds import kind_key, kind_of_folder
from recall.analysis.markup import is_machine_line, unlink, without_blobs
from recall.analysis.words import fold
from recall.config import Source
from recall.formats import Heading, NoteFile, Outline
from recall.formats.markdown import links
from recall.formats.markdown.chunk import BUDGET, chunk, cut_text
from recall.formats.markdown.dating import Dated, Dating
from recall.formats.markdown.frontmatter import Frontmatter, read_frontmatter
from recall.formats.markdown.properties import ALIAS_KEYS, Properties, linked_name, normal_key, scalars
from recall.formats.markdown.structure import Structure, read_structure
from recall.plumbing.printable import printable
from recall.records import Note, ParsedNote, Passage

_LONGEST_TITLE = 300
_LONGEST_FACET = 300


def outline(text: str) -> Outline:
    body_start = read_frontmatter(text).body_start
    body = "".join(text.split("\n", body_start)[body_start:])
    return Outline(body_start, read_structure(body, with_blocks=False).headings)


def parse_note(file: NoteFile, date_order: str | None) -> ParsedNote:
    path, source, text, mtime = file
    *folders, name = printable(unicodedata.normalize("NFC", path[len(source.root) :].lstrip(os.sep))).split(os.sep)
    stem = links.without_extension(name)
    page = printable(links.page_name(stem))
    frontmatter = read_frontmatter(text)
    properties = Properties(frontmatter.values)
    lines = _body_lines(text, frontmatter.body_start)
    structure = read_structure("\n".join(lines), with_blocks=len(text.encode()) > BUDGET)
    opening = _opening_heading(lines, structure)
    stated_title = " ".join(unlink(properties.first("title") or "").split())[:_LONGEST_TITLE]
    title = stated_title or (opening.text if opening else page)

    dating = Dating(date_order)
    from_path = dating.of_path([printable(os.path.basename(source.root)), *folders], stem)
    dated = dating.of_note(properties, from_path, mtime)
    entries = {} if from_path else dating.of_entries(structure.headings)
    # The title need not head every section's path as well.
    unnamed = opening if opening and opening.text == title and _is_only_h1(structure) else None
    passages = list(_property_passages(frontmatter, properties, dated))
    for piece in chunk(lines, structure):
        when = next((entries[heading] for heading in reversed(piece.path) if heading in entries), dated)
        section = " > ".join(heading.text for heading in piece.path if heading is not unnamed)
        passages.append(Passage(piece.text, frontmatter.body_start + piece.line + 1, section, *when))
    if entries:
        # A running log is as new as its newest entry, and its preamble is no newer.
        dated = max(entries.values(), key=lambda entry: (entry.date, entry.time or ""))
        passages = [_redated(passage, dated) if passage.date_source == "mtime" else passage for passage in passages]

    prose = _without_code(lines, structure)
    tags = _distinct([*properties.tags(), *links.inline_tags(prose)])
    kinds = properties.all("kind") or properties.all("type") or [_inherited_kind(source, folders)]
    scope_folder = folders[folders.index("scopes") + 1] if "scopes" in folders[:-1] else None
    if not scope_folder and folders and os.path.basename(source.root) == "scopes":
        scope_folder = folders[0]
    scopes = [*properties.all("project", "scope_hash"), *filter(None, [scope_folder])]
    note = Note(
        path=path,
        slug=properties.first("slug") or stem,
        title=title,
        kind=kind_of_folder(kinds[0]) or kinds[0].lower(),
        scope=scopes[0] if scopes else None,
        status=properties.status()[0],
        date=dated.date,
        time=dated.time,
        date_source=dated.source,
        tags=tags,
        frontmatter=frontmatter.values,
    )
    aliases = properties.items(*ALIAS_KEYS)
    return ParsedNote(
        note=note,
        passages=passages or [Passage("", 1, "", *dated)],  # a note with no words is still found by its name
        names=[*_names(note, page, folders), *((alias, "alias") for alias in aliases)],
        labels=_distinct([title, page, *aliases, *tags, *properties.items("keywords")])[1:],
        facets=set(_facets(note, kinds, scopes, properties)),
        mentions=links.mentions(prose, properties, tags),
        warnings=frontmatter.warnings + dating.warnings,
    )


def _names(note: Note, page: str, folders: list[str]) -> Iterator[tuple[str, str]]:
    yield page, "page"
    if folders:
        yield "/".join([*folders, page]), "path"
    yield from ((name, how) for name, how in ((note.slug, "slug"), (note.title, "title")) if name != page)


def _body_lines(text: str, body_start: int) -> list[str]:
    """The body, with machine data blanked so that line numbers hold."""
    body = "".join(text.split("\n", body_start)[body_start:])
    lines = without_blobs(body).split("\n")
    if "::" in body or ":LOGBOOK:" in body:
        return ["" if is_machine_line(line) else line for line in lines]
    return lines


def _opening_heading(lines: list[str], structure: Structure) -> Heading | None:
    first = structure.headings[0] if structure.headings else None
    return first if first and first.level == 1 and not "".join(lines[: first.line]).strip() else None


def _is_only_h1(structure: Structure) -> bool:
    return sum(heading.level == 1 for heading in structure.headings) == 1


def _redated(passage: Passage, dated: Dated) -> Passage:
    return passage._replace(date=dated.date, time=None, date_source=dated.source)


def _property_passages(frontmatter: Frontmatter, properties: Properties, dated: Dated) -> Iterator[Passage]:
    """Descriptive values as `key: value`, each on the line of its key."""
    lines = [""] * frontmatter.body_start
    for key, value in properties.descriptions():
        line = frontmatter.key_lines.get(key.lower(), 0)
        lines[line] = f"{lines[line]} {' '.join(key.split())}: {value}".lstrip()
    text = "\n".join(lines)
    for start, end in cut_text(text) if text.strip() else ():
        start = end - len(text[start:end].lstrip())
        if start < end:
            # A list's items stand on the lines below its key, so the last key reaches to the next one.
            last = text.count("\n", 0, start) + text[start:end].rstrip().count("\n")
            following = [line for line in frontmatter.key_lines.values() if line > last]
            below = min(following, default=frontmatter.body_start - 1) - last - 1
            yield Passage(text[start:end].rstrip() + "\n" * below, text.count("\n", 0, start) + 1, "", *dated, True)


def _without_code(lines: list[str], structure: Structure) -> str:
    in_code = {line for block in structure.code for line in block}
    text = "\n".join([line for number, line in enumerate(lines) if number not in in_code] if in_code else lines)
    return re.sub(r"`[^`\n]*`", "`", text)


def _inherited_kind(source: Source, folders: list[str]) -> str:
    return source.kind or next((kind for folder in folders if (kind := kind_of_folder(folder))), "note")


def _distinct(names: list[str]) -> list[str]:
    first_spellings: dict[str, str] = {}
    for name in names:
        first_spellings.setdefault(fold(name), name)
    return list(first_spellings.values())


def _facets(note: Note, kinds: list[str], scopes: list[str], properties: Properties) -> Iterator[tuple[str, str]]:
    yield from (("kind", kind_key(kind)) for kind in kinds)
    yield from (("scope", fold(scope)) for scope in scopes)
    yield from (("project", fold(project)) for project in properties.all("project") or scopes)
    yield from (("tag", fold(tag)) for tag in note.tags)
    for key, value in properties.values.items():
        texts = scalars(value)
        yield from ((f"={normal_key(fold(key))}", fold(linked_name(text))[:_LONGEST_FACET]) for text in texts)
