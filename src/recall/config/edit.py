"""Writes a first config, changes one without losing its comments, and trusts one."""

import io
import json
import os
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from recall.config import trust
from recall.config.keys import Config
from recall.config.load import (
    Location,
    file_config,
    load_config,
    nearest_config,
    real_path,
    user_config_path,
)
from recall.config.parse import parse_config
from recall.errors import ConfigError, NoCorpusError, RecallError
from recall.formats import DEFAULT_TYPE, FILE_TYPES, type_of
from recall.system import files
from recall.system.encoding import decode
from recall.system.yaml_loader import expand_indentation

_NOT_NOTES = r"(?i)[\d\W_]*(templates?|plantillas|模板|テンプレート|trash|papelera|回收站|ゴミ箱)"
_LOGSEQ_COPIES = ("logseq/bak", "logseq/version-files")
_DEPTH = 3
_TEMPLATE = """\
# The notes that recall searches. Only `sources` is required.
sources:
  # Folders, files or globs, relative to this file. ~ and $VARIABLES expand.
  - paths:
{paths}
    types: [{types}]  # any of: {all_types}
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
# llm: claude            # a language model for `ask`; `recall llm` sets and tests it
# distill: auto          # have it read each agent session as that ends
# synonyms: {{k8s: [kubernetes]}}
"""
_MEMORY_ONLY = """\
# recall searches its memory folder, and the sources listed here. `recall init --add DIR` adds one.
sources: []
"""


def init(folders: Sequence[Location], config: Location | None, corpus: str | None) -> Path:
    """Write a commented config for the folders. An existing file is never replaced."""
    if config and corpus:
        raise ConfigError("--config and --corpus both name the file. Give one of them.")
    file = _absolute(config) if config else user_config_path(corpus)
    if not folders:
        if not file.exists():  # several commands at once may each find that there is no config
            _write(file, _MEMORY_ONLY)
        return file
    text = _starter(_existing(folders))
    if os.path.lexists(file):
        advice = "`recall init --add DIR` adds a folder to it."
        raise RecallError(f"{file} exists already and was left as it is. {advice}")
    _write(file, text)
    return file


def add_sources(
    folders: Sequence[Location], config: Location | None, corpus: str | None
) -> tuple[Path, list[Path]]:
    """Add folders to a config. Returns its path, and the folders that were new to it."""
    file = _file_to_edit(config, corpus)
    wanted = list(dict.fromkeys(_existing(folders)))
    if not file.exists():
        return init(folders, file, None), wanted
    known = {real_path(source.path) for source in load_config(file).sources}
    new = [folder for folder in wanted if real_path(folder) not in known]

    def append(sources: Any) -> Any:
        if not isinstance(sources, list) or not sources:
            sources = [sources] if sources else []
        for folder in new:
            types = _types_in([folder])
            sources.append({"paths": [str(folder)]} | ({"types": types} if types[1:] else {}))
        return sources

    if new:
        edit_key(file, "sources", append)
    return file, new


def set_trusted_key(file: Path, key: str, value: Any) -> None:
    """Set a key at the user's word. It is trusted, unless that would trust other keys too."""
    before = file_config(file, file.read_bytes(), is_named=False, db=None)
    awaits_trust = set(before.ignored) - {key} or before.outside_sources
    edit_key(file, key, lambda present: value)
    if not before.is_named and not awaits_trust and before.index_is_trusted:
        accept(file)


def edit_key(file: Path, key: str, change: Callable[[Any], Any]) -> None:
    """Give a key the value that `change` makes of its present one. None removes the key."""
    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError

    before = parse_config(file.read_bytes(), file)
    editor = YAML()
    editor.preserve_quotes = True
    editor.width = 4096  # or it would fold long paths
    editor.indent(mapping=2, sequence=4, offset=2)
    written = io.StringIO()
    try:
        document = editor.load(expand_indentation(decode(file.read_bytes())))
        spelled = next((name for name in document if str(name).lower() == key), key)
        comment = _take_last_comment(document.get(spelled))
        value = change(document.get(spelled))
        if value is None:
            document.pop(spelled, None)
        else:
            document[spelled] = value
        editor.dump(document, written)
    except YAMLError as error:
        problem = getattr(error, "problem", error)
        raise ConfigError(f"{file} cannot be edited ({problem}). Set `{key}` by hand.") from None

    text = _with_comment(written.getvalue(), key, comment)
    after = parse_config(text.encode(), file)
    if before | {key: None} != after | {key: None}:
        raise ConfigError(f"Editing {file} would change its other keys. Set `{key}` by hand.")
    mode = file.stat().st_mode
    _write(file, text)
    file.chmod(mode)


