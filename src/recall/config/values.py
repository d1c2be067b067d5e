"""The types of a config's values: how each is checked, and how its paths are resolved."""

import os
import re
from collections.abc import Collection
from pathlib import Path
from typing import Any, NamedTuple

from recall.config.providers import Provider, check_provider
from recall.errors import ConfigError
from recall.formats import DEFAULT_TYPE, FILE_TYPES, extensions_of
from recall.system.globs import Rule, is_glob, read_rule
from recall.system.variables import remember_expansion
from recall.text import languages, snowball

_RETRIEVERS = ("fulltext", "vector", "entity")
_MODELS = ("auto", "english", "multilingual", "none")
_SWITCH = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


class Source(NamedTuple):
    """One entry of a `paths` list."""

    path: str  # absolute; a folder, a file or a glob
    root: str  # the folder that paths inside it are relative to
    pattern: str | None = None  # the glob below `root`, if it is one
    kind: str | None = None
    is_optional: bool = False  # the memory folder, which may be empty or not there yet
    types: tuple[str, ...] = (DEFAULT_TYPE,)


def mapping(value: Any, where: str, known: Collection[str] | None = None) -> dict[str, Any]:
    """Return the entries that have a value, under lower-case keys."""
    if not isinstance(value, dict):
        raise ConfigError(f"{where} must hold `key: value` entries.")
    entries = {str(key).strip().lower(): item for key, item in value.items()}
    for key in entries:
        if known is not None and key not in known:
            nearest = _nearest(key, known, cutoff=0.5)
            advice = (
                f"Did you mean {nearest!r}?" if nearest else f"The keys are {', '.join(known)}."
            )
            raise ConfigError(f"unknown key {key!r} in {where}. {advice}")
    return {key: item for key, item in entries.items() if item is not None}


def _nearest(word: str, known: Collection[str], cutoff: float) -> str | None:
    import difflib

    matches = difflib.get_close_matches(word, known, n=1, cutoff=cutoff)
    return matches[0] if matches else None


def text(value: Any, key: str) -> str:
    is_scalar = value is not None and not isinstance(value, dict | list | bool)
    if not is_scalar or not str(value).strip() or "\0" in str(value):
        advice = "Put quotes around it if need be."
        raise ConfigError(f"`{key}` must be a piece of text, not {value!r}. {advice}")
    return str(value).strip()


def texts(value: Any, key: str) -> list[str]:
    items = value if isinstance(value, list) else [value]
    return [text(item, key) for item in items]


def switch(value: Any, key: str) -> bool:
    if not _is_switch(value):
        raise ConfigError(f"`{key}` must be true or false, not {value!r}.")
    return _SWITCH[str(value).lower()]


def _is_switch(value: Any) -> bool:
    return str(value).lower() in _SWITCH


def is_off(value: Any) -> bool:
    return _SWITCH.get(str(value).lower()) is False


def switch_or_text(value: Any, key: str) -> bool | str:
    return switch(value, key) if _is_switch(value) else text(value, key)


def is_automatic(value: Any, key: str) -> bool:
    if str(value).lower() == "auto":
        return True
    if not is_off(value) and str(value).lower() != "manual":
        raise ConfigError(f"`{key}` must be auto or off, not {value!r}.")
    return False


def number(value: Any, key: str) -> float:
    if not re.fullmatch(r"[0-9]{0,9}\.?[0-9]{1,9}", str(value)):
        raise ConfigError(f"`{key}` must be a number of 0 or more, not {value!r}.")
    return float(value)


def seconds(value: Any, key: str) -> float:
    return 0 if is_off(value) else number(value, key)


def sources(value: Any, key: str) -> list[dict[str, Any]]:
    entries = value if isinstance(value, list) else [value]
    return [_source(entry) for entry in entries]


def _source(entry: Any) -> dict[str, Any]:
    if not isinstance(entry, dict):
        entry = {"paths": entry}
    fields = mapping(entry, "a source", ("paths", "source_type", "types"))
    if not fields.get("paths"):
        raise ConfigError("a source has no `paths`. List its folders, files or globs there.")
    source: dict[str, Any] = {"paths": texts(fields["paths"], "paths"), "source_type": None}
    if "source_type" in fields:
        source["source_type"] = text(fields["source_type"], "source_type")
    if fields.get("types"):
        source["types"] = _file_types(fields["types"])
    return source


def _file_types(value: Any) -> list[str]:
    names = [name.lower().lstrip(".") for name in texts(value, "types")]
    for name in names:
        if name not in FILE_TYPES:
            raise ConfigError(f"unknown file type {name!r}. Use any of: {', '.join(FILE_TYPES)}.")
    return names


def gitignore_rules(value: Any, key: str) -> list[Rule]:
    rules = []
    for line in texts(value, key):
        try:
            rule = read_rule(re.sub(r"^\./", "/", line))
        except ValueError:
            advice = "Check its brackets and \\."
            raise ConfigError(f"{line!r} in `{key}` is not a gitignore pattern. {advice}") from None
        if rule:
            rules.append(rule)
    return rules


