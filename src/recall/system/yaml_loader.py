"""YAML read as people mean it, within bounds."""

import re
from typing import Any

import yaml

from recall import limits

_Base: Any = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


class TooComplexError(ValueError):
    """The document nests or expands past the limits."""


class LiteralLoader(_Base):  # type: ignore[misc]
    """Leaves `no`, `010`, `12:30`, `1.10` and dates as the text they are.

    Plain numbers and booleans are typed.
    """

    def construct_scalar(self, node: yaml.ScalarNode) -> Any:
        text: str = node.value
        if node.style:
            return text
        if text in ("", "~", "null"):
            return None
        if text.lower() in ("true", "false"):
            return text.lower() == "true"
        if re.fullmatch(r"-?[1-9][0-9]{0,14}|0", text):
            return int(text)
        return (
            float(text)
            if re.fullmatch(r"-?[0-9]{1,9}\.[0-9]{1,6}", text) and repr(float(text)) == text
            else text
        )


def _check_bounds(source: str) -> None:
    """Refuse a document that would exhaust the stack or memory.

    Parsing to events builds nothing, so it is safe.
    """
    sizes: dict[str, tuple[int, int]] = {}
    open_collections: list[tuple[str | None, int, int]] = []
    values = characters = 0
    for event in yaml.parse(source, Loader=_Base):
        if isinstance(event, yaml.CollectionStartEvent):
            open_collections.append((event.anchor, values, characters))
            values += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, values_before, characters_before = open_collections.pop()
            sizes[anchor or ""] = (values - values_before, characters - characters_before)
        elif isinstance(event, yaml.ScalarEvent):
            sizes[event.anchor or ""] = (1, len(event.value))
            values, characters = values + 1, characters + len(event.value)
        elif isinstance(event, yaml.AliasEvent):
            more_values, more_characters = sizes.get(event.anchor or "", (0, 0))
            values, characters = values + more_values, characters + more_characters
        if len(open_collections) > limits.NESTING:
            raise TooComplexError(f"nests deeper than {limits.NESTING} levels")
        if values > limits.FRONTMATTER_VALUES or characters > 4 * limits.FRONTMATTER_CHARS:
            raise TooComplexError(
                f"expands past the limit of {limits.FRONTMATTER_VALUES:,} values or their size"
            )


def load_yaml(source: str, loader: type[LiteralLoader] = LiteralLoader) -> Any:
    """Parse a document within the limits. Tabs may indent, since editors insert them."""
    spaced = expand_indentation(source)
    _check_bounds(spaced)
    return yaml.load(spaced, Loader=loader)


def expand_indentation(source: str) -> str:
    """Replace each tab that indents a line with two spaces."""
    return re.sub(r"(?m)^[\t ]+", lambda indent: indent[0].expandtabs(2), source)
