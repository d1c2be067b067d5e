"""Writes a first config, adds to one, and trusts one."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from recall.config import trust
from recall.config.locate import Location, load_config, nearest_config, user_config_path
from recall.config.resolve import file_config, real_path
from recall.config.settings import Config
from recall.errors import ConfigError, NoCorpusError, RecallError
from recall.system import files
from recall.system.encoding import decode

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


def init(folders: Sequence[Location], config: Location | None, corpus: str | None) -> Path:
    if config and corpus:
        raise ConfigError("--config and --corpus both name the file. Give one of them.")
    file = _absolute(config) if config else user_config_path(corpus)
    if folders or not file.exists():  # several commands at once may each find that there is no config
        write_starter(file, _existing(folders))
    return file


def add(folders: Sequence[Location], config: Location | None, corpus: str | None) -> tuple[Path, list[Path]]:
    try:
        named = config or (user_config_path(corpus) if corpus else os.environ.get("RECALL_CONFIG") or nearest_config())
    except NoCorpusError:
        named = user_config_path()
    file = real_path(named)
    if not file.exists():
        return init(folders, file, None), _existing(folders)
    known = {real_path(source.path) for source in load_config(file).sources}
    new = [folder for folder in dict.fromkeys(_existing(folders)) if real_path(folder) not in known]
    try:
        if new:
            add_sources(file, new)
    except OSError as error:
        raise RecallError(f"Cannot write {file}: {error.strerror}. Check its permissions.") from None
    return file, new


def accept(config: Location | None) -> tuple[Path, list[str]]:
    file = real_path(config or nearest_config())
    settings = load_config(file / "corpus.yaml" if file.is_dir() else file)
    trust.accept(settings.origin, dict(settings.guarded))
    return settings.origin, list(settings.guarded)


def future_own_config() -> Config:
    return file_config(real_path(user_config_path()), {"sources": []}, is_named=True, is_own=True, db=None)


def _absolute(location: Location) -> Path:
    return Path(os.path.abspath(os.path.expanduser(location)))


def _existing(folders: Sequence[Location]) -> list[Path]:
    for folder in map(_absolute, folders):
        if not folder.exists():
            raise ConfigError(f"There is no folder {folder}. Name the folders that hold your notes.")
    return list(map(_absolute, folders))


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
    files.write_private_file(file, text.encode())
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
        files.write_private_file(file, text.encode(errors="backslashreplace"))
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
