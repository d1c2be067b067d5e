"""Writes a first corpus.yaml."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from recall.errors import ConfigError, RecallError
from recall.plumbing import places
from recall.plumbing.decode import decode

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


_MEMORY_ONLY = """\
# recall searches its memory folder, and the sources listed here. `recall init --add DIR` adds one.
sources: []
"""


def write_starter(file: Path, folders: Sequence[Path]) -> None:
    """Write a commented config for the folders. An existing file is never replaced."""
    if not folders:
        _create(file, _MEMORY_ONLY)
        return
    excluded = sorted({pattern for folder in folders for pattern in _clutter(folder)})
    text = _TEMPLATE.format(
        paths="\n".join(f"      - {_quoted(str(folder))}" for folder in folders),
        exclude="".join(f"\n  - {_quoted(pattern)}" for pattern in excluded) or " []",
    )
    if os.path.lexists(file):
        raise RecallError(f"{file} exists already and was left as it is. `recall init --add DIR` adds a folder to it.")
    _create(file, text)


def add_sources(file: Path, folders: Sequence[Path]) -> None:
    """Insert them in the text of the list, so that comments and layout stay."""
    from recall.config.schema import parse

    text = decode(file.read_bytes())
    before = parse(text.encode(), file)
    for folder in folders:
        text = _with_source(text, _quoted(str(folder)))
    expected = before | {
        "sources": before["sources"] + [{"paths": [str(each)], "source_type": None} for each in folders]
    }
    try:
        is_sound = parse(text.encode(), file) == expected
    except ConfigError:
        is_sound = False
    if not is_sound:
        raise ConfigError(
            f"`sources` in {file} is laid out in a way that recall cannot add to. Add the folder by hand."
        )
    mode = file.stat().st_mode
    places.write_private_file(file, text.encode())
    file.chmod(mode)


def _with_source(text: str, quoted: str) -> str:
    import yaml

    try:
        root: Any = yaml.compose(text)
        key, listed = next(pair for pair in root.value if str(pair[0].value).lower() == "sources")
    except (yaml.YAMLError, StopIteration):
        return text
    start, end = listed.start_mark.index, listed.end_mark.index
    if isinstance(listed, yaml.ScalarNode):
        return f"{text[:start]}[{_quoted(listed.value)}, {quoted}]{text[end:]}"
    if not isinstance(listed, yaml.SequenceNode):
        return text
    if listed.flow_style and listed.value:
        end = listed.value[-1].end_mark.index
        return f"{text[:end]}, {quoted}{text[end:]}"
    if listed.flow_style:
        return f"{text[: key.end_mark.index]}:\n  - paths: [{quoted}]{text[end:]}"
    last: Any = listed
    while not isinstance(last, yaml.ScalarNode) and not last.flow_style:
        last = last.value[-1][1] if isinstance(last, yaml.MappingNode) else last.value[-1]
    end = (text + "\n").index("\n", last.end_mark.index)
    return f"{text[:end]}\n{' ' * listed.start_mark.column}- paths: [{quoted}]{text[end:]}"


def _create(file: Path, text: str) -> None:
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        places.write_private_file(file, text.encode(errors="backslashreplace"))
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