def model(value: Any, key: str) -> str:
    name = "none" if is_off(value) else text(value, key)
    if name.lower() in _MODELS:
        return name.lower()
    nearest = _nearest(name.lower(), _MODELS, cutoff=0.85)
    if nearest and "/" not in name:
        advice = f"Did you mean {nearest!r}? Write a folder as ./{name}."
        raise ConfigError(f"unknown model {name!r}. {advice}")
    return name


def language(value: Any, key: str) -> str | None:
    name = text(value, key).lower()
    if name == "auto":
        return None
    code = re.split("[-_]", name)[0]
    name = languages.CODES.get(code, name)
    known = sorted({*snowball.languages(), *languages.CODES.values()})
    if name not in known:
        raise ConfigError(f"unknown language {value!r}. Use auto or one of: {', '.join(known)}.")
    return name


def decay(value: Any, key: str) -> dict[str, int] | None:
    """Check the days for each kind. None means only the sessions that were written for decay."""
    if _is_switch(value):
        return None if switch(value, key) else {}
    by_kind = mapping(value, "`decay`")
    return {kind: int(number(days, f"decay.{kind}")) for kind, days in by_kind.items()}


def weights(value: Any, key: str) -> dict[str, float]:
    given = mapping(value, "`weights`", _RETRIEVERS)
    checked = {name: number(weight, f"weights.{name}") for name, weight in given.items()}
    if checked.get("fulltext") == checked.get("vector") == 0:
        raise ConfigError(
            "`weights` turns off both fulltext and vector, so little could be found. Raise one of them."
        )
    return checked


def synonyms(value: Any, key: str) -> list[list[str]]:
    if isinstance(value, dict):
        by_word = mapping(value, "`synonyms`")
        return [[word, *texts(others, key)] for word, others in by_word.items()]
    if not isinstance(value, list) or not all(isinstance(group, list) for group in value):
        raise ConfigError("`synonyms` must look like {k8s: [kubernetes]} or [[k8s, kubernetes]].")
    return [texts(group, key) for group in value]


def date_order(value: Any, key: str) -> str:
    order = str(value).lower()
    if order not in ("dmy", "mdy"):
        raise ConfigError(
            f"`date_order` must be dmy (03/04 is 3 April) or mdy (4 March), not {value!r}."
        )
    return order


def provider(value: Any, key: str) -> dict[str, str]:
    if not isinstance(value, dict):
        value = {"name": value}
    entries = mapping(value, "`provider`", ("name", "model", "url"))
    fields = {name: text(item, f"provider.{name}") for name, item in entries.items()}
    service = fields.get("name", "openai").lower()
    return check_provider(service, fields.get("model"), fields.get("url"), key)._asdict()


def as_provider(fields: dict[str, str], file: Path) -> Provider:
    return Provider(**fields)


def names_voyage(rerank: bool | str) -> bool:
    return isinstance(rerank, str) and rerank.partition(":")[0] == "voyage"


def is_inside(path: str | Path | None, file: Path) -> bool:
    """Tell whether a path leads into the config file's own folder."""
    return path is None or Path(os.path.realpath(path)).is_relative_to(file.parent)


def locate(written: str, file: Path) -> Path:
    """Make a path absolute, with ~ and $VARIABLES expanded."""

    def absolute(path: str) -> str:
        return os.path.normpath(file.parent / os.path.expanduser(path))

    def value_of(variable: re.Match[str]) -> str:
        name = variable[1] or variable[2]
        if not os.environ.get(name):
            advice = "Set it, or write the path out."
            raise ConfigError(f"{file}: {written} uses ${name}, which is not set. {advice}")
        return os.environ[name]

    # A dollar sign may be part of a real name.
    if "$" not in written or os.path.exists(absolute(written)):
        return Path(absolute(written))
    expanded = absolute(re.sub(r"\$([A-Za-z_]\w*)|\$\{(\w+)\}", value_of, written))
    remember_expansion(expanded, written)
    return Path(expanded)


def locate_model(name: str, file: Path) -> str:
    """Make a model's folder absolute, and leave any other name as it is."""
    if name.startswith(("/", ".", "~", "$")) or (file.parent / name / "config.json").is_file():
        return str(locate(name, file))
    return name


def locate_folders(entries: list[str], file: Path) -> list[str]:
    """Make each path absolute, and leave a bare name as it is."""
    return [str(locate(each, file)) if "/" in each or each[0] in "~$" else each for each in entries]


def locate_sources(entries: list[dict[str, Any]], file: Path) -> list[Source]:
    by_path = {}
    for entry in entries:
        types = tuple(entry.get("types", [DEFAULT_TYPE]))
        for written in entry["paths"]:
            source = _locate_source(written, file)
            by_path[source.path] = source._replace(kind=entry["source_type"], types=types)
    return list(by_path.values())


def _locate_source(written: str, file: Path) -> Source:
    path = root = str(locate(written, file))
    while is_glob(root) and not os.path.exists(root):  # brackets may be part of a real name
        root = os.path.dirname(root)
    if root != path:
        if "$" in written:
            remember_expansion(root, re.split(r"/[^/]*[*?\[]", written)[0])
        return Source(path, root, pattern=os.path.relpath(path, root))
    is_named_as_note = path.lower().endswith(extensions_of(FILE_TYPES))
    if os.path.isfile(path) or (is_named_as_note and not os.path.isdir(path)):
        return Source(path, os.path.dirname(path))
    return Source(path, path)
