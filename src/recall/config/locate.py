"""Decides which corpus is meant, and resolves its settings against the environment."""

import json
import os
import re
import zlib
from pathlib import Path
from typing import Any

from recall.config.providers import check_provider, environment_model
from recall.config.settings import Config, Provider, Source
from recall.errors import ConfigError
from recall.plumbing import places
from recall.plumbing.globs import is_glob
from recall.version import __version__

Location = str | os.PathLike[str] | None
FILE_NAME = "corpus.yaml"
DEFAULT_KEEP_WARM = 600
DEFAULT_READER = "deepset/roberta-base-squad2"


def user_config_path() -> Path:
    return places.config_home() / FILE_NAME


def load_config(config: Location = None, folder: Location = None, db: Location = None) -> Config:
    if config and folder:
        raise ConfigError("--config and --dir both name the corpus. Give one of them.")
    if not config and not folder:
        config = os.environ.get("RECALL_CONFIG")
        folder = None if config else os.environ.get("MEMORIES_DIR")
    if folder:
        return _folder_config(_resolved(folder), db)
    file = _resolved(config or _nearest_config())
    # A file that merely lies around, in a cloned repository say, may not send notes anywhere.
    trusted = bool(config) or file == _resolved(user_config_path())
    if file.is_dir():
        raise ConfigError(f"{file} is a folder, not a config file. To search a folder, pass --dir.")
    try:
        content = file.read_bytes()
    except OSError as error:
        raise ConfigError(f"Cannot read {file}: {error.strerror}. Check the path, or run `recall init`.") from None
    return _file_config(file, content, trusted, db)


def reloaded(config: Config) -> Config:
    """The config as its file reads now. While that is missing or broken, the last good settings stay."""
    try:
        content = config.file.read_bytes() if config.file else b""
    except OSError:
        return config
    if not config.file or content == config.content:
        return config
    try:
        return _file_config(config.file, content, config.is_trusted, config.named_db)
    except ConfigError as error:
        return config._replace(content=content, warnings=[f"{error} The earlier settings stay in use."])


def _file_config(file: Path, content: bytes, trusted: bool, db: Location) -> Config:
    keys, cache_entry = _read_keys(file, content)
    sources = [_source(path, entry["source_type"], file) for entry in keys["sources"] for path in entry["paths"]]
    return _resolve(file, file, sources, keys, trusted, db)._replace(content=content, cache_entry=cache_entry)


def _resolved(location: str | os.PathLike[str]) -> Path:
    return Path(os.path.realpath(os.path.expanduser(location)))


def _nearest_config() -> Path:
    try:
        here = Path.cwd()
        candidates = [folder / FILE_NAME for folder in (here, *here.parents)]
    except OSError:  # the working directory was deleted
        candidates = []
    for candidate in (*candidates, user_config_path()):
        if os.path.isfile(candidate):
            return candidate
    raise ConfigError("No corpus is set up. Run `recall init ~/notes` once, or pass a folder with --dir.")


def _home(origin: Path) -> Path:
    label = re.sub(r"[^A-Za-z0-9]+", "-", origin.parent.name if origin.suffix else origin.name).strip("-")[:40]
    path = os.fsencode(origin)
    return places.data_home() / f"{label or 'corpus'}-{zlib.crc32(path):08x}{zlib.crc32(path[::-1]):08x}"


def _folder_config(folder: Path, db: Location) -> Config:
    config = _resolve(folder, None, [Source(str(folder), str(folder), None, None)], {}, True, db)
    if os.path.isfile(folder):
        raise ConfigError(f"{folder} is a file, not a folder of notes. For a config file, pass --config.")
    # With an index, a folder that has gone is an unmounted source rather than a typing mistake.
    if not os.path.isdir(folder) and not os.path.exists(config.index_path):
        raise ConfigError(f"There is no folder {folder}. Check the path given by --dir or MEMORIES_DIR.")
    return config


def _read_keys(file: Path, data: bytes) -> tuple[dict[str, Any], bytes | None]:
    """The checked keys, and a cache entry for them unless they came from one."""
    stamp = [__version__, data.decode("latin-1")]
    try:
        cached = json.loads((_home(file) / "config.json").read_bytes())
        if cached["stamp"] == stamp:
            return cached["keys"], None
    except (OSError, ValueError, KeyError, TypeError):
        pass
    from recall.config.schema import parse

    keys = parse(data, file)
    return keys, json.dumps({"stamp": stamp, "keys": keys}).encode()


