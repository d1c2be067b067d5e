"""The names that a note uses: links, tags, declared entities, relations and proper names."""

import os
import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

from recall.analysis.dates import MONTHS, WEEKDAYS
from recall.analysis.languages import STOP_WORDS
from recall.analysis.markup import MARKDOWN_LINK, WIKILINK, link_target
from recall.analysis.words import fold
from recall.formats import EXTENSIONS
from recall.formats.markdown.properties import ENTITY_KEYS, Properties, linked_name, scalars
from recall.records import Mention

_ATTACHMENT = r"(?i)\.(?:png|jpe?g|gif|svg|webp|pdf|mp[34]|mov|webm|base|canvas|excalidraw|zip)$"
_LONGEST_NAME = 120
_WORD = r"[A-ZÀ-ÞА-Я][^\W_]++"
_CAPITALISED = rf"{_WORD}(?:(?: | of | of the | de | del | van | von |-){_WORD}){{0,3}}"
_HONORIFIC = r"(?<![一-鿿])([一-鿿]{2,3}|[ァ-ヺー]{2,12})(?:さん|氏|くん|先生|女士|老师)"
_GREETINGS = "hey hi hello dear thanks thank yes yeah yep oh ok okay wow sorry congrats hola gracias mr mrs ms dr"
_NOT_NAMES = {
    *STOP_WORDS["english"],
    *MONTHS,
    *WEEKDAYS,
    *_GREETINGS.split(),
    "todo",
    "done",
    "mon",
    "tue",
    "thu",
    "fri",
}


def page_name(file_stem: str) -> str:
    """Logseq writes A/B as A___B, and other awkward characters in percent-encoding."""
    return unquote(file_stem.replace("___", "/")) if "%" in file_stem or "___" in file_stem else file_stem


def without_extension(name: str) -> str:
    return os.path.splitext(name)[0] if name.lower().endswith(EXTENSIONS) else name


def inline_tags(text: str) -> list[str]:
    """`#tag` and `#[[long tag]]`. Issue numbers and colours are no tags."""
    if "#" not in text:
        return []
    found = re.findall(rf"#(?<![^\s(（。、，]#)(?:{WIKILINK}|([^\W_][\w/-]{{0,80}}))", text)
    tags = (linked or plain.rstrip("/-") for linked, plain in found)
    return [tag for tag in tags if not re.fullmatch(r"[\d/-]+|(?=.*\d)[0-9a-fA-F]{3,8}|[fF]{3,6}", tag)]


def links(text: str) -> Iterator[str]:
    """The pages that wikilinks and relative markdown links lead to."""
    if "[" not in text:
        return
    targets = [re.sub(r"^(?:\.{0,2}/)+", "", link_target(inner)) for inner in re.findall(WIKILINK, text)]
    for _, address in re.findall(MARKDOWN_LINK, text):
        path = unquote(address.strip("<>").partition("#")[0])
        if path.lower().endswith(EXTENSIONS) and "://" not in path:
            targets.append(page_name(os.path.basename(path)))
    yield from (without_extension(target) for target in targets if target and not re.search(_ATTACHMENT, target))


def proper_names(text: str) -> Iterator[str]:
    """Capitalised words inside a sentence. Any word may open one, so there a capital says nothing."""
    in_sentence = re.compile(r"(?:[^\W\d_]|[,，、])(?: [*_(]{0,2})?\Z")
    for match in re.finditer(_CAPITALISED, text):
        start, end = match.span()
        opens = not in_sentence.search(text, max(start - 4, 0), start)
        is_inside_word = start and text[start - 1].isalnum() and text[start - 1] < "\u2e80"
        if is_inside_word or (opens and " " not in match[0]) or re.match("['’][tlmvrd]", text[end : end + 2]):
            continue
        words = match[0].split(" ")
        kept = [position for position, word in enumerate(words) if fold(word) not in _NOT_NAMES]
        is_speaker = text.startswith((":**", "**:"), end)
        if kept and (kept[0] or not opens or is_speaker):
            yield " ".join(words[kept[0] : kept[-1] + 1])
    if not text.isascii():
        yield from re.findall(_HONORIFIC, text)


def mentions(text: str, properties: Properties, tags: list[str]) -> set[Mention]:
    """`text` is the body without its code."""
    found = {Mention(name, "name") for name in proper_names(text)}
    found |= {Mention(name, "link") for name in links(text)}
    found |= {Mention(tag, "tag") for tag in tags}
    if properties.values:
        found |= {Mention(name, "link") for value in scalars(properties.values) for name in links(value)}
        found |= {Mention(name, "declared") for name in _entities(properties)}
        for key in ("supersedes", "superseded_by"):
            found |= {Mention(without_extension(name), key) for name in _successions(properties, key)}
        found |= set(_relations(properties.values.get("relations")))
    return {mention for mention in found if 0 < len(mention.name) <= _LONGEST_NAME or mention.how[:5] == "super"}


def _entities(properties: Properties) -> Iterator[str]:
    for key in ENTITY_KEYS:
        value = properties.values.get(key)
        if isinstance(value, list):  # an entry may be {name: Ana, type: person}
            named = (item.get("name", item) if isinstance(item, dict) else item for item in value)
            yield from (linked_name(text) for item in named for text in scalars(item) if not text.startswith("{{"))
        else:
            yield from properties.items(key)


def _successions(properties: Properties, key: str) -> Iterator[str]:
    """A comma may part two names or belong to one, so both readings are offered. A dangling one does no harm."""
    in_status = properties.status()[1] if key == "superseded_by" else None
    for name in {*properties.all(key), *properties.items(key), *filter(None, [in_status])}:
        link = re.fullmatch(MARKDOWN_LINK, name)
        yield unquote(link[2].strip("<>")) if link else name


def _relations(value: Any) -> Iterator[Mention]:
    """`{uses: Redis}`, `[{type: uses, target: Redis}]`, `[{subject, predicate, object}]` or `["uses [[Redis]]"]`."""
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
            (key, name) for key in fields.values for name in fields.all(key)
        ]
        subject = fields.first("subject", "from", "source") if targets else None
        if subject:
            yield Mention(subject, "declared")
        yield from (Mention(name, f"relation:{label}\n{subject or ''}") for label, name in pairs)
