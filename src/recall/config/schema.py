"""The keys of corpus.yaml and what each accepts."""

import difflib
import re
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

import yaml

from recall.config.providers import check_provider
from recall.errors import ConfigError, UnusableFileError
from recall.system.encoding import decode
from recall.system.globs import Rule, read_rule
from recall.system.yaml_loader import LiteralLoader, TooComplexError, check_bounds
from recall.text import languages

ROUTES = ("fulltext", "vector", "entity")
_MODELS = ("auto", "english", "multilingual", "none")
_SWITCH = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


class _UniqueKeyLoader(LiteralLoader):
    """A second `sources:` would silently replace the first, and with it drop notes from the index."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> Any:
        names = [str(key.value) for key, _ in node.value]
        for name in names:
            if names.count(name) > 1:
                raise ConfigError(f"the key {name!r} stands twice. Merge the two.")
        return super().construct_mapping(node, deep)


def parse(data: bytes, file: Path) -> dict[str, Any]:
    """The file's keys, checked, in a form that JSON can hold."""
    try:
        keys = _mapping(_load(decode(data)) or {}, "the file", KEYS)
        keys = {"sources": []} | keys if "memory" in keys else keys
        if "sources" not in keys:
            raise ConfigError(
                "`sources` is missing. List your folders under it, as in `sources: [{paths: [~/notes]}]`."
            )
        return {key: KEYS[key](value, key) for key, value in keys.items()}
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        place = f"line {mark.line + 1}" if mark else "its text"
        raise ConfigError(
            f"{file} is not valid YAML at {place}: {getattr(error, 'problem', error)}. "
            "Check the indentation, and put quotes around paths that hold * or [."
        ) from None
    except (TooComplexError, UnusableFileError):
        raise ConfigError(f"{file} is not a config file: it is binary or far too complex. Run `recall init`.") from None
    except ConfigError as error:
        raise ConfigError(f"{file}: {error}") from None


def _load(text: str, tab_widths: tuple[int, ...] = (2, 4, 8)) -> Any:
    """YAML forbids tabs as indentation, but editors insert them, at one width or another."""
    spaced = re.sub(r"(?m)^[\t ]+", lambda indent: indent[0].expandtabs(tab_widths[0]), text)
    try:
        check_bounds(spaced)
        return yaml.load(spaced, Loader=_UniqueKeyLoader)
    except yaml.YAMLError:
        if spaced == text or len(tab_widths) == 1:
            raise
        return _load(text, tab_widths[1:])


def _mapping(value: Any, where: str, known: Collection[str] | None = None) -> dict[str, Any]:
    """The entries that have a value, under lower-case keys."""
    if not isinstance(value, dict):
        raise ConfigError(f"{where} must hold `key: value` entries.")
    entries = {str(key).strip().lower(): item for key, item in value.items()}
    for key in entries:
        if known is not None and key not in known:
            nearest = difflib.get_close_matches(key, known, n=1, cutoff=0.5)
            advice = f"Did you mean {nearest[0]!r}?" if nearest else f"The keys are {', '.join(known)}."
            raise ConfigError(f"unknown key {key!r} in {where}. {advice}")
    return {key: item for key, item in entries.items() if item is not None}


def _text(value: Any, key: str) -> str:
    if isinstance(value, dict | list | bool) or value is None or not str(value).strip() or "\0" in str(value):
        raise ConfigError(f"`{key}` must be a piece of text, not {value!r}. Put quotes around it if need be.")
    return str(value).strip()


def _texts(value: Any, key: str) -> list[str]:
    return [_text(item, key) for item in (value if isinstance(value, list) else [value])]


def _switch(value: Any, key: str) -> bool:
    if str(value).lower() not in _SWITCH:
        raise ConfigError(f"`{key}` must be true or false, not {value!r}.")
    return _SWITCH[str(value).lower()]


def _number(value: Any, key: str) -> float:
    if not re.fullmatch(r"[0-9]{0,9}\.?[0-9]{1,9}", str(value)):
        raise ConfigError(f"`{key}` must be a number of 0 or more, not {value!r}.")
    return float(value)


def _is_off(value: Any) -> bool:
    return _SWITCH.get(str(value).lower()) is False


