"""Org files, line for line, so that a citation holds for the file too."""

import re
from itertools import takewhile

from recall.formats import as_paragraph
from recall.system.encoding import decode

_KEYWORD = r"(?i)\s*#\+(\w+):\s*(.*)"
_BLOCK = r"(?i)\s*#\+(begin|end)_(\w+)"
_CODE = ("src", "example", "export")
_HEADING = r"(\*+) +(.*)"
_TAGS = r"(?<=\s):[\w@#%:]+:$"
_DRAWER = r"(?i)\s*:(?:properties|logbook):\s*"
_LINK = r"\[\[(?:file:)?([^\[\]]+)\]\[([^\[\]]+)\]\]"
_TIMESTAMP = r"[<\[](\d{4}-\d\d-\d\d)(?: [^\W\d]+\.?)?( \d\d?:\d\d)?[^<>\[\]]{0,20}[>\]]"
_DEEPEST = 6


def to_markdown(data: bytes) -> str:
    converted = []
    code = ""  # the kind of the block that is open
    in_drawer = False
    for line in _title_first(decode(data).split("\n")):
        block = re.match(_BLOCK, line)
        kind = block[2].lower() if block else ""
        if block and kind in _CODE and code in ("", kind):
            code = kind if block[1].lower() == "begin" else ""
            converted.append("````")
        elif code:
            converted.append(line)
        elif (in_drawer and not line.startswith("*")) or re.fullmatch(_DRAWER, line):
            in_drawer = line.strip().upper() != ":END:"
            converted.append("")
        else:
            in_drawer = False
            converted.append("" if block else _converted(line))
    return "\n".join(converted)


def _title_first(lines: list[str]) -> list[str]:
    """Only a heading at the very top is a note's title. The keywords may stand in any order."""
    header = list(takewhile(lambda line: not line.strip() or line.startswith(("#", ":")), lines))
    for place, line in enumerate(header):
        if line.lower().startswith("#+title:"):
            return [line, *lines[:place], *lines[place + 1 :]]
    return lines


def _converted(line: str) -> str:
    line = re.sub(_TIMESTAMP, r"\1\2", re.sub(_LINK, r"[\2](<\1>)", line))
    if keyword := re.match(_KEYWORD, line):
        name, value = keyword[1].lower(), keyword[2]
        known = {"title": f"# {value}", "date": f"Date: {value}", "author": f"Author: {value}"}
        return _tags(value) if name == "filetags" else known.get(name, "")
    if heading := re.fullmatch(_HEADING, line.rstrip()):
        text = re.sub(_TAGS, lambda tags: _tags(tags[0]), heading[2])
        return f"{'#' * min(len(heading[1]) + 1, _DEEPEST)} {text}"
    return as_paragraph(line) if line.lstrip().startswith(("#", "```", "-----")) else line


def _tags(written: str) -> str:
    return " ".join(f"#{tag}" for tag in re.findall(r"[^\s:]+", written))