def _expand(path: str, file: Path) -> str:
    def value(match: re.Match[str]) -> str:
        name = match[1] or match[2]
        if not os.environ.get(name):
            raise ConfigError(f"{file}: {path} uses ${name}, which is not set. Set it, or write the path out.")
        return os.environ[name]

    expanded = re.sub(r"\$([A-Za-z_]\w*)|\$\{(\w+)\}", value, path) if "$" in path else path
    return os.path.normpath(file.parent / os.path.expanduser(expanded))


def _source(written: str, kind: str | None, file: Path) -> Source:
    path = root = _expand(written, file)
    while is_glob(root) and not os.path.exists(root):  # brackets may be part of a real name
        root = os.path.dirname(root)
    if root != path:
        return Source(path, root, os.path.relpath(path, root), kind)
    is_file = path.lower().endswith((".md", ".markdown", ".mdx")) and not os.path.isdir(path)
    return Source(path, os.path.dirname(path) if is_file or os.path.isfile(path) else path, None, kind)


def _model_name(name: str, file: Path | None) -> str:
    """A model's folder as an absolute path; any other name as it is."""
    if file and (name.startswith(("/", ".", "~", "$")) or (file.parent / name / "config.json").is_file()):
        return _expand(name, file)
    return name


def _resolve(
    origin: Path, file: Path | None, sources: list[Source], keys: dict[str, Any], trusted: bool, db: Location
) -> Config:
    model: str | Provider = _model_name(keys.get("model", "auto"), file)
    rerank = keys.get("rerank", False)
    reranker: str | Provider = _model_name(rerank, file) if isinstance(rerank, str) else "reranker"
    remote = Provider(**keys["provider"]) if "provider" in keys else None
    wants_voyage_rerank = isinstance(rerank, str) and rerank.partition(":")[0] == "voyage"
    warnings = []
    declined = None if trusted else remote
    if (remote or wants_voyage_rerank) and not trusted:
        warnings.append(f"{file} names a remote service, which was ignored. To allow it, pass --config {file}.")
        remote, reranker = None, "reranker" if wants_voyage_rerank else reranker
    elif wants_voyage_rerank:
        url = remote.url if remote and remote.name == "voyage" else os.environ.get("MEMORIES_EMBEDDING_URL")
        reranker = check_provider("voyage", rerank.partition(":")[2] or "rerank-2.5", url, f"{file}: rerank")
    named_index = _expand(keys["index"], file) if file and "index" in keys else None
    home = _home(origin)
    return Config(
        origin=origin,
        file=file,
        content=b"",
        is_trusted=trusted,
        named_db=_resolved(db) if db else None,
        home=home,
        index_path=_resolved(db or named_index or home / "index.db"),
        index_is_trusted=trusted or bool(db) or not named_index,
        sources=list({source.path: source for source in sources}.values()),
        exclude=[(regex, excludes) for regex, excludes in keys.get("exclude", [])],
        model=remote or model,
        model_from_environment=environment_model(),
        declined_provider=declined,
        language=keys.get("language"),
        rerank=bool(rerank),
        reranker=reranker,
        reader=_model_name(keys.get("reader", DEFAULT_READER), file),
        refresh=keys.get("refresh", True),
        decay=keys.get("decay"),
        weights=keys.get("weights", {}),
        synonyms=keys.get("synonyms", []),
        date_order=keys.get("date_order"),
        redact=keys.get("redact", True),
        keep_warm=_keep_warm(keys.get("keep_warm", DEFAULT_KEEP_WARM)),
        warnings=warnings,
        cache_entry=None,
    )


def _keep_warm(configured: float) -> float:
    value = os.environ.get("RECALL_KEEP_WARM", "").strip()
    if value and not re.fullmatch(r"[0-9]{1,9}(\.[0-9]+)?", value):
        raise ConfigError(f"RECALL_KEEP_WARM is {value!r}. Set it to a number of seconds, or 0 for none.")
    return float(value or configured)