def _take_last_comment(value: Any) -> str:
    """Detach the comment lines below a block, which ruamel.yaml ties to its last entry."""
    while isinstance(value, list | dict) and value:
        last = len(value) - 1 if isinstance(value, list) else list(value)[-1]
        for token in value.ca.items.get(last, ()):  # type: ignore[union-attr]
            if hasattr(token, "value"):
                on_its_line, _, below = token.value.partition("\n")
                token.value = f"{on_its_line}\n"
                return str(below)
        value = value[last]
    return ""


def _with_comment(text: str, key: str, comment: str) -> str:
    """Put comment lines back above the key that follows `key`, or else at the end."""
    block = re.search(rf"(?ims)^{key}\s*:.*?(?=^[^\s#-]|\Z)", text)
    end = block.end() if block else len(text)
    return text[:end] + comment + text[end:]


def accept(config: Location | None) -> tuple[Path, list[str]]:
    """Trust a config. Returns its path, and the keys that this allows."""
    file = real_path(config or nearest_config())
    settings = load_config(file / "corpus.yaml" if file.is_dir() else file)
    trust.accept(settings.origin, settings.guarded)
    return settings.origin, list(settings.guarded)


def future_own_config() -> Config:
    """Build the settings that a user with no config would get from `init`."""
    file = real_path(user_config_path())
    return file_config(file, _MEMORY_ONLY.encode(), is_named=True, db=None)


def _file_to_edit(config: Location | None, corpus: str | None) -> Path:
    if config:
        return real_path(config)
    if corpus:
        return real_path(user_config_path(corpus))
    try:
        return real_path(os.environ.get("RECALL_CONFIG") or nearest_config())
    except NoCorpusError:
        return real_path(user_config_path())


def _absolute(location: Location) -> Path:
    return Path(os.path.abspath(os.path.expanduser(location)))


def _existing(locations: Sequence[Location]) -> list[Path]:
    folders = [_absolute(location) for location in locations]
    for folder in folders:
        if not folder.exists():
            advice = "Name the folders that hold your notes."
            raise ConfigError(f"There is no folder {folder}. {advice}")
    return folders


def _starter(folders: list[Path]) -> str:
    excluded = sorted({pattern for folder in folders for pattern in _clutter(folder)})
    return _TEMPLATE.format(
        paths="\n".join(f"      - {_quoted(str(folder))}" for folder in folders),
        types=", ".join(_types_in(folders)),
        all_types=", ".join(FILE_TYPES),
        exclude="".join(f"\n  - {_quoted(pattern)}" for pattern in excluded) or " []",
    )


def _types_in(folders: list[Path]) -> list[str]:
    found: set[str] = set()
    for folder in folders:
        for _, children, names in os.walk(folder):
            children[:] = [name for name in children if name[0] != "." and name != "node_modules"]
            found.update(map(type_of, names))
    return [name for name in FILE_TYPES if name in found or name == DEFAULT_TYPE]


def _write(file: Path, text: str) -> None:
    try:
        files.write_private_file(file, text.encode(errors="backslashreplace"))
    except OSError as error:
        advice = "Check its permissions, or pass --config with another place."
        raise RecallError(f"Cannot write {file}: {error.strerror}. {advice}") from None


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _clutter(root: Path) -> Iterator[str]:
    """Yield patterns for the template, trash and backup folders near the top of `root`."""
    for parent, children, _ in os.walk(root):
        inside = Path(parent).relative_to(root)
        for child in list(children):
            relative = (inside / child).as_posix()
            if child.startswith(".") or child == "node_modules":
                children.remove(child)
            elif re.fullmatch(_NOT_NOTES, child) or relative in _LOGSEQ_COPIES:
                yield re.sub(r"([\[\]*?\\]|^[!#])", r"\\\1", relative) + "/"
                children.remove(child)
            elif len(inside.parts) + 1 >= _DEPTH:
                children.remove(child)
