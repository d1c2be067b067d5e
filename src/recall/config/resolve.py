"""Turns a config's keys into settings, against the environment and the trust that the file has."""

import os
import re
import zlib
from pathlib import Path
from typing import Any

from recall.config import trust
from recall.config.providers import check_provider, environment_model, environment_url
from recall.config.settings import Config, Provider, Source
from recall.errors import ConfigError
from recall.system import files
from recall.system.globs import is_glob
from recall.system.variables import remember_expansion

Location = str | os.PathLike[str]
DEFAULT_KEEP_WARM = 600
DEFAULT_READER = "deepset/roberta-base-squad2"
_NOTE_EXTENSIONS = (".md", ".markdown", ".mdx")


def real_path(location: Location) -> Path:
    return Path(os.path.realpath(os.path.expanduser(location)))


def default_memory() -> Path:
    return files.data_home() / "memory"


def home_of(origins: list[Path]) -> Path:
    first = origins[0]
    label = re.sub(r"[^A-Za-z0-9]+", "-", first.parent.name if first.suffix else first.name).strip("-")[:40]
    path = b"\0".join(map(os.fsencode, origins))
    return files.data_home() / f"{label or 'corpus'}-{zlib.crc32(path):08x}{zlib.crc32(path[::-1]):08x}"


def folder_config(folders: list[Path], db: Location | None) -> Config:
    sources = [Source(str(folder), str(folder), None, None) for folder in folders]
    config = _settings(folders[0], None, home_of(sorted(folders)), sources, {}, db)
    for folder in folders:
        if os.path.isfile(folder):
            raise ConfigError(f"{folder} is a file, not a folder of notes. For a config file, pass --config.")
        # With an index, a folder that has gone is an unmounted source rather than a typing mistake.
        if not os.path.isdir(folder) and not os.path.exists(config.index_path):
            raise ConfigError(f"There is no folder {folder}. Check the path given by --dir or MEMORIES_DIR.")
    return config._replace(memory=folders[0])


def file_config(file: Path, keys: dict[str, Any], is_named: bool, is_own: bool, db: Location | None) -> Config:
    sources = [_source(path, entry["source_type"], file) for entry in keys["sources"] for path in entry["paths"]]
    index, memory = (_expand(keys[key], file) if key in keys else None for key in ("index", "memory"))
    guarded = trust.guarded_keys(keys, file, index, memory)
    is_trusted = is_named or ((guarded or index or _lie_outside(sources, file)) and trust.is_accepted(file, guarded))
    ignored = (
        [] if is_trusted else [key for key in guarded if key != "index" or not trust.is_inherited(file, guarded[key])]
    )
    allowed = {key: value for key, value in keys.items() if key not in ignored}
    if "rerank" in ignored:
        allowed["rerank"] = True
    folder = Path(memory) if memory and "memory" not in ignored else default_memory() if is_own else None
    if folder and not any(source.path == str(folder) for source in sources):
        sources.append(Source(str(folder), str(folder), None, None, is_optional=True))
    if not sources and not ignored:
        raise ConfigError(f"{file}: `sources` is empty. List at least one folder.")
    config = _settings(file, file, home_of([file]), sources, allowed, db)
    return config._replace(
        is_named=is_named,
        guarded=guarded,
        ignored=ignored,
        outside_sources=[] if is_trusted else _lie_outside(sources, file),
        index_is_trusted=bool(is_trusted or db or "index" not in allowed),
        declined_provider=Provider(**keys["provider"]) if "provider" in ignored else None,
        memory=folder,
        warnings=[_ignored_warning(file, ignored)] if ignored else [],
    )


def _lie_outside(sources: list[Source], file: Path) -> list[str]:
    return [source.path for source in sources if trust.is_outside(source.root if source.pattern else source.path, file)]


def _ignored_warning(file: Path, keys: list[str]) -> str:
    listed = ", ".join(f"`{key}`" for key in keys)
    remedy = f"If it is yours, run `recall trust {file}`, or pass it with --config."
    return f"{listed} in {file} {'was' if len(keys) == 1 else 'were'} ignored, since that file was only found. {remedy}"