def _sources(value: Any, key: str) -> list[dict[str, Any]]:
    sources = []
    for entry in value if isinstance(value, list) else [value]:
        fields = _mapping(entry, "a source", ("paths", "source_type")) if isinstance(entry, dict) else {"paths": entry}
        if not fields.get("paths"):
            raise ConfigError("a source has no `paths`. List its folders, files or globs there.")
        kind = _text(fields["source_type"], "source_type") if "source_type" in fields else None
        sources.append({"paths": _texts(fields["paths"], "paths"), "source_type": kind})
    return sources


def _exclude(value: Any, key: str) -> list[Rule]:
    rules = []
    for line in _texts(value, key):
        try:
            rules.append(read_rule(line.removeprefix(".") if line[:2] == "./" else line))
        except ValueError:
            raise ConfigError(f"{line!r} in `exclude` is not a gitignore pattern. Check its brackets and \\.") from None
    return list(filter(None, rules))


def _model(value: Any, key: str) -> str:
    name = "none" if _is_off(value) else _text(value, key)
    if name.lower() in _MODELS:
        return name.lower()
    if "/" not in name and (nearest := difflib.get_close_matches(name.lower(), _MODELS, n=1, cutoff=0.85)):
        raise ConfigError(f"unknown model {name!r}. Did you mean {nearest[0]!r}? Write a folder as ./{name}.")
    return name


def _language(value: Any, key: str) -> str | None:
    from recall.text import snowball

    name = _text(value, key).lower()
    name = languages.CODES.get(re.split("[-_]", name)[0], name)
    known = sorted({*snowball.languages(), *languages.CODES.values()})
    if name != "auto" and name not in known:
        raise ConfigError(f"unknown language {value!r}. Use auto or one of: {', '.join(known)}.")
    return None if name == "auto" else name


def _rerank(value: Any, key: str) -> bool | str:
    return _switch(value, key) if str(value).lower() in _SWITCH else _text(value, key)


def _decay(value: Any, key: str) -> dict[str, int] | None:
    if str(value).lower() in _SWITCH:
        return None if _switch(value, key) else {}
    return {kind: int(_number(days, f"decay.{kind}")) for kind, days in _mapping(value, "`decay`").items()}


def _weights(value: Any, key: str) -> dict[str, float]:
    given = _mapping(value, "`weights`", ROUTES)
    weights = {route: _number(weight, f"weights.{route}") for route, weight in given.items()}
    if weights.get("fulltext") == weights.get("vector") == 0:
        raise ConfigError("`weights` turns off both fulltext and vector, so little could be found. Raise one of them.")
    return weights


def _synonyms(value: Any, key: str) -> list[list[str]]:
    if isinstance(value, dict):
        return [[word, *_texts(others, key)] for word, others in _mapping(value, "`synonyms`").items()]
    if not isinstance(value, list) or not all(isinstance(group, list) for group in value):
        raise ConfigError("`synonyms` must look like {k8s: [kubernetes]} or [[k8s, kubernetes]].")
    return [_texts(group, key) for group in value]


def _date_order(value: Any, key: str) -> str:
    if str(value).lower() not in ("dmy", "mdy"):
        raise ConfigError(f"`date_order` must be dmy (03/04 is 3 April) or mdy (4 March), not {value!r}.")
    return str(value).lower()


def _provider(value: Any, key: str) -> dict[str, str]:
    entries = _mapping(value, "`provider`", ("name", "model", "url")) if isinstance(value, dict) else {"name": value}
    fields = {name: _text(item, f"provider.{name}") for name, item in entries.items()}
    return check_provider(fields.get("name", "openai").lower(), fields.get("model"), fields.get("url"), key)._asdict()


KEYS: dict[str, Callable[[Any, str], Any]] = {
    "sources": _sources,
    "exclude": _exclude,
    "model": _model,
    "language": _language,
    "rerank": _rerank,
    "reader": _text,
    "refresh": _switch,
    "decay": _decay,
    "index": _text,
    "memory": _text,
    "weights": _weights,
    "synonyms": _synonyms,
    "date_order": _date_order,
    "redact": _switch,
    "keep_warm": lambda value, key: 0 if _is_off(value) else _number(value, key),
    "provider": _provider,
}
