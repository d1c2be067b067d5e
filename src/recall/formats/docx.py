"""Word files: their headings, paragraphs, lists, tables, text boxes and notes."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from itertools import groupby
from xml.etree.ElementTree import Element, ParseError, fromstring

from recall import limits
from recall.errors import UnusableFileError
from recall.formats import as_paragraph
from recall.system.encoding import normalize

_PARTS = ("word/document.xml", "word/footnotes.xml", "word/endnotes.xml")
_STYLES = "word/styles.xml"
# A second copy of a text box, the reading above a word, and text that was deleted or moved away.
_SKIPPED = ("Fallback", "rt", "del", "moveFrom", "pPr")
_CHARACTERS = {"tab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_OLE_FILE = b"\xd0\xcf\x11\xe0"  # what Word wraps an encrypted file in
_DEEPEST = 6
_BODY_TEXT = 9  # as an outline level


def to_markdown(data: bytes) -> str:
    if data.startswith(_OLE_FILE):
        advice = "Save it again as .docx, without a password."
        raise UnusableFileError(f"is locked, or in Word's old format; skipped. {advice}")
    try:
        parts = _read_parts(data)
        reader = _Reader(parts.pop(_STYLES, None))
        blocks = [block for root in parts.values() for block in reader.blocks(root)]
    except (zipfile.BadZipFile, zlib.error, EOFError, ParseError, KeyError, RuntimeError):
        raise UnusableFileError("is damaged, or no Word file; skipped. Get a new copy.") from None
    return normalize("\n\n".join(blocks)) + "\n"


def _read_parts(data: bytes) -> dict[str, Element]:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        names = [
            _PARTS[0],
            *(name for name in (*_PARTS[1:], _STYLES) if name in archive.namelist()),
        ]
        sizes = [archive.getinfo(name).file_size for name in names]
        if sum(sizes) > limits.FILE_BYTES:
            limit = f"{limits.FILE_BYTES >> 20} MB"
            raise UnusableFileError(f"unpacks to over the limit of {limit}; skipped. Split it.")
        parts = {}
        for name, size in zip(names, sizes, strict=True):
            with archive.open(name) as member:
                parts[name] = fromstring(member.read(size))  # the stated size may be a lie
        return parts


def _name(element: Element) -> str:
    """Strict files use other namespaces for the same names."""
    return element.tag.rpartition("}")[2]


def _attribute(element: Element | None, name: str = "val") -> str | None:
    attributes = () if element is None else element.attrib.items()
    return next((value for key, value in attributes if key.rpartition("}")[2] == name), None)


def _number(element: Element | None) -> int | None:
    value = _attribute(element) or ""
    return int(value) if re.fullmatch(r"\d", value) else None


class _Reader:
    def __init__(self, styles: Element | None) -> None:
        self._levels: dict[str | None, int] = {}  # of headings, by style
        self._list_styles = set()
        for style in [] if styles is None else styles.findall("{*}style"):
            style_id = _attribute(style, "styleId")
            name = (_attribute(style.find("{*}name")) or "").lower()
            outline = _number(style.find("{*}pPr/{*}outlineLvl"))
            if numbered := re.fullmatch(r"heading (\d)", name):
                self._levels[style_id] = int(numbered[1])
            elif name == "title" or outline not in (None, _BODY_TEXT):
                self._levels[style_id] = (outline or 0) + 1
            elif style.find("{*}pPr/{*}numPr") is not None:
                self._list_styles.add(style_id)

    def blocks(self, parent: Element) -> Iterator[str]:
        for element in parent:
            name = _name(element)
            if name == "p":
                yield from filter(None, [self._paragraph(element)])
                yield from self.blocks(element)  # its text boxes
            elif name == "tbl":
                yield from filter(None, [self._table(element)])
            elif name not in _SKIPPED:
                yield from self.blocks(element)

    def _paragraph(self, paragraph: Element) -> str:
        text = _text(paragraph)
        style = _attribute(paragraph.find("{*}pPr/{*}pStyle"))
        outline = _number(paragraph.find("{*}pPr/{*}outlineLvl"))
        level = self._levels.get(style) if outline in (None, _BODY_TEXT) else (outline or 0) + 1
        if text and level:
            return f"{'#' * min(level, _DEEPEST)} {' '.join(text.split())}"
        numbering = paragraph.find("{*}pPr/{*}numPr")
        if text and (numbering is not None or style in self._list_styles):
            depth = _number(paragraph.find("{*}pPr/{*}numPr/{*}ilvl")) or 0
            return f"{'  ' * depth}- {' '.join(text.split())}"
        return "\n".join(map(as_paragraph, text.split("\n")))

    def _table(self, table: Element) -> str:
        rows = []
        for row in _children(table, "tr"):
            cells = (" ".join(" ".join(self.blocks(cell)).split()) for cell in _children(row, "tc"))
            rows.append([cell.replace("|", r"\|") for cell in cells])
        if rows:
            rows[0] += [""] * (max(map(len, rows)) - len(rows[0]))
            rows.insert(1, ["---"] * len(rows[0]))
        return "\n".join(f"| {' | '.join(cells)} |" for cells in rows)


def _children(parent: Element, name: str) -> Iterator[Element]:
    """Yield the nearest elements of that name, which a form's fields may wrap."""
    for element in parent:
        if _name(element) == name:
            yield element
        elif _name(element) not in _SKIPPED:
            yield from _children(element, name)


def _text(paragraph: Element) -> str:
    """Join a paragraph's runs. Word starts a new one wherever a word was retyped."""
    pieces = []
    for is_struck, runs in groupby(_children(paragraph, "r"), _is_struck):
        words = "".join(piece for run in runs for piece in _characters(run))
        pieces.append(f"~~{words}~~" if is_struck and words.strip() else words)
    return "".join(pieces).strip()


def _is_struck(run: Element) -> bool:
    strike = run.find("{*}rPr/{*}strike")
    return strike is not None and _attribute(strike) not in ("0", "false")


def _characters(parent: Element) -> Iterator[str]:
    for element in parent:
        name = _name(element)
        if name == "t":
            yield element.text or ""
        elif name in _CHARACTERS:
            yield _CHARACTERS[name]
        elif name != "p" and name not in _SKIPPED:
            yield from _characters(element)
