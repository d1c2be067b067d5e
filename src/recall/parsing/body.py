"""A note's text below its frontmatter, taken apart once for all that reads it."""

import re
from typing import NamedTuple

from recall.parsing.blocks import Structure, read_structure
from recall.parsing.inline import is_machine_line, without_blobs
from recall.parsing.labels import Field, header_fields
from recall.parsing.passages import BUDGET
from recall.parsing.records import Heading

# By the words that give each away: what opens it, and what closes it.
_PLUG_IN_DATA = {
    "Drawing": (r"^(?:%%\n)?#{1,2} Drawing\n+```(?:compressed-)?json$", r"^```$"),
    "EXCALIDRAW VIEW": (r"^==⚠\s+Switch to EXCALIDRAW VIEW", r"$"),
    ":settings": (r"^%% ?[\w-]+:settings$", r"%%"),
    "_START_OF_TLDRAW_DATA": (r"^!!!_START_OF_TLDRAW_DATA", r"^!!!_END_OF_TLDRAW_DATA.*"),
    "-ink": (r"^```hand(?:drawn|written)-ink$", r"^```$"),
    "yaml:dbfolder": (r"^```yaml:dbfolder$", r"^```$"),
}
_HTML_DATA = {f"<{tag}": (rf"^<{tag}\b", f"</{tag}>") for tag in ("style", "script")}
_BEFORE_A_TITLE = (
    r"(?s)(?:\s++|<!--.*?-->|%%.*?%%|\{/\*.*?\*/\}|import\b[^#]*?['\"];?(?=\n|$)|export [^\n]*+|\[//\]: [^\n]*+"
    r"|<a [^>]*+>\s*+(?:</a>)?|\[?!\[[^\n]*+)*+"
)


class Body(NamedTuple):
    lines: list[str]  # with machine data blanked, so that line numbers hold
    prose_lines: list[str]  # and with fenced code blanked too
    structure: Structure
    opening: Heading | None  # the H1 that opens it
    fields: list[Field]

    def prose(self) -> str:
        return re.sub(r"`[^`\n]*`", "`", "\n".join(self.prose_lines))


def read_body(text: str, body_start: int) -> Body:
    body = "".join(text.split("\n", body_start)[body_start:])
    lines = _without_data(without_blobs(body), _PLUG_IN_DATA).split("\n")
    if "::" in body or ":LOGBOOK:" in body:
        lines = ["" if is_machine_line(line) else line for line in lines]
    structure = read_structure("\n".join(lines), with_blocks=len(text.encode()) > BUDGET)
    in_code = {line for block in structure.code for line in block}
    prose_lines = (
        ["" if number in in_code else line for number, line in enumerate(lines)]
        if in_code
        else lines
    )
    if "<s" in body:
        prose_lines = _without_data("\n".join(prose_lines), _HTML_DATA).split("\n")
        lines = [
            lines[number] if number in in_code else line for number, line in enumerate(prose_lines)
        ]
    fields = header_fields(prose_lines, structure.headings)
    return Body(lines, prose_lines, structure, _opening_heading(lines, structure), fields)


def _without_data(text: str, kinds: dict[str, tuple[str, str]]) -> str:
    for marker, (opening, closing) in kinds.items():
        if marker in text:
            text = _blanked(
                text, re.compile(opening, re.MULTILINE), re.compile(closing, re.MULTILINE)
            )
    return text


def _blanked(text: str, opening: re.Pattern[str], closing: re.Pattern[str]) -> str:
    kept = []
    place = 0
    while (start := opening.search(text, place)) and (end := closing.search(text, start.end())):
        kept += [text[place : start.start()], "\n" * text.count("\n", start.start(), end.end())]
        place = end.end()
    return "".join([*kept, text[place:]])


def _opening_heading(lines: list[str], structure: Structure) -> Heading | None:
    first = structure.headings[0] if structure.headings else None
    if not first or first.level != 1:
        return None
    above = "\n".join(lines[: first.line])
    return (
        first if not above or (len(above) < 5000 and re.fullmatch(_BEFORE_A_TITLE, above)) else None
    )
