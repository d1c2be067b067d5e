"""A file becomes a note. A format is a module that fits `Format`, entered in `_MODULES`. Nothing here knows SQL."""

import os
from functools import cache
from importlib import import_module
from typing import Protocol, cast

from recall.parsing.records import NoteFile, Outline, ParsedNote

# Named rather than imported, since a search that finds no change parses nothing.
_MARKDOWN = "recall.parsing.note"
_MODULES = {".md": _MARKDOWN, ".markdown": _MARKDOWN, ".mdx": _MARKDOWN}
EXTENSIONS = tuple(_MODULES)
_imported = cache(import_module)


class Format(Protocol):
    def parse_note(self, file: NoteFile, date_order: str | None) -> ParsedNote: ...

    def outline(self, text: str) -> Outline: ...


def format_of(path: str) -> Format:
    """A file that a source names outright is markdown, whatever its extension."""
    extension = os.path.splitext(path)[1].lower()
    return cast(Format, _imported(_MODULES.get(extension, _MARKDOWN)))
