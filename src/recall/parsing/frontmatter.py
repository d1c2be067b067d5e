"""Reads the block of properties that opens a note: YAML, TOML or Logseq's `key:: value`."""

import math
import re
import unicodedata
from typing import Any, NamedTuple

from recall import limits
from recall.parsing.inline import LOGSEQ_PROPERTY
from recall.system.escaping import encodable

_KEY = r"""["']?([^\s:=#"'\[{-][^:="'\n]{0,79}?)["']?[ \t]*"""
_TOML_TEXT = r'''(?s)""".*?(?:"""|\Z)|#[^\n]*'''
_LOGSEQ_LISTS = ("alias", "tags")


class Frontmatter(NamedTuple):
    values: dict[str, Any]
    key_lines: dict[str, int]  # 0-based, by lower-case key
    body_start: int  # the number of lines that it takes
    warnings: list[str]


def read_frontmatter(text: str) -> Frontmatter:
    """A block that is no mapping, or never closes, is left in the body: no text is ever dropped."""
    opening = re.match(r"\s{0,20}?^(-{3,}|\+{3})[ \t]*\n", text, re.MULTILINE)
    if not opening:
        return _logseq_properties(text)
    is_toml = opening[1] == "+++"
    closing = re.compile(
        r"(?m)^\+{3}[ \t]*$" if is_toml else r"(?m)^(?:-{3,}|\.{3})[ \t]*$"
    ).search(text, opening.end())
    if not closing:
        return Frontmatter({}, {}, 0, [])
    block = text[opening.end() : closing.start()]
    first = text.count("\n", 0, opening.end())
    if len(block) > limits.FRONTMATTER_CHARS:
        warning = f"frontmatter is over the limit of {limits.FRONTMATTER_CHARS >> 10} KB; read as text. Shorten it."
        return Frontmatter({}, {}, 0, [warning])
    separator = "=" if is_toml else r":(?:\s|$)"
    lines = block.split("\n")
    keys = {
        n: match[1] for n, line in enumerate(lines) if (match := re.match(_KEY + separator, line))
    }
    values, problem = _load(block, is_toml)
    if values is None:
        if not _looks_like_properties(lines, keys):
            return Frontmatter({}, {}, 0, [])
        values = _salvage(lines, keys, is_toml)
    elif not values and block.strip():  # headings between two rules read as YAML comments
        return Frontmatter({}, {}, 0, [])
    warnings = (
        [f"frontmatter {problem}; the keys that could be read were kept. Check its quoting."]
        if problem
        else []
    )
    key_lines = {key.lower(): first + number for number, key in keys.items()}
    return Frontmatter(values, key_lines, first + len(lines), warnings)


def _load(block: str, is_toml: bool) -> tuple[dict[str, Any] | None, str | None]:
    """The block's mapping, or why it has none."""
    if is_toml:
        import tomllib

        # The parser's work grows with the square of a key's parts.
        if any(
            line.count(".") > limits.NESTING
            for line in re.findall(r"(?m)^[^=\n]*", re.sub(_TOML_TEXT, "", block))
        ):
            return None, f"nests deeper than {limits.NESTING} levels"

        try:
            return _plain(tomllib.loads(block)), None
        except (ValueError, RecursionError):
            return None, "is not valid TOML"
    import yaml

    from recall.system.yaml_loader import TooComplexError, load_yaml

    # A template's {{date}} is a placeholder, not a mapping.
    block = (
        re.sub(r"(?m)^((?>[^\n]*?(?::[ \t]+|^[ \t]*- )(?=\{\{)))([^'\n]*)$", r"\1'\2'", block)
        if "{{" in block
        else block
    )
    # Nor is `tags: #a #b` meant as a comment.
    block = (
        re.sub(r"(?im)^(tags?:[ \t]+)(#\w[^'\n]*)$", r"\1'\2'", block) if "#" in block else block
    )
    try:
        loaded = load_yaml(block)
        return (
            (_plain(loaded or {}), None)
            if isinstance(loaded, dict | None)
            else (None, "is not a mapping")
        )
    except TooComplexError as error:
        return None, str(error)
    except (yaml.YAMLError, ValueError, RecursionError):
        return None, "is not valid YAML"


def _plain(value: Any, depth: int = 0) -> Any:
    """The value in JSON's types.

    Escapes in YAML can spell characters that decoding had already removed.
    """
    if depth > limits.NESTING:
        raise RecursionError
    if isinstance(value, dict):
        return {_plain(str(key)): _plain(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list):
        # An unquoted [[Page]] parses as a list in a list.
        if (
            len(value) == 1
            and isinstance(value[0], list)
            and len(value[0]) == 1
            and isinstance(value[0][0], str)
        ):
            return f"[[{_plain(value[0][0])}]]"
        return [_plain(item, depth + 1) for item in value]
    if (
        value is None
        or isinstance(value, int)
        or (isinstance(value, float) and math.isfinite(value))
    ):
        return value
    text = str(value)
    if text.isascii() and text.isprintable():
        return text
    return re.sub(
        r"[\x01-\x08\x0b-\x1f\x7f-\x9f]", " ", unicodedata.normalize("NFC", encodable(text))
    )


def _looks_like_properties(lines: list[str], keys: dict[int, str]) -> bool:
    """Prose between two rules may hold a colon too."""
    outer = [
        number for number, line in enumerate(lines) if line.strip() and line[0] not in " \t-#]"
    ]
    return bool(outer) and outer[0] in keys and len(keys) * 2 > len(outer)


def _salvage(lines: list[str], keys: dict[int, str], is_toml: bool) -> dict[str, Any]:
    """Read each key by itself, and take the text of those that still fail as it stands."""
    values: dict[str, Any] = {}
    starts = list(keys)
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=True):
        entry = "\n".join(lines[start:end])
        loaded, _ = _load(entry, is_toml)
        raw = " ".join(entry.partition("=" if is_toml else ":")[2].split()).strip("\"'")
        values |= loaded or {keys[start]: raw}
    return values


def _logseq_properties(text: str) -> Frontmatter:
    values: dict[str, Any] = {}
    key_lines: dict[str, int] = {}
    head = text[: limits.FRONTMATTER_CHARS] if "::" in text[:100] else ""
    count = 0
    for line in head.split("\n"):
        match = re.fullmatch(LOGSEQ_PROPERTY, line)
        if not match or (count and line.lstrip().startswith("- ")):
            break
        key, value = match[1], (match[2] or "").strip()
        is_list = key.lower() in _LOGSEQ_LISTS or re.fullmatch(
            r"(?:\[\[[^\[\]]+\]\],? *){2,}", value
        )
        values[key] = (
            [item.strip() for item in re.findall(r"\[\[[^\[\]]+\]\]|[^,\s][^,]*", value)]
            if is_list
            else value
        )
        key_lines[key.lower()] = count
        count += 1
    return Frontmatter(values, key_lines, count, [])
