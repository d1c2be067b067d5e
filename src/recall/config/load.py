"""Decides which corpus is meant, and loads its config."""

import copy
import json
import os
import re
import zlib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from recall.config import trust
from recall.config.keys import Config
from recall.config.providers import environment_model
from recall.config.values import Source
from recall.errors import ConfigError, NoCorpusError
from recall.formats import FILE_TYPES, extensions_of
from recall.system import files
from recall.version import __version__

Location = str | os.PathLike[str]
FILE_NAME = "corpus.yaml"
_CACHE_NAME = "config.json"


def load_config(
    config: Location | None = None,
    folders: Sequence[Location] = (),
    *,
    db: Location | None = None,
    discover: bool = True,
    for_agent: bool = False,
) -> Config:
    """Load the corpus that the arguments or the environment name, or else the nearest one.

    With `discover`, a corpus.yaml at or above the working directory comes before the user's own.
    """
    if config and folders:
        raise ConfigError("--config and --dir both name the corpus. Give one of them.")
    if not config and not folders:
        config = os.environ.get("RECALL_CONFIG")
        if not config and os.environ.get("MEMORIES_DIR"):
            folders = [os.environ["MEMORIES_DIR"]]
    if folders:
        return _folder_config(list(dict.fromkeys(map(real_path, folders))), db)
    file = real_path(config or nearest_config(discover))
    if file.is_dir():
        raise ConfigError(f"{file} is a folder, not a config file. To search a folder, pass --dir.")
    try:
        content = file.read_bytes()
    except OSError as error:
        advice = "Check the path, or run `recall init`."
        raise ConfigError(f"Cannot read {file}: {error.strerror}. {advice}") from None
    loaded = file_config(file, content, is_named=bool(config), db=db)
    # `install` wrote this --config, not the person, so a file that needed trust still does.
    if for_agent and loaded.agents_record.exists() and trust.was_ever_trusted(file):
        return file_config(file, content, is_named=False, db=db)
    return loaded


def reload_config(config: Config) -> Config:
    """Load the file again if it changed. While it is missing or broken, the settings stay."""
    if not config.file:
        return config
    try:
        content = config.file.read_bytes()
    except OSError:
        return config
    if content == config.content:
        return config
    try:
        return file_config(config.file, content, is_named=config.is_named, db=config.named_db)
    except ConfigError as error:
        kept = copy.copy(config)
        kept.content = content
        kept.warnings = [f"{error} The earlier settings stay in use."]
        return kept


def save_cache(config: Config) -> None:
    """Store the checked keys, so that later commands need not load the YAML parser."""
    if config.unsaved_cache:
        with suppress(OSError):
            files.write_private_file(config.home / _CACHE_NAME, config.unsaved_cache)
        config.unsaved_cache = None


def real_path(location: Location) -> Path:
    return Path(os.path.realpath(os.path.expanduser(location)))


def user_config_path(name: str | None = None) -> Path:
    """Return the path of the user's own config, or that of a named corpus."""
    if name is None:
        return files.config_home() / FILE_NAME
    if not re.fullmatch(r"\w[\w .-]{0,80}", name):
        advice = "Use letters, digits and dashes, or pass --config."
        raise ConfigError(f"{name!r} is no name for a corpus. {advice}")
    return files.config_home() / f"{name}.yaml"


def named_config(name: str) -> Path:
    """Return the config of a named corpus, which must exist."""
    file = user_config_path(name)
    if not file.is_file():
        known = ", ".join(sorted(each.stem for each in file.parent.glob("*.yaml"))) or "none"
        advice = f"`recall init DIR --corpus {name}` makes it."
        raise ConfigError(f"There is no corpus {name} (there are: {known}). {advice}")
    return file


def nearest_config(discover: bool = True) -> Path:
    """Find the corpus.yaml at or above the working directory, or else the user's own."""
    folders: list[Path] = []
    if discover:
        with suppress(OSError):  # the working directory was deleted
            folders = [Path.cwd(), *Path.cwd().parents]
    for candidate in [*(folder / FILE_NAME for folder in folders), user_config_path()]:
        if os.path.isfile(candidate):
            return candidate
    raise NoCorpusError(
        "No corpus is set up. Run `recall init ~/notes` once, or pass a folder: `--dir .` searches this one."
    )


