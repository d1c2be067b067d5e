"""The commands that write or accept a config."""

import os
from collections.abc import Sequence
from pathlib import Path

from recall.config import starter, trust
from recall.config.locate import Location, load_config, nearest_config, user_config_path
from recall.config.resolve import file_config, real_path
from recall.config.settings import Config
from recall.errors import ConfigError, NoCorpusError, RecallError


def init(folders: Sequence[Location], config: Location | None, corpus: str | None) -> Path:
    if config and corpus:
        raise ConfigError("--config and --corpus both name the file. Give one of them.")
    file = _absolute(config) if config else user_config_path(corpus)
    if folders or not file.exists():  # several commands at once may each find that there is no config
        starter.write_starter(file, _existing(folders))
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
            starter.add_sources(file, new)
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
