"""Changes JSON in place, so that the layout and the comments of all the rest stay."""

import json
import re
from collections.abc import Callable
from typing import Any, NamedTuple

_STRING_OR_COMMENT = r'(?s)"(?:\\.|[^"\\])*+"|//[^\n]*|/\*.*?\*/'
_DECODER = json.JSONDecoder()


class _Member(NamedTuple):
    start: int
    value_start: int
    end: int


def _blanked(text: str) -> str:
    """With spaces for comments, so that every place is the same."""
    return re.sub(
        _STRING_OR_COMMENT,
        lambda found: found[0] if found[0][0] == '"' else " " * len(found[0]),
        text,
    )


def parsed(text: str) -> dict[str, Any]:
    """Raises ValueError."""
    value = json.loads(_blanked(text.removeprefix("\ufeff")).strip() or "{}")
    if not isinstance(value, dict):
        raise ValueError("it holds no object")
    return value


def with_value(text: str, keys: list[str], value: Any) -> str:
    """None removes the key, and with it any object that this leaves empty."""
    if "{" not in _blanked(text):
        text += "{}\n"
    plain = _blanked(text)
    opening = plain.index("{")
    for depth, key in enumerate(keys):
        members, closing = _members(plain, opening)
        if key not in members:
            for inner in reversed(keys[depth + 1 :]):
                value = None if value is None else {inner: value}
            return (
                text
                if value is None
                else _inserted(text, members, opening, closing, key, value, depth + 1)
            )
        if depth + 1 < len(keys):
            opening = members[key].value_start
            if plain[opening] != "{":
                raise ValueError(f"`{key}` is no object")
    member = members[keys[-1]]
    if value is not None:
        is_same = json.loads(plain[member.value_start : member.end]) == value
        return (
            text
            if is_same
            else text[: member.value_start] + _written(value, len(keys)) + text[member.end :]
        )
    if len(members) == 1 and len(keys) > 1:
        return with_value(text, keys[:-1], None)
    return _removed(text, plain, member)


def with_list(text: str, keys: list[str], change: Callable[[Any], Any], added: list[Any]) -> str:
    """Change each item of a list, where None removes it, and append others. Comments stay.

    A missing list is made, and one that is left empty is removed.
    """
    items = _list_at(text, keys)
    wanted = [item for item in map(change, items) if item is not None] + added
    if wanted == items:
        return text
    if items and wanted:
        text = _with_items(text, keys, change, added)
    else:
        text = with_value(text, keys, wanted or None)
    if _list_at(text, keys) != wanted:
        raise ValueError(f"editing `{'.'.join(keys)}` would change other settings")
    return text


def _list_at(text: str, keys: list[str]) -> list[Any]:
    value = parsed(text)
    for key in keys[:-1]:
        value = value.get(key, {})
    return list(value.get(keys[-1], []))


def _with_items(text: str, keys: list[str], change: Callable[[Any], Any], added: list[Any]) -> str:
    depth = len(keys) + 1
    for number in reversed(range(len(_items(text, keys)[1]))):
        plain = _blanked(text)
        item = _items(text, keys)[1][number]
        old = json.loads(plain[item.start : item.end])
        new = change(old)
        if new is None:
            text = _removed(text, plain, item)
        elif new != old:
            text = text[: item.start] + _written(new, depth) + text[item.end :]
    for value in added:
        opening, items = _items(text, keys)
        end = items[-1].end if items else opening + 1
        comma = "," if items else ""
        text = f"{text[:end]}{comma}\n{'  ' * depth}{_written(value, depth)}{text[end:]}"
    return text


def _items(text: str, keys: list[str]) -> tuple[int, list[_Member]]:
    """Find where a list opens, and its items."""
    plain = _blanked(text)
    opening = plain.index("{")
    for key in keys:
        opening = _members(plain, opening)[0][key].value_start
    items = []
    between = re.compile(r"[\s,]*")
    place = opening + 1
    while plain[start := _past(between, plain, place)] != "]":
        place = _DECODER.raw_decode(plain, start)[1]
        items.append(_Member(start, start, place))
    return opening, items


def _members(plain: str, opening: int) -> tuple[dict[str, _Member], int]:
    members = {}
    between = re.compile(r"[\s,:]*")
    place = opening + 1
    while plain[start := _past(between, plain, place)] != "}":
        key, place = _DECODER.raw_decode(plain, start)
        value_start = _past(between, plain, place)
        place = _DECODER.raw_decode(plain, value_start)[1]
        members[key] = _Member(start, value_start, place)
    return members, start


def _past(pattern: re.Pattern[str], text: str, place: int) -> int:
    match = pattern.match(text, place)
    return match.end() if match else place


def _written(value: Any, depth: int) -> str:
    return json.dumps(value, indent=2).replace("\n", "\n" + "  " * depth)


def _inserted(
    text: str,
    members: dict[str, _Member],
    opening: int,
    closing: int,
    key: str,
    value: Any,
    depth: int,
) -> str:
    entry = f"\n{'  ' * depth}{json.dumps(key)}: {_written(value, depth)}"
    if not members:
        return (
            f"{text[: opening + 1]}{entry}{text[opening + 1 : closing].rstrip()}"
            f"\n{'  ' * (depth - 1)}{text[closing:]}"
        )
    end = max(member.end for member in members.values())
    return f"{text[:end]},{entry}{text[end:]}"


def _removed(text: str, plain: str, member: _Member) -> str:
    before, after = text[: member.start], text[member.end :]
    # The line break before the key may end a comment.
    if len(before.rstrip()) == len(plain[: member.start].rstrip()):
        before = before.rstrip()
    comma = len(plain[: member.start].rstrip()) - 1
    if plain[comma] == ",":
        return before[:comma] + before[comma + 1 :] + after
    comma = len(after) - len(plain[member.end :].lstrip())
    return before + (after[:comma] + after[comma + 1 :] if after[comma] == "," else after)
