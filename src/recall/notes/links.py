"""Follows a note's links and images, and lists its backlinks."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import product
from pathlib import Path
from urllib.parse import quote, unquote

from recall.config import Config
from recall.corpus import Corpus
from recall.errors import NotFoundError, RecallError
from recall.notes.excerpts import Match, snippet_between
from recall.notes.resolve import linking_notes, required_note, resolve_names
from recall.notes.show import anchor_line
from recall.notes.text import text_of
from recall.notes.view import View
from recall.parsing.inline import BLOCK_ID, IMAGE_NAME, link_target
from recall.parsing.note import read_outline
from recall.parsing.paths import page_name, without_extension
from recall.results import Excerpt
from recall.store import notes
from recall.store.graph import NameUse, names_of, names_with
from recall.store.index import Index
from recall.store.selection import EVERY_PASSAGE, Criteria, select
from recall.text.analyzer import name_key
from recall.text.dates import DateStyle, find_date
from recall.text.sentences import sentences

_LONGEST_SENTENCE = 400

_NOTES_OF_A_DAY = 200


def backlinks(view: View, reference: str, top: int) -> list[Excerpt]:
    """List the notes that link to a note, newest first, each at its link."""
    linking = linking_notes(view.index, required_note(view.corpus, reference))
    newest_first = notes.oldest_first(view.index, linking)[::-1]
    return [_at_link(view, note, linking[note]) for note in newest_first[:top]]


def _at_link(view: View, note: int, names: list[str]) -> Excerpt:
    """Cite a note at a link, or else at the bare name, as in a property, or else at its top."""
    spellings = [spelling.lower() for name in names for spelling in (name, quote(name))]
    passages = [stored.passage for stored in notes.passages_of(view.index, note, EVERY_PASSAGE)]
    for opener, passage, spelling in product(("[[", "(", "/", "#", ""), passages, spellings):
        place = passage.text.lower().find(opener + spelling)
        if place < 0:
            continue
        match = Match(place + len(opener), place + len(opener + spelling), spelling, 1)
        for sentence in sentences(passage.text, _LONGEST_SENTENCE):
            if sentence.end > place:
                snippet = snippet_between(passage.text, sentence.start, sentence.end, [match])
                return view.excerpt(note, passage, snippet)
    return view.excerpt(note, passages[0])


def follow(corpus: Corpus, link: str, origin: str) -> tuple[str, int | None]:
    """Find the note and the line that a wikilink's inside, or a relative address, leads to."""
    index, config = corpus.index, corpus.config
    here = required_note(corpus, origin)
    target = link_target(link)
    if re.fullmatch(BLOCK_ID, target):
        return _block(corpus, target)
    anchor = (
        link.partition("|")[0].strip().removeprefix(target).strip().removeprefix("#").rstrip("\\")
    )
    note, line = (_named(index, config, target, here), None) if target else (here, None)
    if not note:
        note, line = _of_the_day(index, config, target)
    path = notes.paths_in_order(index, [note])[0]
    if anchor:
        text = text_of(index, path, redact=config.redact)
        line = anchor_line(anchor, text.split("\n"), read_outline(text))
    return path, line


def _named(index: Index, config: Config, target: str, here: int) -> int | None:
    own_folder = os.path.dirname(notes.paths_in_order(index, [here])[0])
    for start in config.roots if target.startswith("/") else [own_folder]:
        for ending in ("", ".md", "/README.md", "/index.md"):
            if note := notes.by_path(index, os.path.normpath(f"{start}/{target}{ending}")):
                return note
    whole = without_extension(target).lstrip("./")
    folder, name = os.path.split(whole)
    uses = [
        NameUse(name_key(page_name(whole)), here, "link", whole),
        NameUse(name_key(name), here, f"link:{folder}", name),
    ]
    is_own_name = any(name.key == uses[0].key for name in names_of(index, [here]))
    others = resolve_names(index, uses[: 2 if folder else 1]).values()
    return next(iter(others), here if is_own_name else None)


def _block(corpus: Corpus, block_id: str) -> tuple[str, int]:
    """Find one of Logseq's blocks. Its id stands below its first line."""
    for use in names_with(corpus.index, [name_key(block_id)]):
        path = notes.paths_in_order(corpus.index, [use.note_id])[0]
        above, found, _ = text_of(corpus.index, path, redact=corpus.config.redact).partition(
            f"id:: {block_id}"
        )
        if found:
            bullets = [
                number
                for number, line in enumerate(above.split("\n"), 1)
                if line.lstrip().startswith("- ")
            ]
            return path, bullets[-1] if bullets else 1
    raise NotFoundError("No note has that block.")


def follow_all(
    corpus: Corpus, links: Iterable[str], origin: str
) -> dict[str, tuple[str, int | None]]:
    """Find where each of a note's links leads. Those that lead nowhere are left out."""
    places = {}
    for link in links:
        with suppress(RecallError):
            places[link] = follow(corpus, link, origin)
    return places


def _of_the_day(index: Index, config: Config, target: str) -> tuple[int, int | None]:
    """A daily note may spell its date another way.

    Failing one, a log's entry of that day will do.
    """
    found = find_date(target, DateStyle(config.date_order))
    if found and found.day:
        day = select(index, Criteria([], [], str(found.day), str(found.day)), index.totals())
        passages = [
            notes.leading_passage(index, note, day)
            for note in notes.newest(index, day, _NOTES_OF_A_DAY)
        ]
        for source in ("filename", "heading", "folder", "frontmatter", "text"):
            for stored in passages:
                if stored.passage.date_source == source and not stored.passage.date_end:
                    return stored.note_id, stored.passage.line if source == "heading" else None
    raise NotFoundError(f"No note is called {target}.")


def find_image(config: Config, link: str, note: str, text: str) -> Path:
    """Find the file of a picture that a note's text embeds."""
    roots = [os.path.realpath(root) for root in config.roots]
    is_embedded = re.search(IMAGE_NAME, link) and "\0" not in link and link in unquote(text)
    for candidate in _candidates(link, note, config.roots) if is_embedded else ():
        file = Path(os.path.realpath(candidate))
        if (
            os.path.isfile(file)
            and re.search(IMAGE_NAME, file.name)
            and any(map(file.is_relative_to, roots))
        ):
            return file
    raise NotFoundError(f"That note has no image {link} inside its source.")


def _candidates(link: str, note: str, roots: list[str]) -> Iterator[str]:
    yield os.path.join(os.path.dirname(note), link)
    own_roots = [root for root in roots if Path(note).is_relative_to(root)]
    yield from (f"{root}/{link}" for root in own_roots)
    # Obsidian finds a bare name anywhere in the vault.
    for root in own_roots if "/" not in link else ():
        for folder, below, names in os.walk(root):
            below[:] = sorted(
                name for name in below if not name.startswith(".") and name != "node_modules"
            )
            if link in names:
                yield os.path.join(folder, link)
