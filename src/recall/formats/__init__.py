"""File types. Each is a module with one function, `to_markdown`, and a row in FILE_TYPES."""

import re
from collections.abc import Callable, Iterable
from functools import cache
from importlib import import_module
from typing import NamedTuple


class FileType(NamedTuple):
    extensions: tuple[str, ...]
    module: str  # named, so that it is imported only when such a file is read
    version: int = 1  # raise it when the same bytes would give other markdown
    is_extracted: bool = False  # its text is slow to get at, and so is kept in the index


FILE_TYPES = {
    "md": FileType((".md", ".markdown", ".mdx"), "recall.formats.markdown"),
    "txt": FileType((".txt",), "recall.formats.markdown"),
    "org": FileType((".org",), "recall.formats.org"),
    "pdf": FileType((".pdf",), "recall.formats.pdf", is_extracted=True),
    "docx": FileType((".docx",), "recall.formats.docx", is_extracted=True),
}
DEFAULT_TYPE = "md"


def extensions_of(types: Iterable[str]) -> tuple[str, ...]:
    """List the file extensions of those types."""
    return tuple(extension for name in types for extension in FILE_TYPES[name].extensions)


def type_of(path: str) -> str:
    """Name the file's type. A file that a source names outright may have any extension."""
    for name, file_type in FILE_TYPES.items():
        if path.lower().endswith(file_type.extensions):
            return name
    return DEFAULT_TYPE


def is_extracted(path: str) -> bool:
    return FILE_TYPES[type_of(path)].is_extracted


def as_paragraph(line: str) -> str:
    """Keep a line of a document from being read as a heading, a fence or a rule."""
    return re.sub(r"^\s*(?=#|```|~~~|<!--|%%|[-=]+\s*$)", r"\\", line.strip())


def to_markdown(path: str, data: bytes) -> str:
    """Convert a file's bytes. Raises UnusableFileError if they are not of its type."""
    return _converter(FILE_TYPES[type_of(path)].module)(data)


@cache
def _converter(module: str) -> Callable[[bytes], str]:
    converter: Callable[[bytes], str] = import_module(module).to_markdown
    return converter
