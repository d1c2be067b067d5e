"""Parses and checks the text of a config file."""

from pathlib import Path
from typing import Any

import yaml

from recall.config.keys import Config
from recall.config.values import mapping
from recall.errors import ConfigError, UnusableFileError
from recall.system.encoding import decode
from recall.system.yaml_loader import LiteralLoader, TooComplexError, load_yaml


class _UniqueKeyLoader(LiteralLoader):
    """A second `sources:` would silently replace the first, and with it drop notes from the
    index.
    """

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> Any:
        names = [str(key.value) for key, _ in node.value]
        for name in names:
            if names.count(name) > 1:
                raise ConfigError(f"the key {name!r} stands twice. Merge the two.")
        return super().construct_mapping(node, deep)


def parse_config(data: bytes, file: Path) -> dict[str, Any]:
    """Return the file's keys, checked, in a form that JSON can hold."""
    try:
        return _check(load_yaml(decode(data), _UniqueKeyLoader) or {})
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        place = f"line {mark.line + 1}" if mark else "its text"
        raise ConfigError(
            f"{file} is not valid YAML at {place}: {getattr(error, 'problem', error)}. "
            "Check the indentation, and put quotes around paths that hold * or [."
        ) from None
    except (TooComplexError, UnusableFileError):
        raise ConfigError(
            f"{file} is not a config file: it is binary or far too complex. Run `recall init`."
        ) from None
    except ConfigError as error:
        raise ConfigError(f"{file}: {error}") from None


def _check(document: Any) -> dict[str, Any]:
    keys = Config.declared_keys()
    given = mapping(document, "the file", keys)
    if "memory" in given:
        given.setdefault("sources", [])
    if "sources" not in given:
        raise ConfigError(
            "`sources` is missing. List your folders under it, as in `sources: [{paths: [~/notes]}]`."
        )
    return {name: keys[name].check(value, name) for name, value in given.items()}
