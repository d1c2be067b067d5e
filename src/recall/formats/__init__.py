"""File types. Each is a module with one function, `to_markdown`, and a row in FILE_TYPES."""

import os
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from importlib import import_module
from typing import NamedTuple


class Markdown(NamedTuple):
    """A file's content, as recall parses and shows it."""

    text: str
    page_starts: Sequence[int] = ()  # the line on which each page starts, if it has pages


class FileType(NamedTuple):
    extensions: tuple[str, ...]
    module: str  # named, so that it is imported only when such a file is read
    version: int = 1  # raise it when the same bytes would give other markdown


FILE_TYPES = {
    "md": FileType((".md", ".markdown", ".mdx"), "recall.formats.markdown"),
}
DEFAULT_TYPE = "md"


def extensions_of(types: Iterable[str]) -> tuple[str, ...]:
    """List the file extensions of those types."""
    return tuple(extension for name in types for extension in FILE_TYPES[name].extensions)


def type_of(path: str) -> str:
    """Name the file's type. A file that a source names outright may have any extension."""
    extension = os.path.splitext(path)[1].lower()
    for name, file_type in FILE_TYPES.items():
        if extension in file_type.extensions:
            return name
    return DEFAULT_TYPE


def to_markdown(path: str, data: bytes) -> Markdown:
    """Convert a file's bytes. Raises UnusableFileError if they are not of its type."""
    return _converter(FILE_TYPES[type_of(path)].module)(data)


@cache
def _converter(module: str) -> Callable[[bytes], Markdown]:
    converter: Callable[[bytes], Markdown] = import_module(module).to_markdown
    return converter
