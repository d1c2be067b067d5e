"""Writes a first corpus.yaml."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from recall.errors import ConfigError, RecallError

_NOT_NOTES = r"(?i)[\d\W_]*(templates?|plantillas|模板|テンプレート|trash|papelera|回收站|ゴミ箱)"
_LOGSEQ_COPIES = ("logseq/bak", "logseq/version-files")
_DEPTH = 3

_TEMPLATE = """\
# The notes that recall searches. Only `sources` is required.
sources:
  # Folders, files or globs, relative to this file. ~ and $VARIABLES expand.
  - paths:
{paths}
  # A source can name the kind of the notes in it that do not state their own:
  # - source_type: decision
  #   paths: ["~/projects/*/decisions"]

# What to leave out, in gitignore syntax. Dot folders, trashbox and node_modules always are.
exclude:{exclude}

# model: auto            # auto, english, multilingual, none, a hub name or a folder
# language: auto         # or the language to stem in, such as spanish
# rerank: false          # true: a slower second pass that ranks better
# refresh: true          # look for changed notes before each search
# decay: {{session: 90}}   # kind: days without a recall until a note dims
# date_order: dmy        # how to read 03/04/2026: dmy or mdy
# synonyms: {{k8s: [kubernetes]}}
"""


def write_starter(file: Path, folders: Sequence[Path]) -> None:
    """Write a commented config for the folders. An existing file is never replaced."""
    for folder in folders:
        if not folder.exists():
            raise ConfigError(f"There is no folder {folder}. Name the folders that hold your notes.")
    excluded = sorted({pattern for folder in folders for pattern in _clutter(folder)})
    text = _TEMPLATE.format(
        paths="\n".join(f"      - {_quoted(str(folder))}" for folder in folders),
        exclude="".join(f"\n  - {_quoted(pattern)}" for pattern in excluded) or " []",
    )
    if os.path.lexists(file):
        raise RecallError(f"{file} exists already and was left as it is. Edit it, or pass --config with a new name.")
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with file.open("x", encoding="utf-8", errors="backslashreplace") as stream:
            stream.write(text)
    except OSError as error:
        raise RecallError(f"Cannot write {file}: {error.strerror}. Pass --config with another place.") from None


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _clutter(root: Path) -> Iterator[str]:
    """Patterns for the template, trash and backup folders near the top of `root`."""
    for parent, children, _ in os.walk(root):
        inside = Path(parent).relative_to(root)
        for child in list(children):
            relative = (inside / child).as_posix()
            is_clutter = not child.startswith(".") and (re.fullmatch(_NOT_NOTES, child) or relative in _LOGSEQ_COPIES)
            if is_clutter:
                yield re.sub(r"([\[\]*?\\]|^[!#])", r"\\\1", relative) + "/"
            if is_clutter or child.startswith(".") or child == "node_modules" or len(inside.parts) + 1 >= _DEPTH:
                children.remove(child)
