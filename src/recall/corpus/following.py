"""Where a link in a note leads."""

import os

from recall.analysis.dates import find_date
from recall.analysis.markup import link_target
from recall.analysis.words import name_key
from recall.config import Config
from recall.corpus.namesakes import resolve_usages
from recall.corpus.references import required_note
from recall.corpus.show import anchor_line, text_of
from recall.errors import NotFoundError
from recall.formats import format_of
from recall.formats.markdown.links import page_name, without_extension
from recall.records import Criteria
from recall.store import notes
from recall.store.graph import Usage
from recall.store.index import Index
from recall.store.selection import select

_NOTES_OF_A_DAY = 200


def follow(index: Index, config: Config, link: str, origin: str) -> tuple[str, int | None]:
    """`link` is the inside of a wikilink, or a relative address."""
    here = required_note(index, config, origin)
    target = link_target(link)
    anchor = link.partition("|")[0].strip().removeprefix(target).strip().removeprefix("#").rstrip("\\")
    note, line = (_named(index, config, target, here), None) if target else (here, None)
    if not note:
        note, line = _of_the_day(index, config, target)
    path = notes.paths_in_order(index, [note])[0]
    if anchor:
        text = text_of(path, config.redact)
        line = anchor_line(anchor, text.split("\n"), format_of(path).outline(text))
    return path, line


def _named(index: Index, config: Config, target: str, here: int) -> int | None:
    own_folder = os.path.dirname(notes.paths_in_order(index, [here])[0])
    for start in config.roots if target.startswith("/") else [own_folder]:
        for ending in ("", ".md", "/README.md", "/index.md"):
            if note := notes.by_path(index, os.path.normpath(f"{start}/{target}{ending}")):
                return note
    whole = without_extension(target).lstrip("./")
    folder, name = os.path.split(whole)
    usages = [
        Usage(name_key(page_name(whole)), here, "link", whole),
        Usage(name_key(name), here, f"link:{folder}", name),
    ]
    return next(iter(resolve_usages(index, usages[: 2 if folder else 1]).values()), None)


def _of_the_day(index: Index, config: Config, target: str) -> tuple[int, int | None]:
    """A daily note may spell its date another way. Failing one, a log's entry of that day will do."""
    found = find_date(target, config.date_order)
    if found and found.day:
        day = select(index, Criteria([], [], str(found.day), str(found.day)), index.totals())
        passages = [notes.leading_passage(index, note, day) for note in notes.newest(index, day, _NOTES_OF_A_DAY)]
        for source in ("filename", "heading", "folder", "frontmatter", "text"):
            for stored in passages:
                if stored.passage.date_source == source and not stored.passage.date_end:
                    return stored.note_id, stored.passage.line if source == "heading" else None
    raise NotFoundError(f"No note is called {target}.")
