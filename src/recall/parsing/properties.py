"""What frontmatter keys mean."""

import re
from collections.abc import Iterator
from typing import Any

from recall.parsing.inline import WIKILINK, link_target, unlink, without_blobs

# Without their separators, the likeliest first.
DATE_KEYS = (
    "date", "createdat", "created", "startedat", "datecreated", "createddate", "creationdate", "createdon",
    "createdtime", "pubdate", "publishdate", "publisheddate", "datepublished", "publicationdate", "publishedat",
    "publishedon", "published", "meetingdate", "fecha", "日期", "日付", "作成日", "创建时间", "创建日期",
)  # fmt: skip
UPDATED_KEYS = (
    "updatedat", "updated", "modified", "modifiedat", "lastmod", "lastmodified", "lastmodifiedat", "datemodified",
    "modifieddate", "modificationdate", "moddate", "updateddate", "dateupdated", "updatedon", "lastupdated",
    "lastupdate", "lasteditedtime", "actualizado", "更新日", "更新时间", "修改时间",
)  # fmt: skip
_DEEPEST_KEY = 4
ALIAS_KEYS = ("aliases", "alias")
TAG_KEYS = ("tags", "tag")
ENTITY_KEYS = ("entities", "people", "participants", "attendees", "project")
# These steer recall or another program, or are indexed in another way. The rest describe the note.
_NOT_DESCRIPTIVE = {
    *ALIAS_KEYS, *TAG_KEYS, "title", "slug", "kind", "type", "status", "keywords", "id",
    "uuid", "scope_hash", "ttl_days", "decay_state", "supersedes", "superseded_by", "ended_at", "modified", "time",
    "cssclass", "cssclasses", "layout", "permalink", "cover", "image", "banner", "icon", "collapsed", "public",
    "last_recalled_at", "recall_count", "filters", "amends", "amended_by", "excalidraw_plugin", "kanban_plugin",
    "recall_digest",
}  # fmt: skip


def normal_key(key: str) -> str:
    return key.strip().lower().replace("-", "_").replace(" ", "_")


def bare_key(key: str) -> str:
    """`Date Created`, `date_created` and `dateCreated` are one key."""
    return normal_key(key).replace("_", "")


def _flattened(values: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in values.items():
        yield prefix + normal_key(key), value
        if isinstance(value, dict) and prefix.count(".") < _DEEPEST_KEY:
            yield from _flattened(value, f"{prefix}{normal_key(key)}.")


def scalars(value: Any) -> Iterator[str]:
    """Every plain value inside `value`, as text."""
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from scalars(item)
    elif value is not None and (
        text := str(value).lower() if isinstance(value, bool) else str(value).strip()
    ):
        yield text


def linked_name(text: str) -> str:
    """`[[Films]]` reads as Films."""
    match = re.fullmatch(f"#?{WIKILINK}", text)
    return link_target(match[1]) if match else text


class Properties:
    """Frontmatter under keys that ignore case. A nested value is also under `outer.inner`."""

    def __init__(self, values: dict[str, Any]) -> None:
        self.written = values
        self.values = dict(_flattened(values))

    def all(self, *keys: str) -> list[str]:
        """The values under the keys, without unfilled template placeholders."""
        if not self.values:
            return []
        found = (text for key in keys if key in self.values for text in scalars(self.values[key]))
        return [linked_name(text) for text in found if not text.startswith(("{{", "<%"))]

    def first(self, *keys: str) -> str | None:
        return next(iter(self.all(*keys)), None) if self.values else None

    def find_keys(self, keys: tuple[str, ...]) -> Iterator[tuple[str, str]]:
        """The first value of each of the squashed keys; then the same under `metadata`."""
        spellings = {bare_key(key): key for key in self.values}
        for prefix in ("", "metadata.") if spellings else ():
            for key in keys:
                if (written := spellings.get(prefix + key)) and (
                    value := self.first(f"{written}.date", written)
                ):
                    yield written, value

    def items(self, *keys: str) -> list[str]:
        """As `all`, but one piece of text may hold several values with commas between them."""
        found = []
        for key in keys if self.values else ():
            value = self.values.get(key)
            if isinstance(value, str) and not value.startswith(("{{", "<%")):
                pieces = re.findall(
                    rf"#?{WIKILINK.replace('(', '(?:')}|[^,;，、\s][^,;，、]*", value
                )
                found += [linked_name(piece.strip()) for piece in pieces]
            else:
                found += self.all(key)
        return [item for item in found if item]

    def tags(self) -> list[str]:
        tags = self.items(*TAG_KEYS)
        spaced = any(
            isinstance(value := self.values.get(key), str) and "[[" not in value for key in TAG_KEYS
        )
        pieces = (
            tags[0].split()
            if spaced and len(tags) == 1
            else [part for tag in tags for part in tag.split(" #")]
        )
        return [name for piece in pieces if (name := piece.strip("#[]\"' "))]

    def descriptions(self) -> Iterator[tuple[str, str]]:
        """Each descriptive key as it is written, with its values as one line of text."""
        for key, value in self.written.items():
            is_date = bare_key(key) in DATE_KEYS or bare_key(key) in UPDATED_KEYS
            if (
                normal_key(key) not in _NOT_DESCRIPTIVE
                and not is_date
                and not isinstance(value, bool)
            ):
                text = ", ".join(
                    unlink(item) for item in scalars(value) if not item.startswith(("{{", "<%"))
                )
                if text:
                    yield key, " ".join(without_blobs(text).split())