def corpus_home(origins: list[Path]) -> Path:
    """Name the folder that holds the index of a config file, or of some folders."""
    first = origins[0]
    name = first.parent.name if first.suffix else first.name
    label = re.sub(r"[^A-Za-z0-9]+", "-", name).strip("-")[:40] or "corpus"
    key = b"\0".join(map(os.fsencode, origins))
    return files.data_home() / f"{label}-{zlib.crc32(key):08x}{zlib.crc32(key[::-1]):08x}"


def file_config(file: Path, content: bytes, *, is_named: bool, db: Location | None) -> Config:
    """Build the settings from a config file's content, without the keys that lack trust."""
    is_own = file == real_path(user_config_path())
    config = Config(file, corpus_home([file]))
    config.file = file
    config.content = content
    config.is_named = is_named or is_own
    config.named_db = real_path(db) if db else None

    checked = _checked_keys(config)
    keys = Config.declared_keys()
    resolved = {name: keys[name].resolve(value, file) for name, value in checked.items()}
    for name, value in trust.allowed_keys(config, checked, resolved).items():
        setattr(config, name, value)

    if is_own and not config.memory:
        config.memory = files.data_home() / "memory"
    elif not config.memory and file.parent == real_path(user_config_path().parent):
        config.memory = files.data_home() / f"memory-{file.stem}"  # of a named corpus
    memory = str(config.memory)
    if config.memory and not any(source.path == memory for source in config.sources):
        config.sources = [*config.sources, Source(memory, memory, is_optional=True)]
    if not config.sources and not config.ignored:
        raise ConfigError(f"{file}: `sources` is empty. List at least one folder.")
    _complete(config)
    return config


def _folder_config(folders: list[Path], db: Location | None) -> Config:
    config = Config(folders[0], corpus_home(sorted(folders)))
    config.sources = [Source(str(folder), str(folder)) for folder in folders]
    config.memory = folders[0]
    config.named_db = real_path(db) if db else None
    _complete(config)
    for folder in folders:
        if os.path.isfile(folder):
            advice = "For a config file, pass --config."
            raise ConfigError(f"{folder} is a file, not a folder of notes. {advice}")
        # With an index, a folder that has gone is an unmounted source, not a typing mistake.
        if not os.path.isdir(folder) and not os.path.exists(config.index_path):
            advice = "Check the path given by --dir or MEMORIES_DIR."
            raise ConfigError(f"There is no folder {folder}. {advice}")
    return config


def _complete(config: Config) -> None:
    """Add what the command line and the environment say."""
    index = real_path(config.named_db or config.index or config.index_path)
    is_source = any(source.path == str(index) for source in config.sources)
    if is_source or index.name.lower().endswith(extensions_of(FILE_TYPES)):
        advice = "Give it one that ends in .db."
        raise ConfigError(f"The index cannot be {index}, which is a note's name. {advice}")
    config.index_path = index
    config.model_from_environment = environment_model()

    keep_warm = os.environ.get("RECALL_KEEP_WARM", "").strip()
    if keep_warm and not re.fullmatch(r"[0-9]{1,9}(\.[0-9]+)?", keep_warm):
        advice = "Set it to a number of seconds, or 0 for none."
        raise ConfigError(f"RECALL_KEEP_WARM is no number. {advice}")
    if keep_warm:
        config.keep_warm = float(keep_warm)


def _checked_keys(config: Config) -> dict[str, Any]:
    """Read the file's keys from the cache, or else parse them."""
    stamp = [__version__, config.content.hex()]
    with suppress(OSError, ValueError, KeyError, TypeError):
        cached = json.loads((config.home / _CACHE_NAME).read_bytes())
        if cached["stamp"] == stamp:
            return dict(cached["keys"])
    from recall.config.parse import parse_config

    checked = parse_config(config.content, config.origin)
    config.unsaved_cache = json.dumps({"stamp": stamp, "keys": checked}).encode()
    return checked
