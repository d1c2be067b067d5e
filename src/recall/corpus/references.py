"""Finds the note that a person names. No file outside the corpus can be reached this way."""

import os
import re

from recall.analysis.words import fold, name_key
from recall.config import Config
from recall.errors import NotFoundError, UsageError
from recall.formats.markdown.links import page_name, without_extension
from recall.formats.markdown.properties import linked_name
from recall.plumbing.printable import printable, unescape, well_formed
from recall.store import graph, notes
from recall.store.index import Index

_NAMESAKES_LISTED = 8


def find_note(index: Index, name: str, starts: list[str]) -> int | None:
    """`starts` are the folders that a relative path may start from, beside the working directory."""
    return _by_path(index, name, starts) or _by_name(index, name)


def required_note(index: Index, config: Config, reference: str) -> int:
    """A citation names its note too."""
    starts = [*config.roots, str(config.base)]
    for name in dict.fromkeys((reference.strip(), re.sub(r":\d+(?:-\d+)?$", "", reference.strip()))):
        if note_id := find_note(index, name, starts):
            return note_id
    raise NotFoundError(f"No note in {config.origin} is called {reference}. Use a path that search printed.")


def _by_path(index: Index, name: str, starts: list[str]) -> int | None:
    as_typed = well_formed(name) if "\0" in name else name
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
    paths = notes.paths(index, [usage.note_id for usage in answering])

    def is_in_folder(note_id: int) -> bool:
        return fold(os.path.dirname(paths[note_id])).endswith(fold(f"/{folder.strip('/')}"))

    fitting = [usage for usage in answering if usage.key == whole_key or is_in_folder(usage.note_id)]
    own_names = [usage for usage in fitting if usage.how in ("slug", "page")]
    exact = [usage for usage in own_names if usage.name == bare]
    found = {usage.note_id for usage in exact or own_names or fitting}
    if len(found) > 1:
        listed = ", ".join(sorted(paths[note] for note in found)[:_NAMESAKES_LISTED])
        raise UsageError(f"{len(found)} notes are called {name}. Give one's path: {listed}")
    return found.pop() if found else None
