"""Finds the note that a name or a link means. No file outside the corpus can be reached."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from recall.corpus import Corpus
from recall.errors import NotFoundError, UsageError
from recall.parsing.paths import page_name, without_extension
from recall.parsing.properties import linked_name
from recall.parsing.records import SUCCESSIONS
from recall.store import graph, notes
from recall.store.graph import NameUse
from recall.store.index import Index
from recall.system.escaping import encodable, printable, unescape
from recall.text.analyzer import fold, name_key

_CANDIDATES_LISTED = 8

_NAME_PRIORITY = ("page", "slug", "path", "title", "alias", "number")


def find_note(index: Index, name: str, starts: list[str]) -> int | None:
    """`starts` are the folders that a relative path may start from, beside the working
    directory.
    """
    return _by_path(index, name, starts) or _by_name(index, name)


def required_note(corpus: Corpus, reference: str) -> int:
    """Find the note that a name, a path or a citation means. Raises NotFoundError."""
    config = corpus.config
    starts = [*config.roots, str(config.base)]
    whole = reference.strip()
    without_lines = re.sub(r":\d+(?:-\d+)?$", "", whole)
    note_id = find_note(corpus.index, whole, starts)
    note_id = note_id or find_note(corpus.index, without_lines, starts)
    if not note_id:
        advice = "Use a path or an id that recall printed."
        raise NotFoundError(f"No note in {config.origin} is called {reference}. {advice}")
    return note_id


def _by_path(index: Index, name: str, starts: list[str]) -> int | None:
    as_typed = encodable(name) if "\0" in name else name
    for spelling in dict.fromkeys((as_typed, unescape(name))):
        given = os.path.expanduser(spelling)
        try:
            from_starts = (os.path.normpath(os.path.join(start, given)) for start in starts)
            for path in (os.path.abspath(given), *from_starts, os.path.realpath(given)):
                if note_id := notes.by_path(index, path):
                    return note_id
        except (ValueError, OSError):  # not a path that any file could have
            continue
    return None


def _by_name(index: Index, name: str) -> int | None:
    bare = printable(without_extension(linked_name(name)))
    folder, stem = os.path.split(bare)
    whole_key = name_key(page_name(bare))
    answering = graph.names_with(index, {whole_key, name_key(stem)})
    paths = notes.paths(index, [use.note_id for use in answering])

    def is_in_folder(note_id: int) -> bool:
        return fold(os.path.dirname(paths[note_id])).endswith(fold(f"/{folder.strip('/')}"))

    fitting = [use for use in answering if use.key == whole_key or is_in_folder(use.note_id)]
    own_names = [use for use in fitting if use.how in ("slug", "page")]
    exact = [use for use in own_names if use.name == bare]
    found = {use.note_id for use in exact or own_names or fitting}
    if len(found) > 1:
        listed = ", ".join(sorted(paths[note] for note in found)[:_CANDIDATES_LISTED])
        raise UsageError(f"{len(found)} notes are called {name}. Give one's path: {listed}")
    return found.pop() if found else None


class NamedNote(NamedTuple):
    note_id: int
    path: str
    how: str


class SameNamedNotes:
    """The notes that answer to one name, arranged by folder so that a look-up does not visit them
    all.
    """

    def __init__(self, named: Iterable[NamedNote]) -> None:
        self._inside: dict[str, list[NamedNote]] = defaultdict(list)
        self._below: dict[tuple[str, str, str], list[NamedNote]] = defaultdict(list)
        best_first = sorted(
            named, key=lambda each: (_NAME_PRIORITY.index(each.how), len(each.path), each.path)
        )
        for each in best_first:
            folder = fold(os.path.dirname(each.path))
            self._inside[folder].append(each)
            for ancestor in _ancestors(folder):
                self._below[each.how, ancestor, ""].append(each)
                self._below[each.how, ancestor, os.path.basename(folder)].append(each)

    def nearest(self, written: str, user_id: int, user_path: str) -> int | None:
        """A folder in the name as it is written rules out the namesakes in other folders."""
        others = (
            each.note_id
            for each in self._nearest_first(written, user_path)
            if each.note_id != user_id
        )
        return next(others, None)

    def _nearest_first(self, written: str, user_path: str) -> Iterator[NamedNote]:
        here = fold(os.path.dirname(user_path))
        folder = fold(os.path.dirname(written))
        yield from self._inside.get(os.path.normpath(os.path.join(here, folder)), ())
        ending = folder.strip("./~")
        for how in _NAME_PRIORITY:
            for ancestor in _ancestors(here):
                for each in self._below.get((how, ancestor, os.path.basename(ending)), ()):
                    if not ending or fold(os.path.dirname(each.path)).endswith(f"/{ending}"):
                        yield each


def _ancestors(folder: str) -> Iterator[str]:
    """The folder itself, then each above it."""
    while folder.strip("/"):
        yield folder
        folder = os.path.dirname(folder)
    yield "/"


def resolve_names(index: Index, uses: list[NameUse]) -> dict[NameUse, int]:
    """The note that each usage means, for those that mean one."""
    answering = graph.names_with(index, {use.key for use in uses})
    paths = notes.paths(index, {use.note_id for use in (*uses, *answering)})
    by_key = defaultdict(list)
    for name in answering:
        by_key[name.key].append(NamedNote(name.note_id, paths[name.note_id], name.how))
    same_named = {key: SameNamedNotes(named) for key, named in by_key.items()}
    meant = {}
    for use in uses:
        if use.key in same_named:
            path = paths[use.note_id]
            note = same_named[use.key].nearest(_as_path(use), use.note_id, path)
            if note and (not use.name.startswith("#") or _is_one_series(path, paths[note])):
                meant[use] = note
    return meant


def _as_path(use: NameUse) -> str:
    if use.how.startswith("link:"):
        return f"{use.how.removeprefix('link:')}/{os.path.basename(use.name)}"
    # The slashes of any other name are part of its key, as in a Logseq page called A/B.
    return use.name if use.how in SUCCESSIONS else os.path.basename(use.name)


def _is_one_series(first: str, second: str) -> bool:
    """Every project has a record 7.

    A number reaches only up or down the folders, as into an archive.
    """
    outer, inner = sorted(
        (os.path.dirname(first) + os.sep, os.path.dirname(second) + os.sep), key=len
    )
    return inner.startswith(outer)


def linking_notes(index: Index, note_id: int) -> dict[int, list[str]]:
    """Each with the names that it uses for this note."""
    keys = [name.key for name in graph.names_of(index, [note_id])]
    links = [use for use in graph.mentions_with(index, keys) if use.how != "name"]
    linking = defaultdict(list)
    for use, meant in resolve_names(index, links).items():
        if meant == note_id:
            linking[use.note_id].append(use.name)
    return linking


def linked_notes(index: Index, note_id: int) -> set[int]:
    links = [use for use in graph.mentions_in(index, [note_id]) if use.how != "name"]
    return set(resolve_names(index, links).values())