def _settings(
    origin: Path, file: Path | None, home: Path, sources: list[Source], keys: dict[str, Any], db: Location | None
) -> Config:
    remote = Provider(**keys["provider"]) if "provider" in keys else None
    index = real_path(db or (_expand(keys["index"], file) if file and "index" in keys else home / "index.db"))
    if index.name.lower().endswith(_NOTE_EXTENSIONS) or any(source.path == str(index) for source in sources):
        raise ConfigError(f"The index cannot be {index}, which is a note's name. Give it one that ends in .db.")
    return Config(
        origin=origin,
        file=file,
        named_db=real_path(db) if db else None,
        home=home,
        index_path=index,
        sources=list({source.path: source for source in sources}.values()),
        exclude=keys.get("exclude", []),
        model=remote or _model_name(keys.get("model", "auto"), file),
        model_from_environment=environment_model(),
        language=keys.get("language"),
        rerank=bool(keys.get("rerank")),
        reranker=_reranker(keys.get("rerank"), remote, file),
        reader=_model_name(keys.get("reader", DEFAULT_READER), file),
        refresh=keys.get("refresh", True),
        decay=keys.get("decay"),
        weights=keys.get("weights", {}),
        synonyms=keys.get("synonyms", []),
        date_order=keys.get("date_order"),
        redact=keys.get("redact", True),
        keep_warm=_keep_warm(keys.get("keep_warm", DEFAULT_KEEP_WARM)),
    )


def _reranker(named: bool | str | None, remote: Provider | None, file: Path | None) -> str | Provider:
    if not isinstance(named, str):
        return "reranker"
    service, _, model = named.partition(":")
    if service != "voyage":
        return _model_name(named, file)
    url = remote.url if remote and remote.name == "voyage" else environment_url("voyage")
    return check_provider("voyage", model or "rerank-2.5", url, f"{file}: rerank")


def _expand(path: str, file: Path) -> str:
    def value(match: re.Match[str]) -> str:
        name = match[1] or match[2]
        if not os.environ.get(name):
            raise ConfigError(f"{file}: {path} uses ${name}, which is not set. Set it, or write the path out.")
        return os.environ[name]

    as_it_is = os.path.normpath(file.parent / os.path.expanduser(path))
    if "$" not in path or os.path.exists(as_it_is):  # a dollar sign may be part of a real name
        return as_it_is
    expanded = os.path.normpath(file.parent / os.path.expanduser(re.sub(r"\$([A-Za-z_]\w*)|\$\{(\w+)\}", value, path)))
    remember_expansion(expanded, path)
    return expanded


def _source(written: str, kind: str | None, file: Path) -> Source:
    path = root = _expand(written, file)
    while is_glob(root) and not os.path.exists(root):  # brackets may be part of a real name
        root = os.path.dirname(root)
    if root != path:
        if "$" in written:
            remember_expansion(root, re.split(r"/[^/]*[*?\[]", written)[0])
        return Source(path, root, os.path.relpath(path, root), kind)
    is_file = path.lower().endswith(_NOTE_EXTENSIONS) and not os.path.isdir(path)
    return Source(path, os.path.dirname(path) if is_file or os.path.isfile(path) else path, None, kind)


def _model_name(name: str, file: Path | None) -> str:
    """A model's folder as an absolute path; any other name as it is."""
    if file and (name.startswith(("/", ".", "~", "$")) or (file.parent / name / "config.json").is_file()):
        return _expand(name, file)
    return name


def _keep_warm(configured: float) -> float:
    value = os.environ.get("RECALL_KEEP_WARM", "").strip()
    if value and not re.fullmatch(r"[0-9]{1,9}(\.[0-9]+)?", value):
        raise ConfigError("RECALL_KEEP_WARM is no number. Set it to a number of seconds, or 0 for none.")
    return float(value or configured)
