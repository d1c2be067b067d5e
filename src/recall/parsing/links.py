"""The names that a note uses: links, tags, declared entities and relations."""

import os
import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

from recall.formats import FILE_TYPES, extensions_of
from recall.parsing.inline import WIKILINK, link_target, without_tags
from recall.parsing.markup import link_addresses
from recall.parsing.names import proper_names
from recall.parsing.paths import page_name, without_extension
from recall.parsing.properties import ENTITY_KEYS, Properties, linked_name, scalars
from recall.parsing.records import Mention
from recall.text.analyzer import fold

_ATTACHMENT = r"(?i)\.(?:png|jpe?g|gif|svg|webp|pdf|mp[34]|mov|webm|base|canvas|excalidraw|zip)$"
_LONGEST_NAME = 120
_PICTURES = "\u2600-\u27bf\u2b05-\u2b55\U0001f1e6-\U0001faff\u200d\ufe0f"
_NO_TAG = r"[\d/_-]*|(?=.*\d)(?:[0-9a-fA-F]{6}|[0-9a-fA-F]{8})|[fF]{3,6}|\d[0-9a-fA-F]\d"


def inline_tags(text: str) -> list[str]:
    """`#tag` and `#[[long tag]]`. Issue numbers, colours and the fragments of links are no tags."""
    if not re.search(r"#[^\s#]", text):
        return []
    text = re.sub(r"\]\(#|(?m:^ {0,3}\[[^\[\]^\n]+\]:[ \t]*#)", "](", without_tags(text))
    found = re.findall(
        rf"#(?<![^\s(（。、，*]#)(?:{WIKILINK}|([\w{_PICTURES}][\w/{_PICTURES}-]{{0,80}}))", text
    )
    tags = (linked or plain.rstrip("/-") for linked, plain in found)
    return [tag for tag in tags if not re.fullmatch(_NO_TAG, tag)]


def link_definitions(text: str) -> dict[str, str]:
    """The address of each `[label]: address`, by its folded label. A footnote is none."""
    found = re.findall(r"(?m)^ {0,3}\[([^\[\]^\n][^\[\]\n]{0,300})\]:[ \t]*(<[^<>\n]*>|\S+)", text)
    return {fold(label): address for label, address in reversed(found)}


def links(text: str) -> Iterator[Mention]:
    """The pages that wikilinks and relative markdown links lead to."""
    if "[" not in text:
        return
    for inner in re.findall(WIKILINK, text):
        target = re.sub(r"^(?:\.{0,2}/)+", "", link_target(inner))
        if target and not re.search(_ATTACHMENT, target):
            yield Mention(without_extension(target), "link")
    for address in link_addresses(text):
        folder, name = os.path.split(unquote(re.split("[#?]", address)[0]).rstrip("/"))
        is_outside = re.match(r"(?:[A-Za-z][\w+.-]*:|//|www\.|@)", address)
        is_other_file = re.search(r"\.[A-Za-z]\w{0,9}$", name) and not name.lower().endswith(
            extensions_of(FILE_TYPES)
        )
        if name.strip(".") and not name.startswith("[[") and not is_outside and not is_other_file:
            yield Mention(page_name(without_extension(name)), f"link:{folder or '.'}")


def mentions(text: str, properties: Properties, tags: list[str]) -> set[Mention]:
    """`text` is the body without its code."""
    found = {Mention(name, "name") for name in proper_names(text)}
    found.update(links(text))
    found.update(Mention(tag, "tag") for tag in tags)
    if properties.values:
        found.update(link for value in scalars(properties.written) for link in links(value))
        found.update(Mention(name, "declared") for name in _entities(properties))
        found.update(_relations(properties.values.get("relations")))
    return {mention for mention in found if 0 < len(mention.name) <= _LONGEST_NAME}


def _entities(properties: Properties) -> Iterator[str]:
    for key in ENTITY_KEYS:
        value = properties.values.get(key)
        if isinstance(value, list):  # an entry may be {name: Ana, type: person}
            named = (item.get("name", item) if isinstance(item, dict) else item for item in value)
            yield from (
                linked_name(text)
                for item in named
                for text in scalars(item)
                if not text.startswith("{{")
            )
        else:
            yield from properties.items(key)


def _relations(value: Any) -> Iterator[Mention]:
    """`{uses: Redis}`, `[{type: uses, target: Redis}]`, `[{subject, predicate, object}]` or `["uses
    [[Redis]]"]`.
    """
    for entry in value if isinstance(value, list) else [value]:
        if isinstance(entry, str):
            match = re.fullmatch(r"([\w -]{1,40}?)(?::\s*|\s+(?=\[\[))(.+)", entry)
            entry = {match[1]: match[2]} if match else {"related to": entry}
        elif isinstance(entry, list) and len(entry) == 3:
            entry = dict(zip(("subject", "predicate", "object"), entry, strict=True))
        if not isinstance(entry, dict):
            continue
        fields = Properties(entry)
        targets = fields.all("target", "to", "object")
        label = fields.first("type", "relation", "predicate", "rel") or "related to"
        pairs = [(label, target) for target in targets] or [
            (key, name) for key in fields.values if "." not in key for name in fields.all(key)
        ]
        subject = fields.first("subject", "from", "source") if targets else None
        if subject:
            yield Mention(subject, "declared")
        yield from (Mention(name, f"relation:{label}\n{subject or ''}") for label, name in pairs)
