"""Of several notes that answer to a name, the one nearest to the note that uses it is meant."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from recall.analysis.words import fold
from recall.records import SUCCESSIONS
from recall.store import graph, notes
from recall.store.graph import Usage
from recall.store.index import Index

_CLOSEST_NAMES = ("page", "slug", "path", "title", "alias", "number")


class Named(NamedTuple):
    note_id: int
    path: str
    how: str


class Namesakes:
    """The notes that answer to one name, arranged by folder so that a look-up does not visit them all."""

    def __init__(self, named: Iterable[Named]) -> None:
        self._inside: dict[str, list[Named]] = defaultdict(list)
        self._below: dict[tuple[str, str, str], list[Named]] = defaultdict(list)
        best_first = sorted(named, key=lambda each: (_CLOSEST_NAMES.index(each.how), len(each.path), each.path))
        for each in best_first:
            folder = fold(os.path.dirname(each.path))
            self._inside[folder].append(each)
            for ancestor in _ancestors(folder):
                self._below[each.how, ancestor, ""].append(each)
                self._below[each.how, ancestor, os.path.basename(folder)].append(each)

    def nearest(self, written: str, user_id: int, user_path: str) -> int | None:
        """A folder in the name as it is written rules out the namesakes in other folders."""
        others = (each.note_id for each in self._nearest_first(written, user_path) if each.note_id != user_id)
        return next(others, None)

    def _nearest_first(self, written: str, user_path: str) -> Iterator[Named]:
        here = fold(os.path.dirname(user_path))
        folder = fold(os.path.dirname(written))
        yield from self._inside.get(os.path.normpath(os.path.join(here, folder)), ())
        ending = folder.strip("./~")
        for how in _CLOSEST_NAMES:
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


def resolve_usages(index: Index, usages: list[Usage]) -> dict[Usage, int]:
    """The note that each usage means, for those that mean one."""
    answering = graph.names_with(index, {usage.key for usage in usages})
    paths = notes.paths(index, {usage.note_id for usage in (*usages, *answering)})
    by_key = defaultdict(list)
    for name in answering:
        by_key[name.key].append(Named(name.note_id, paths[name.note_id], name.how))
    namesakes = {key: Namesakes(named) for key, named in by_key.items()}
    meant = {}
    for usage in usages:
        if usage.key in namesakes:
            path = paths[usage.note_id]
            note = namesakes[usage.key].nearest(_as_path(usage), usage.note_id, path)
            if note and (not usage.name.startswith("#") or _is_one_series(path, paths[note])):
                meant[usage] = note
    return meant


def _as_path(usage: Usage) -> str:
    if usage.how.startswith("link:"):
        return f"{usage.how.removeprefix('link:')}/{os.path.basename(usage.name)}"
    # The slashes of any other name are part of its key, as in a Logseq page called A/B.
    return usage.name if usage.how in SUCCESSIONS else os.path.basename(usage.name)


def _is_one_series(first: str, second: str) -> bool:
    """Every project has a record 7. A number reaches only up or down the folders, as into an archive."""
    outer, inner = sorted((os.path.dirname(first) + os.sep, os.path.dirname(second) + os.sep), key=len)
    return inner.startswith(outer)
