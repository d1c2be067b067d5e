"""Decides which corpus is meant, and reads its config."""

import json
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from recall.config.resolve import file_config, folder_config, home_of, real_path
from recall.config.settings import Config
from recall.errors import ConfigError, NoCorpusError
from recall.system import files
from recall.version import __version__

Location = str | os.PathLike[str]
FILE_NAME = "corpus.yaml"


def user_config_path(name: str | None = None) -> Path:
    """The user's own config, or that of a named corpus."""
    if name is not None and not re.fullmatch(r"\w[\w .-]{0,80}", name):
        raise ConfigError(f"{name!r} is no name for a corpus. Use letters, digits and dashes, or pass --config.")
    return files.config_home() / (f"{name}.yaml" if name else FILE_NAME)


def named_config(name: str) -> Path:
    file = user_config_path(name)
    if not file.is_file():
        known = ", ".join(sorted(each.stem for each in file.parent.glob("*.yaml"))) or "none"
        raise ConfigError(
            f"There is no corpus {name} (there are: {known}). `recall init DIR --corpus {name}` makes it."
        )
    return file


def load_config(
    config: Location | None = None, folders: Sequence[Location] = (), db: Location | None = None, discover: bool = True
) -> Config:
    """With `discover`, a corpus.yaml at or above the working directory comes before the user's own."""
    if config and folders:
        raise ConfigError("--config and --dir both name the corpus. Give one of them.")
    if not config and not folders:
        config = os.environ.get("RECALL_CONFIG")
        folders = [] if config else list(filter(None, [os.environ.get("MEMORIES_DIR")]))
    if folders:
        return folder_config(list(dict.fromkeys(map(real_path, folders))), db)
    file = real_path(config or nearest_config(discover))
    if file.is_dir():
        raise ConfigError(f"{file} is a folder, not a config file. To search a folder, pass --dir.")
    try:
        content = file.read_bytes()
    except OSError as error:
        raise ConfigError(f"Cannot read {file}: {error.strerror}. Check the path, or run `recall init`.") from None
    return _read(file, content, bool(config), db)


def reloaded(config: Config) -> Config:
    """The config as its file reads now. While that is missing or broken, the last good settings stay."""
    try:
        content = config.file.read_bytes() if config.file else b""
    except OSError:
        return config
    if not config.file or content == config.content:
        return config
    try:
        return _read(config.file, content, config.is_named, config.named_db)
    except ConfigError as error:
        return config._replace(content=content, warnings=[f"{error} The earlier settings stay in use."])


def nearest_config(discover: bool = True) -> Path:
    try:
        candidates = [folder / FILE_NAME for folder in (Path.cwd(), *Path.cwd().parents)] if discover else []
    except OSError:  # the working directory was deleted
        candidates = []
    for candidate in (*candidates, user_config_path()):
        if os.path.isfile(candidate):
            return candidate
    raise NoCorpusError("No corpus is set up. Run `recall init ~/notes` once, or pass a folder with --dir.")


def _read(file: Path, content: bytes, is_named: bool, db: Location | None) -> Config:
    keys, cache_entry = _read_keys(file, content)
    is_own = file == real_path(user_config_path())
    config = file_config(file, keys, is_named or is_own, is_own, db)
    return config._replace(content=content, cache_entry=cache_entry)


def _read_keys(file: Path, data: bytes) -> tuple[dict[str, Any], bytes | None]:
    """The checked keys, and a cache entry for them unless they came from one."""
    stamp = [__version__, data.decode("latin-1")]
    try:
        cached = json.loads((home_of([file]) / "config.json").read_bytes())
        if cached["stamp"] == stamp:
            return cached["keys"], None
    except (OSError, ValueError, KeyError, TypeError):
        pass
    from recall.config.schema import parse

    keys = parse(data, file)
    return keys, json.dumps({"stamp": stamp, "keys": keys}).encode()
