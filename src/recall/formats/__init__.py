"""A file becomes a note. A format is a module that fits `Format`, entered in `_MODULES`. Nothing here knows SQL."""

import os
from functools import cache
from importlib import import_module
from typing import NamedTuple, Protocol, cast

from recall.config import Source
from recall.records import ParsedNote

# Named rather than imported, since a search that finds no change parses nothing.
_MARKDOWN = "recall.formats.markdown.parse"
_MODULES = {".md": _MARKDOWN, ".markdown": _MARKDOWN, ".mdx": _MARKDOWN}
EXTENSIONS = tuple(_MODULES)
_imported = cache(import_module)


class NoteFile(NamedTuple):
    path: str
    source: Source
    text: str
    mtime: float
    committed: str | None = None  # when git last recorded this content, in ISO form
    masks: bool = False  # credentials, in the names that are taken from its path too


class Heading(NamedTuple):
    line: int  # from 0 at the top of the body
    level: int
    text: str


class Outline(NamedTuple):
    body_start: int  # the number of lines before the body
    headings: list[Heading]


class Format(Protocol):
    def parse_note(self, file: NoteFile, date_order: str | None) -> ParsedNote: ...

    def outline(self, text: str) -> Outline: ...


def format_of(path: str) -> Format:
    """A file that a source names outright is markdown, whatever its extension."""
    extension = os.path.splitext(path)[1].lower()
    return cast(Format, _imported(_MODULES.get(extension, _MARKDOWN)))
